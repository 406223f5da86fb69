import type { Routes } from '../protocol.ts';
import { pack, unpack } from '../wire.ts';

/**
 * Appends the page's access token to a path.
 * @example new Worker(withToken('/studio-helper.js'));
 */
export const withToken = (path: string): string => `${path}${location.search}`;

/**
 * Calls a route of the server. It rejects with a message that can be shown to the user.
 * @example const stamp = await ask('stampOf', 'hero.glb');
 */
export async function ask<Name extends keyof Routes>(
  route: Name,
  ...values: Parameters<Routes[Name]>
): Promise<Awaited<ReturnType<Routes[Name]>>> {
  const response = await fetch(withToken(`/${route}`), { method: 'POST', body: pack(values) }).catch(() => {
    throw new Error("The studio's server does not answer. It was stopped, and nothing can be saved from this page.");
  });
  if (!response.ok) throw new Error(await response.text());
  const { value, error } = unpack<{ value: Awaited<ReturnType<Routes[Name]>>; error?: string }>(
    new Uint8Array(await response.arrayBuffer()),
  );
  if (error !== undefined) throw new Error(error);
  return value;
}
