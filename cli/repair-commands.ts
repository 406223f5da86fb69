import type { Command } from 'commander';
import { OPERATION_OPTIONS } from '../config/operation-options.ts';
import { pickSpecs } from '../core/options.ts';
import { percent } from '../core/wording.ts';
import { weightsCanMend } from '../metrics/findings/kinds.ts';
import type { Finding } from '../metrics/findings/verdicts.ts';
import { findingsNotIn } from '../metrics/findings/verdicts.ts';
import { INFLUENCE_CAP } from '../solver/cleanup/edit-scope.ts';
import type { FingeredCharacter } from '../solver/repair/fingers.ts';
import type { RepairedCharacter } from '../solver/repair/repair.ts';
import { addEdit, addEditCommand, describeChanges, type Summary } from './editing.ts';
import { POSE_FLAGS } from './gate-commands.ts';

function describeFingers(result: FingeredCharacter): Summary {
  const { before, after, changes } = result;
  const figures = `Over the fists: torn edges from ${before.tornEdges} to ${after.tornEdges}, finger bleed from ${percent(before.fingerBleed)} to ${percent(after.fingerBleed)}.`;
  return { json: { changes, before, after }, lines: [...describeChanges(result).lines, figures] };
}

/**
 * What `fix` mended, and what became of each finding that is left.
 * @example describeRepair(await fix(hero), false).lines;
 */
export function describeRepair(result: RepairedCharacter, triedWarnings: boolean): Summary {
  const { before, after, changes } = result;
  const open = after.filter(({ accepted }) => accepted === undefined);
  const mended = findingsNotIn(before, after);
  const lineFor =
    (verb: string) =>
    ({ severity, code, message }: Finding): string =>
      `${verb} ${severity} ${code}: ${message}`;
  const wasReduced = ({ code, severity, value = 0 }: Finding): boolean =>
    before.some((was) => was.code === code && was.severity === severity && value < 0.99 * (was.value ?? 0));
  const added = findingsNotIn(open, before);
  const stateOf = (finding: Finding): string => {
    if (wasReduced(finding)) return 'Reduced, but not mended:';
    if (added.includes(finding)) return 'New after the repair:';
    return finding.severity === 'warning' && !triedWarnings ? 'Not tried without --warnings:' : 'Not mended:';
  };
  const reason = (finding: Finding): string[] => [
    lineFor(stateOf(finding))(finding),
    ...(!weightsCanMend(finding.code) ? [`  ${finding.remedy}`] : []),
  ];
  return {
    json: { changes, before, after, mended, remaining: open },
    lines: [
      ...mended.map(lineFor('Mended')),
      ...open.flatMap(reason),
      ...(open.some(({ severity }) => severity === 'error')
        ? ['No change that was tried mends the remaining errors without making something else worse.']
        : []),
      ...(changes.length > 0 ? describeChanges(result).lines : ['No weight was changed.']),
    ],
  };
}

/**
 * Adds `fingers` and `fix`.
 * @example addRepairCommands(program);
 */
export function addRepairCommands(program: Command): void {
  addEdit(
    addEditCommand(program, 'fingers <file>', 'solve the hands again and leave the rest alone'),
    INFLUENCE_CAP,
    async () => (await import('../commands/solve.ts')).fingers,
    describeFingers,
  );
  addEdit(
    addEditCommand(program, 'fix <file>', 'repair what check finds, keeping only what measures better'),
    { ...POSE_FLAGS, ...pickSpecs(OPERATION_OPTIONS.fix, 'warnings', 'report') },
    async () => (await import('../commands/solve.ts')).fix,
    (result, flags) => describeRepair(result, flags.warnings === true),
  );
}
