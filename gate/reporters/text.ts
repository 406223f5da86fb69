import { counted, listed, percent } from '../../core/wording.ts';
import type { Finding } from '../../metrics/findings/verdicts.ts';
import type { BaselineSummary, CharacterReport, Report } from '../report.ts';

/**
 * Replaces control characters and defuses CI log commands. Names come from users' files, and must not inject terminal
 * escapes or new lines.
 * @example console.log(plain(mesh.name));
 */
export function plain(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu, '\ufffd').replaceAll('##[', '## [');
}

/**
 * A finding's severity, or `accepted` if the config accepts it.
 * @example levelOf(finding); // 'error'
 */
export function levelOf(finding: Finding): string {
  return finding.accepted === undefined ? finding.severity : 'accepted';
}

/**
 * The poses and the mesh of a finding, as a phrase.
 * @example whereOf(finding); // 'in squat and 2 more poses, on Body'
 */
export function whereOf({ pose, mesh, alsoIn = [] }: Finding): string {
  return [
    pose && `in ${pose}${alsoIn.length > 0 ? ` and ${counted(alsoIn.length, 'more pose')}` : ''}`,
    mesh && `on ${mesh}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/**
 * A finding's message, then its cause and remedy or why it is accepted, one line each.
 * @example console.log(detailsOf(finding).join('\n'));
 */
export function detailsOf(finding: Finding): string[] {
  const { message, cause, remedy, symptoms = [], accepted } = finding;
  if (accepted !== undefined) return [message, `Accepted: ${accepted}`];
  return [
    message + (symptoms.length > 0 ? ` It also causes: ${symptoms.join(', ')}.` : ''),
    `Cause: ${cause}`,
    `Remedy: ${remedy}`,
  ];
}

/**
 * A character's counts, as a phrase.
 * @example tallyOf(report.characters[0]); // '12 poses, 0 errors, 1 warning'
 */
export function tallyOf({ poses, findings, error }: CharacterReport): string {
  const count = (level: string): number => findings.filter((finding) => levelOf(finding) === level).length;
  return error
    ? 'could not be checked'
    : `${counted(poses.length, 'pose')}, ${counted(count('error'), 'error')}, ${counted(count('warning'), 'warning')}`;
}

function describeBaseline({ folder, poses, images, bones, mesh }: BaselineSummary): string {
  const allowed =
    mesh === 'exported' ? ' The mesh is stored otherwise now, so the comparison allowed for rounding.' : '';
  return `Compared ${counted(poses, 'pose')}, ${counted(images, 'picture')} and ${counted(bones, 'bone')} with the baseline in ${folder}.${allowed}`;
}

/**
 * Lines on a character's skipped poses, the cost of fewer influences or 8-bit weights, and its notes.
 * @example const lines = remarksOf(report.characters[0]);
 */
export function remarksOf({ skipped, cutCosts, coverage, baseline, notes }: CharacterReport): string[] {
  const reasons = [...new Set(skipped.map(({ reason }) => reason))];
  const costs = Object.entries({ 'four influences': cutCosts?.fourInfluences, '8-bit weights': cutCosts?.eightBits });
  const still = coverage?.still ?? [];
  return [
    ...(baseline ? [describeBaseline(baseline)] : ['No baseline was compared.']),
    ...(coverage
      ? [
          `The poses move ${coverage.exercised} of ${counted(coverage.weighted, 'weighted bone')}${still.length > 0 ? `, and leave still: ${listed(still)}` : ''}.`,
        ]
      : []),
    ...reasons.map(
      (reason) =>
        `Skipped, as ${reason}: ${skipped
          .filter((pose) => pose.reason === reason)
          .map(({ name }) => name)
          .join(', ')}`,
    ),
    ...costs.flatMap(([name, cost]) =>
      cost?.worst
        ? [
            `Cutting to ${name} would move the skin by up to ${percent(cost.worst)} of the character's size, in ${cost.pose}.`,
          ]
        : [],
    ),
    ...notes,
  ];
}

/**
 * The result of a run, in one sentence.
 * @example verdictOf(report); // 'Passed: 2 of 2 characters passed.'
 */
export function verdictOf({ ok, characters }: Report): string {
  const passed = characters.filter((character) => character.ok).length;
  if (ok && characters.length === 0) return 'Passed: this shard has no character.';
  if (!ok && passed === characters.length)
    return `Failed: the run is not whole, though ${counted(passed, 'character')} passed.`;
  const total = counted(characters.length, 'character');
  return ok ? `Passed: ${passed} of ${total} passed.` : `Failed: ${characters.length - passed} of ${total} failed.`;
}

/**
 * Lines on the run as a whole: its problems and orphaned baselines.
 * @example const lines = runRemarksOf(report);
 */
export function runRemarksOf({ problems, orphans }: Report): string[] {
  return [...problems, ...orphans.map((orphan) => `Orphaned baseline, whose file is gone: ${orphan}`)];
}

const COLOURS: Record<string, number> = { error: 31, FAIL: 31, warning: 33, PASS: 32, accepted: 2 };

/**
 * The report for a terminal. `colour` adds ANSI colours.
 * @example process.stdout.write(textReport(report, true));
 */
export function textReport(report: Report, colour: boolean = false): string {
  const paint = (word: string): string => (colour ? `\u001b[${COLOURS[word]}m${word}\u001b[0m` : word);
  const blocks = report.characters.map((character) => [
    `${paint(character.ok ? 'PASS' : 'FAIL')} ${plain(character.file)} (${tallyOf(character)}${character.unchanged ? ', unchanged' : ''})`,
    ...character.findings.flatMap((finding) => [
      `  ${paint(levelOf(finding))} ${finding.code} ${plain(whereOf(finding))}`.trimEnd(),
      ...detailsOf(finding).map((line) => `    - ${plain(line)}`),
    ]),
    ...remarksOf(character).map((line) => `  - ${plain(line)}`),
    '',
  ]);
  return `${[...blocks.flat(), ...runRemarksOf(report).map(plain), verdictOf(report)].join('\n')}\n`;
}
