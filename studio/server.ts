// The studio's HTTP server. It listens on loopback, requires a token, and refuses any other Host or Origin.

import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { builtFile } from '../commands/io/built-files.ts';
import type { ReadOptions } from '../commands/io/character-files.ts';
import type { ProjectOptions } from '../commands/io/project.ts';
import { requireOptions } from '../config/operation-options.ts';
import { InputError, inputError } from '../core/errors.ts';
import { openFolder } from './folder.ts';
import type { Routes } from './protocol.ts';
import { pack, unpack } from './wire.ts';

/** The options of `studio`. */
export interface StudioOptions extends Pick<ProjectOptions, 'config'>, ReadOptions {
  /** The port on 127.0.0.1. The default follows from the file's path, or is any free port if that one is taken. */
  readonly port?: number | undefined;
}

/** A running studio server. */
export interface Studio {
  /** The address to open in a browser. It includes the access token of this run. */
  readonly url: string;
  /** Stops the server and drops its connections. */
  close(): Promise<void>;
}

/** Below the ports that systems hand out, and above those that browsers refuse. */
const USUAL_PORTS = { first: 20_000, count: 12_000 };
const LARGEST_BODY = 2 ** 30;
const ASSETS: ReadonlyMap<string, string> = new Map([
  ['/studio-page.js', 'text/javascript'],
  ['/studio-helper.js', 'text/javascript'],
  ['/studio-page.css', 'text/css'],
]);
const HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; connect-src 'self' blob:; worker-src blob:; img-src data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  'Cache-Control': 'no-store',
};

type Answer = [status: number, type: string, body: string | Uint8Array];
const refusal = (status: number, text: string): Answer => [status, 'text/plain; charset=utf-8', text];

function pageFor(token: string): string {
  return `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1"><title>skinproof studio</title><link rel="icon" href="data:,"><link rel="stylesheet" href="/studio-page.css?token=${token}"><div id="studio">Opening…</div><script type="module" src="/studio-page.js?token=${token}"></script></html>`;
}

async function argumentsOf(request: IncomingMessage): Promise<unknown[]> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size > LARGEST_BODY) throw inputError('unavailable', 'The request is too large.');
    chunks.push(chunk);
  }
  return unpack(Buffer.concat(chunks));
}

async function answer(request: IncomingMessage, token: string, routes: Routes): Promise<Answer> {
  const { host = '', origin } = request.headers;
  const hosts = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${request.socket.localPort}`).host);
  if (!hosts.includes(host) || (origin !== undefined && origin !== `http://${host}`))
    return refusal(403, 'The studio answers only its own page.');
  const url = new URL(request.url ?? '/', `http://${host}`);
  const given = Buffer.from(url.searchParams.get('token') ?? '');
  if (given.length !== token.length || !timingSafeEqual(given, Buffer.from(token)))
    return refusal(403, 'Open the address that "skinproof studio" printed, with its token.');
  const [asset, route] = [ASSETS.get(url.pathname), url.pathname.slice(1)];
  if (request.method === 'GET' && route === '') return [200, 'text/html; charset=utf-8', pageFor(token)];
  if (request.method === 'GET' && asset) return [200, `${asset}; charset=utf-8`, await readFile(builtFile(route))];
  if (request.method !== 'POST' || !Object.hasOwn(routes, route)) return refusal(404, 'There is no such page.');
  const values = await argumentsOf(request).catch(() => undefined);
  if (!Array.isArray(values)) return refusal(400, 'The request cannot be read.');
  // An InputError is a normal reply, which the page shows. Any other error becomes status 500.
  const reply = await (routes[route as keyof Routes] as (...values: unknown[]) => Promise<unknown>)(...values).then(
    (value) => ({ value }),
    (error) => (error instanceof InputError ? { error: error.message } : Promise.reject(error)),
  );
  return [200, 'application/octet-stream', pack(reply)];
}

/**
 * Serves the studio for a file on 127.0.0.1 until it is closed. It does not open a browser.
 * @example const { url, close } = await studio('hero.glb', { port: 8080 });
 */
export async function studio(file: string, options: StudioOptions = {}): Promise<Studio> {
  const { port } = requireOptions('studio', options);
  const { id, routes } = await openFolder(file, options);
  const token = randomBytes(24).toString('base64url');
  const server = createServer(async (request: IncomingMessage, response: ServerResponse) => {
    const [status, type, body] = await answer(request, token, routes).catch((error: Error) =>
      refusal(500, error.message),
    );
    response.writeHead(status, { ...HEADERS, 'Content-Type': type }).end(body);
  });
  const listen = (at: number): Promise<unknown> => once(server.listen(at, '127.0.0.1'), 'listening');
  // A browser keeps drafts by port, so a file gets the same one in every run.
  const usual = USUAL_PORTS.first + (Number.parseInt(id.slice(0, 8), 16) % USUAL_PORTS.count);
  await (port === undefined ? listen(usual).catch(() => listen(0)) : listen(port)).catch(
    ({ code }: NodeJS.ErrnoException) => {
      throw inputError(
        'unavailable',
        (option) =>
          `The port ${port} ${code === 'EADDRINUSE' ? 'is in use' : 'cannot be used'}. Choose another with ${option('port')}, or leave that out.`,
      );
    },
  );
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    close: async (): Promise<void> => {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
