import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { inputError } from '../../core/errors.ts';
import { type CharacterReport, mergeReports, REPORT_VERSION, type Report } from '../../gate/report.ts';
import { githubSummary } from '../../gate/reporters/github.ts';
import { htmlReport } from '../../gate/reporters/html.ts';
import { junitReport } from '../../gate/reporters/junit.ts';
import { readBytes, writeAtomically } from './disk.ts';
import { isInside } from './side-files.ts';

/** Beyond this size the HTML omits pictures, those of passing characters first. The folder still has them. */
const MAX_EMBEDDED_BYTES = 60 * 2 ** 20;

function picturesOf({ findings, pictures = [] }: CharacterReport): string[] {
  return [
    ...findings.flatMap((finding) => Object.values(finding.pictures ?? {})),
    ...findings.flatMap(({ otherPictures = [] }) =>
      otherPictures.flatMap(({ pose: _pose, ...paths }) => Object.values(paths)),
    ),
    ...pictures.flatMap(({ shaded, stretch, volume }) => [shaded, stretch, volume]),
  ];
}

/**
 * The HTML report, with its pictures read from the report's folder and embedded.
 * @example const html = await htmlOf(report, 'report');
 */
export async function htmlOf(report: Report, folder: string): Promise<string> {
  const pictures = new Map<string, Uint8Array>();
  let total = 0;
  for (const path of [...report.characters].sort((a, b) => Number(a.ok) - Number(b.ok)).flatMap(picturesOf)) {
    if (total > MAX_EMBEDDED_BYTES) break;
    const bytes = isInside(resolve(folder), resolve(folder, path))
      ? await readBytes(join(folder, path)).catch(() => undefined)
      : undefined;
    if (bytes) pictures.set(path, bytes);
    total += bytes?.length ?? 0;
  }
  return htmlReport(report, pictures);
}

/**
 * Writes `report.json`, `junit.xml`, `summary.md` and `index.html`. The pictures must be in the folder already.
 * @example await writeReportFolder(report, 'report');
 */
export async function writeReportFolder(report: Report, folder: string): Promise<void> {
  await writeAtomically(join(folder, 'report.json'), `${JSON.stringify(report, null, 2)}\n`);
  await writeAtomically(join(folder, 'junit.xml'), junitReport(report));
  await writeAtomically(join(folder, 'summary.md'), githubSummary(report));
  await writeAtomically(join(folder, 'index.html'), await htmlOf(report, folder));
}

/**
 * Removes what `writeReportFolder` writes, and nothing else in the folder.
 * @example await removeReport('report');
 */
export async function removeReport(folder: string): Promise<void> {
  // A folder that cannot be changed is told when the new report is written.
  for (const name of ['report.json', 'junit.xml', 'summary.md', 'index.html'])
    await rm(join(folder, name)).catch(() => undefined);
}

async function readReport(folder: string): Promise<Report> {
  const path = join(folder, 'report.json');
  const text = Buffer.from(await readBytes(path)).toString();
  const report: Report | undefined = await Promise.resolve(text)
    .then(JSON.parse)
    .catch(() => undefined);
  if (report && report.version > REPORT_VERSION)
    throw inputError(
      'invalid-file',
      `The report has version ${report.version}, from a newer skinproof. Upgrade skinproof.`,
      path,
    );
  const lists = [
    report?.problems,
    report?.orphans,
    ...(Array.isArray(report?.characters)
      ? report.characters.flatMap((one) => [one?.poses, one?.findings, one?.skipped, one?.notes])
      : [undefined]),
  ];
  if (!report || !lists.every(Array.isArray))
    throw inputError('invalid-file', 'It is not a whole skinproof report. Run that shard again with --report.', path);
  return report;
}

/**
 * Merges the report folders of shards into `output`. The result fails if a shard is missing or duplicated.
 * @example const { ok } = await merge(['shard-1', 'shard-2'], 'report');
 */
export async function merge(folders: readonly string[], output: string): Promise<Report> {
  const reports = await Promise.all(folders.map(readReport));
  const { glob } = await import('tinyglobby');
  for (const folder of folders) {
    for (const path of await glob('pictures/**/*.png', { cwd: folder, dot: true, followSymbolicLinks: false }))
      await writeAtomically(join(output, path), await readBytes(join(folder, path)));
  }
  const merged = mergeReports(reports);
  await writeReportFolder(merged, output);
  return merged;
}
