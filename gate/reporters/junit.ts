import type { CharacterReport, Report } from '../report.ts';
import { type Markup, markup } from './markup.ts';
import { detailsOf, levelOf, whereOf } from './text.ts';

function suite({ file, ok, error, poses, skipped, findings }: CharacterReport): Markup {
  const errors = findings.filter((finding) => levelOf(finding) === 'error');
  // A character that fails with no error failed on its warnings.
  const failing = ok ? [] : errors.length > 0 ? errors : findings.filter((finding) => levelOf(finding) === 'warning');
  const names = [...new Set([...poses.map(({ name }) => name), ...findings.map(({ pose }) => pose)])];
  const unexplained = !ok && failing.length === 0;
  const cases = names.map((name) => {
    const here = findings.filter(({ pose }) => pose === name);
    const failures = here
      .filter((finding) => failing.includes(finding))
      .map(
        (finding) =>
          markup`<failure type="${finding.code}" message="${finding.message}">${whereOf(finding)}: ${detailsOf(finding).join(' ')}</failure>`,
      );
    const others = here
      .filter((finding) => !failing.includes(finding))
      .map((finding) => `${levelOf(finding)} ${finding.code}: ${finding.message} `);
    return markup`    <testcase classname="${file}" name="${name || 'baseline'}">${failures}${others.length > 0 && markup`<system-out>${others}</system-out>`}</testcase>\n`;
  });
  const total = names.length + skipped.length + Number(unexplained);
  return markup`  <testsuite name="${file}" tests="${total}" failures="${new Set(failing.map(({ pose }) => pose)).size}" errors="${Number(unexplained)}" skipped="${skipped.length}">\n${[
    cases,
    skipped.map(
      ({ name, reason }) =>
        markup`    <testcase classname="${file}" name="${name}"><skipped message="${reason}"/></testcase>\n`,
    ),
    unexplained &&
      markup`    <testcase classname="${file}" name="check"><error message="${error ?? 'No pose could run.'}"/></testcase>\n`,
  ]}  </testsuite>\n`;
}

/**
 * The report as JUnit XML: a test suite for each character, and a test case for each pose.
 * @example await writeFile('junit.xml', junitReport(report));
 */
export function junitReport({ characters, problems }: Report): string {
  const run = problems.map((error) =>
    suite({ file: 'skinproof', ok: false, error, poses: [], skipped: [], findings: [], notes: [] }),
  );
  return markup`<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="skinproof">\n${characters.map(suite)}${run}</testsuites>\n`
    .text;
}
