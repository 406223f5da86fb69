// Caches passing results, keyed by a hash of everything that decides them.
import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { MEASURES_VERSION } from '../../anatomy/measures-version.ts';
import { digest } from '../../gate/baseline.ts';
import type { CharacterReport } from '../../gate/report.ts';
import manifest from '../../package.json' with { type: 'json' };
import { goldenFolderOf } from '../check-golden.ts';
import type { CheckJob } from '../check-one.ts';
import { isBlend } from './character-files.ts';
import { readBytes, writeAtomically } from './disk.ts';

/** The bytes of a model and of the external buffers that it refers to. */
async function modelParts(file: string): Promise<Uint8Array[]> {
  if (isBlend(file)) throw new RangeError('The libraries that a .blend links are not known.');
  const bytes = Buffer.from(await readBytes(file));
  const json =
    bytes.toString('latin1', 0, 4) === 'glTF'
      ? bytes.subarray(20, 20 + bytes.readUInt32LE(12))
      : bytes.toString('utf8', 0, 1024).trimStart().startsWith('{')
        ? bytes
        : '{}';
  const buffers: { uri?: string }[] = JSON.parse(json.toString().trim()).buffers ?? [];
  const names = buffers.flatMap(({ uri }) =>
    uri === undefined || uri.startsWith('data:') ? [] : [decodeURIComponent(uri)],
  );
  if (names.some((name) => /^[/\\]|:|\.\./.test(name)))
    throw new RangeError('A buffer outside the folder is not followed.');
  return [bytes, ...(await Promise.all(names.map((name) => readBytes(join(dirname(file), name)))))];
}

async function fingerprintOf(file: string, job: CheckJob): Promise<string> {
  const folder = await goldenFolderOf(job);
  const golden =
    job.golden === undefined
      ? []
      : await Promise.all(
          (await readdir(folder, { recursive: true }))
            .filter((name) => /\.(json|png|bin)$/.test(name))
            .sort()
            .map((name) => readBytes(join(folder, name))),
        );
  const clipSource = job.clipsFrom === undefined ? [] : await modelParts(job.clipsFrom);
  return digest(
    JSON.stringify([manifest.version, MEASURES_VERSION, { ...job, report: undefined }]),
    ...(await modelParts(file)),
    ...clipSource,
    ...golden,
  );
}

/**
 * Returns the cached report of an unchanged file, or else runs `check` and caches its report if it passes.
 * @example const report = await withCache('.skinproof-cache', file, job, () => checkFile(file, job));
 */
export async function withCache(
  folder: string,
  file: string,
  job: CheckJob,
  check: () => Promise<CharacterReport>,
): Promise<CharacterReport> {
  const path = join(folder, `${digest(job.key)}.json`);
  const fingerprint = await fingerprintOf(file, job).catch(() => undefined);
  const known = await readBytes(path)
    .then((bytes) => JSON.parse(Buffer.from(bytes).toString()))
    .catch(() => undefined);
  if (fingerprint && known?.fingerprint === fingerprint) return { ...known.report, file, unchanged: true };
  const report = await check();
  const withoutPictures = (key: string, value: unknown): unknown => (key === 'pictures' ? undefined : value);
  if (fingerprint && report.ok) await writeAtomically(path, JSON.stringify({ fingerprint, report }, withoutPictures));
  return report;
}
