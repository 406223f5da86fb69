import type { Report } from '../report.ts';
import { detailsOf, levelOf, plain, runRemarksOf, tallyOf, verdictOf, whereOf } from './text.ts';

const escapeData = (text: string): string => plain(text).replaceAll('%', '%25');
const escapeProperty = (text: string): string => escapeData(text).replaceAll(':', '%3A').replaceAll(',', '%2C');
const escapeMarkdown = (text: string): string =>
  plain(text).replace(/[\\`*_[\]<>|&~#!@:$]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/**
 * The report as workflow commands, which GitHub shows as annotations on a pull request.
 * @example process.stdout.write(githubAnnotations(report));
 */
export function githubAnnotations(report: Report): string {
  const lines = report.characters.flatMap(({ file, error, findings }) => [
    ...(error ? [`::error file=${escapeProperty(file)},title=skinproof::${escapeData(error)}`] : []),
    ...findings.map((finding) => {
      const level = finding.accepted === undefined ? finding.severity : 'notice';
      return `::${level} file=${escapeProperty(file)},title=${escapeProperty(`${finding.code} ${whereOf(finding)}`)}::${detailsOf(finding).map(escapeData).join('%0A')}`;
    }),
  ]);
  const run = runRemarksOf(report).map(
    (remark) => `::${report.problems.includes(remark) ? 'error' : 'warning'} title=skinproof::${escapeData(remark)}`,
  );
  return `${[...lines, ...run, verdictOf(report)].join('\n')}\n`;
}

/**
 * The report as a Markdown table, for the job summary of GitHub Actions.
 * @example await writeFile('summary.md', githubSummary(report));
 */
export function githubSummary(report: Report): string {
  const rows = report.characters.map((character) => {
    const findings = character.findings.map(
      (finding) => `${levelOf(finding)} \`${finding.code}\` ${escapeMarkdown(finding.message)}`,
    );
    return `| ${character.ok ? 'passed' : '**failed**'} | ${escapeMarkdown(character.file)} | ${tallyOf(character)} | ${character.error ? escapeMarkdown(character.error) : findings.join('<br>')} |`;
  });
  return [
    `## skinproof`,
    '',
    verdictOf(report),
    '',
    '| result | character | summary | findings |',
    '|---|---|---|---|',
    ...rows,
    '',
    ...runRemarksOf(report).map((remark) => `- ${escapeMarkdown(remark)}`),
    '',
  ].join('\n');
}
