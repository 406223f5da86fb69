import type { Report } from '../report.ts';
import { detailsOf, levelOf, plain, runRemarksOf, tallyOf, verdictOf, whereOf } from './text.ts';

const data = (text: string): string => plain(text).replaceAll('%', '%25');
const property = (text: string): string => data(text).replaceAll(':', '%3A').replaceAll(',', '%2C');
const markdown = (text: string): string =>
  plain(text).replace(/[\\`*_[\]<>|&~#!@:$]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** Workflow commands, which GitHub shows on the files of a pull request. */
export function githubAnnotations(report: Report): string {
  const lines = report.characters.flatMap(({ file, error, findings }) => [
    ...(error ? [`::error file=${property(file)},title=skinproof::${data(error)}`] : []),
    ...findings.map((finding) => {
      const level = finding.accepted === undefined ? finding.severity : 'notice';
      return `::${level} file=${property(file)},title=${property(`${finding.code} ${whereOf(finding)}`)}::${detailsOf(finding).map(data).join('%0A')}`;
    }),
  ]);
  const run = runRemarksOf(report).map(
    (remark) => `::${report.problems.includes(remark) ? 'error' : 'warning'} title=skinproof::${data(remark)}`,
  );
  return `${[...lines, ...run, verdictOf(report)].join('\n')}\n`;
}

export function githubSummary(report: Report): string {
  const rows = report.characters.map((character) => {
    const findings = character.findings.map(
      (finding) => `${levelOf(finding)} \`${finding.code}\` ${markdown(finding.message)}`,
    );
    return `| ${character.ok ? 'passed' : '**failed**'} | ${markdown(character.file)} | ${tallyOf(character)} | ${character.error ? markdown(character.error) : findings.join('<br>')} |`;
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
    ...runRemarksOf(report).map((remark) => `- ${markdown(remark)}`),
    '',
  ].join('\n');
}
