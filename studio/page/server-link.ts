import { signal } from '@preact/signals';
import type { Routes } from '../protocol.ts';
import { pack, unpack } from '../wire.ts';

/** Whether the last request found no server, or one that this page has no token for. */
export const isOffline = signal(false);

/**
 * A parameter of the page's address.
 * @example parameter('file');
 */
export const parameter = (name: string): string | undefined =>
  new URL(location.href).searchParams.get(name) ?? undefined;

/**
 * Sets a parameter of the page's address, which a reload then uses.
 * @example setParameter('file', 'hero.edited.glb');
 */
export function setParameter(name: string, value: string): void {
  const url = new URL(location.href);
  url.searchParams.set(name, value);
  history.replaceState(null, '', url);
}

/**
 * Appends the page's access token to a path.
 * @example await fetch(withToken('/studio-helper.js'));
 */
export const withToken = (path: string): string => `${path}?token=${parameter('token')}`;

/**
 * Gives this page's token to the pages that an earlier run on the same file left open, and takes one from a later run.
 * @example shareToken(opened.studio);
 */
export function shareToken(studio: string): void {
  const channel = new BroadcastChannel(studio);
  channel.onmessage = ({ data }: MessageEvent<string>): void => setParameter('token', data);
  channel.postMessage(parameter('token'));
}

/**
 * Calls a route of the server. It rejects with a message that can be shown to the user.
 * @example const stamp = await ask('stampOf', 'hero.glb');
 */
export async function ask<Name extends keyof Routes>(
  route: Name,
  ...values: Parameters<Routes[Name]>
): Promise<Awaited<ReturnType<Routes[Name]>>> {
  const response = await fetch(withToken(`/${route}`), { method: 'POST', body: pack(values) }).catch(() => undefined);
  isOffline.value = !response || response.status === 403;
  if (!response || isOffline.value)
    throw new Error('The studio has stopped. Start it again, and open the address that it prints.');
  if (!response.ok) throw new Error(await response.text());
  const { value, error } = unpack<{ value: Awaited<ReturnType<Routes[Name]>>; error?: string }>(
    new Uint8Array(await response.arrayBuffer()),
  );
  if (error !== undefined) throw new Error(error);
  return value;
}
