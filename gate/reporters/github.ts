import { counted } from '../../core/wording.ts';
import type { Finding } from '../../metrics/findings/verdicts.ts';
import type { CharacterReport, Report } from '../report.ts';
import { detailsOf, levelOf, plain, runRemarksOf, tallyOf, verdictOf, whereOf } from './text.ts';

const escapeData = (text: string): string => plain(text).replaceAll('%', '%25');
const escapeProperty = (text: string): string => escapeData(text).replaceAll(':', '%3A').replaceAll(',', '%2C');
const escapeMarkdown = (text: string): string =>
  plain(text).replace(/[\\`*_[\]<>|&~#!@:$]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** GitHub shows so many annotations of each level for a step, and refuses a summary over 1 MiB. */
const MAX_ANNOTATIONS = 10;
const MAX_SUMMARY_BYTES = 1_000_000;

/** A change against the baseline has no displacement, and comes first. */
const priorityOf = ({ displacement = Infinity }: Finding): number => Math.min(displacement, Number.MAX_VALUE);

interface Annotation {
  readonly level: string;
  readonly priority: number;
  readonly text: string;
}

function runAnnotations(report: Report): Annotation[] {
  return runRemarksOf(report).map((remark) => ({
    level: report.problems.includes(remark) ? 'error' : 'warning',
    priority: Infinity,
    text: `title=skinproof::${escapeData(remark)}`,
  }));
}

function characterAnnotations({ file, error, findings }: CharacterReport): Annotation[] {
  const text = (title: string, lines: readonly string[]): string =>
    `file=${escapeProperty(file)},title=${escapeProperty(title)}::${lines.map(escapeData).join('%0A')}`;
  const ofFindings = findings.map((finding) => ({
    level: finding.accepted === undefined ? finding.severity : 'notice',
    priority: priorityOf(finding),
    text: text(`${finding.code} ${whereOf(finding)}`, detailsOf(finding)),
  }));
  return error ? [{ level: 'error', priority: Infinity, text: text('skinproof', [error]) }, ...ofFindings] : ofFindings;
}

/**
 * The report as workflow commands, which GitHub shows as annotations on a pull request. The worst come first.
 * @example process.stdout.write(githubAnnotations(report));
 */
export function githubAnnotations(report: Report): string {
  const annotations = [...runAnnotations(report), ...report.characters.flatMap(characterAnnotations)];
  const lines = ['error', 'warning', 'notice'].flatMap((level) => {
    const all = annotations
      .filter((each) => each.level === level)
      .sort((a, b) => Number(b.priority > a.priority) - Number(b.priority < a.priority));
    const shown = all.length > MAX_ANNOTATIONS ? all.slice(0, MAX_ANNOTATIONS - 1) : all;
    const rest = `title=skinproof::${all.length - shown.length} more ${level}s were left out here. The report has them all.`;
    return [...shown.map(({ text }) => text), ...(shown.length < all.length ? [rest] : [])].map(
      (text) => `::${level} ${text}`,
    );
  });
  return `${[...lines, verdictOf(report)].join('\n')}\n`;
}

/**
 * The report as a Markdown table, for the job summary of GitHub Actions.
 * @example await writeFile('summary.md', githubSummary(report));
 */
export function githubSummary(report: Report): string {
  const rows = [...report.characters]
    .sort((a, b) => Number(a.ok) - Number(b.ok))
    .map((character) => {
      const findings = character.findings.map(
        (finding) => `${levelOf(finding)} \`${finding.code}\` ${escapeMarkdown(finding.message)}`,
      );
      return `| ${character.ok ? 'passed' : '**failed**'} | ${escapeMarkdown(character.file)} | ${tallyOf(character)} | ${character.error ? escapeMarkdown(character.error) : findings.join('<br>')} |`;
    });
  let bytes = 0;
  const shown = rows.filter((row) => {
    bytes += Buffer.byteLength(row) + 1;
    return bytes < MAX_SUMMARY_BYTES;
  });
  return [
    `## skinproof`,
    '',
    verdictOf(report),
    '',
    '| result | character | summary | findings |',
    '|---|---|---|---|',
    ...shown,
    '',
    ...(shown.length < rows.length
      ? [`${counted(rows.length - shown.length, 'character')} did not fit here. The report has them all.`, '']
      : []),
    ...runRemarksOf(report).map((remark) => `- ${escapeMarkdown(remark)}`),
    '',
  ].join('\n');
}
