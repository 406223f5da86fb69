import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { mkdir, open, readFile, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { aboutFile, inputError } from '../../core/errors.ts';
import { requireWithin } from '../../formats/limits.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'There is no such file. Check the path.',
  EISDIR: 'It is a folder, not a file. Name a file.',
  ENOTDIR: 'Part of the path is a file, not a folder. Check the path.',
  EEXIST: 'Part of the path is a file, not a folder. Check the path.',
  EACCES: 'Permission is denied. Check who may use it.',
  EPERM: 'Permission is denied. Check who may use it.',
  EROFS: 'The disk is read-only. Choose another place.',
  ENOSPC: 'The disk is full. Free some space and try again.',
  EDQUOT: 'The disk quota is used up. Free some space and try again.',
  EFBIG: 'The file would be larger than this disk allows. Choose another place.',
  ENAMETOOLONG: 'The name is too long. Choose a shorter one.',
};

function explain(error: unknown, path: string): unknown {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' && path.includes('*'))
    return inputError('file-access', 'No file matches. Check the pattern, and the folder that it starts from.', path);
  return code ? inputError('file-access', CAUSES[code] ?? message, path) : error;
}

/**
 * Reads a file. A file system error, or a file over the size limit, becomes an `InputError`.
 * @example const bytes = await readBytes('hero.glb');
 */
export async function readBytes(path: string): Promise<Uint8Array> {
  try {
    const { size } = await stat(path);
    await aboutFile(path, () => requireWithin('bytes in a file', size));
    return await readFile(path);
  } catch (error) {
    throw explain(error, path);
  }
}

/**
 * Whether a file or folder exists and can be reached.
 * @example const hasConfig = await exists('skinproof.config.json');
 */
export async function exists(path: string): Promise<boolean> {
  return stat(path).then(
    () => true,
    () => false,
  );
}

const unfinished = new Set<string>();

/** Removes the temporary files of writes under way, then lets the signal do what it would have done. */
function abandonWrites(signal: NodeJS.Signals): void {
  for (const path of unfinished) rmSync(path, { force: true });
  unfinished.clear();
  watchSignals();
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}

/**
 * Listens only during a write: a signal listener would keep Ctrl-C from interrupting a long synchronous computation.
 */
function watchSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    process.off(signal, abandonWrites);
    if (unfinished.size > 0) process.on(signal, abandonWrites);
  }
}

/** On Windows a virus scanner or an indexer holds a new file for a moment, and a rename fails meanwhile. */
async function renameWhenFree(from: string, to: string): Promise<void> {
  for (let wait = 10; ; wait *= 2) {
    try {
      return await rename(from, to);
    } catch (error) {
      if (wait > 1000 || !['EPERM', 'EBUSY'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
      await sleep(wait);
    }
  }
}

/**
 * Writes a temporary file and renames it, so that a failure or a kill leaves the old file intact. Missing folders are
 * created.
 * @example await writeAtomically('report/index.html', html);
 */
export async function writeAtomically(path: string, contents: Uint8Array | string): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const temporary = join(dirname(target), `.${basename(target).slice(0, 100)}.${randomBytes(4).toString('hex')}.tmp`);
  unfinished.add(temporary);
  watchSignals();
  try {
    await mkdir(dirname(target), { recursive: true });
    const old = await stat(target).catch(() => undefined);
    const file = await open(temporary, 'wx', old && (old.mode & 0o777) | 0o200);
    try {
      await file.writeFile(contents);
      // Sync only when replacing a file: otherwise a power failure has no old data to destroy.
      if (old) await file.datasync();
    } finally {
      await file.close();
    }
    await renameWhenFree(temporary, target);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => undefined);
    throw explain(error, path);
  } finally {
    unfinished.delete(temporary);
    watchSignals();
  }
}
