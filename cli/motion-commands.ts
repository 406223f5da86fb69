import type { Command } from 'commander';
import { OPERATION_OPTIONS } from '../config/operation-options.ts';
import { counted } from '../core/wording.ts';
import type { Deformation, HelpedCharacter } from '../solver/helpers/helpers.ts';
import { HELPER_OPTIONS } from '../solver/helpers/options.ts';
import { addEdit, addEditCommand, type Summary } from './editing.ts';
import { aligned } from './session.ts';

function describeHelpers({ added, helped, before, after }: HelpedCharacter): Summary {
  const change = (key: keyof Deformation, from: Deformation, to: Deformation): string =>
    `${key} ${(100 * from[key]).toPrecision(2)} to ${(100 * to[key]).toPrecision(2)}`;
  const row = (name: string, what: string, from: Deformation, to: Deformation): string[] => [
    name,
    what,
    ...(['collapse', 'stretch', 'crease'] as const).map((key) => change(key, from, to)),
  ];
  const lines = [
    `Added ${counted(added.length, 'joint')}. Means over the poses, in hundredths, before and after:`,
    ...aligned([
      ...helped.map((each) =>
        row(each.joint, `${each.helpers.length} for its ${each.motion}`, each.before, each.after),
      ),
      row('the whole skin', '', before, after),
    ]),
    'Clips in the file drive them. Any other motion needs their constraints, or driveHelpers of skinproof/three.',
  ];
  return { json: { added, helped, before, after }, lines: helped.length > 0 ? lines : [] };
}

/**
 * Adds `animate` and `helpers`.
 * @example addMotionCommands(program);
 */
export function addMotionCommands(program: Command): void {
  const { clipsFrom, only } = OPERATION_OPTIONS.animate;
  addEdit(
    addEditCommand(program, 'animate <file>', 'retarget the clips of other files, and store them').requiredOption(
      '--clips-from <files...>',
      clipsFrom.about,
    ),
    { only },
    async (flags) => {
      const { animate } = await import('../commands/animate.ts');
      return (character, options) => animate(character, { ...options, clipsFrom: flags.clipsFrom });
    },
    ({ added }) => ({
      json: { clips: added },
      lines: aligned(added.map(({ name, duration, from }) => [name, `${duration.toFixed(2)} s`, `from ${from}`])),
    }),
  );
  addEdit(
    addEditCommand(program, 'helpers <file>', 'add joints that keep volume under linear blend skinning'),
    HELPER_OPTIONS,
    async () => (await import('../commands/helpers.ts')).helpers,
    describeHelpers,
  );
}
