import type { Command } from 'commander';
import type { RefinedCharacter, SeparatedCharacter } from '../commands/mesh-edits.ts';
import type { OptionSpecs } from '../core/options.ts';
import { counted } from '../core/wording.ts';
import type { Character } from '../rig/character.ts';
import type { MeshGrowth } from '../solver/mesh-edits/growth.ts';
import { REFINE_OPTIONS, SEPARATE_OPTIONS } from '../solver/mesh-edits/options.ts';
import { addEditCommand, editFile, type Summary } from './editing.ts';
import { addFlags, type Flags, optionsOf } from './session.ts';

type Edits = typeof import('../commands/mesh-edits.ts');

function describeGrowth({ mesh, addedVertices, addedTriangles }: MeshGrowth): string {
  return `${mesh}: added ${counted(addedVertices, 'vertex', 'vertices')} and ${counted(addedTriangles, 'triangle')}`;
}

function describeCuts({ cuts, growth }: SeparatedCharacter): Summary {
  const lines = cuts.map(
    ({ limb, from, length }) => `Cut the ${limb} from ${from}, over ${(100 * length).toFixed(1)} cm.`,
  );
  return {
    json: { cuts, growth },
    lines: growth.length > 0 ? [...lines, ...growth.map(describeGrowth)] : ['Nothing is fused, so nothing was cut.'],
  };
}

function describeLoops({ refined, growth }: RefinedCharacter): Summary {
  return {
    json: { refined, growth },
    lines:
      growth.length > 0
        ? [`Added edge loops at ${refined.join(', ')}.`, ...growth.map(describeGrowth)]
        : ['The joints have enough edge loops, so none was added.'],
  };
}

function addMeshEdit<Result extends Character>(
  command: Command,
  specs: OptionSpecs,
  choose: (edits: Edits) => (character: Character, options: object) => Promise<Result>,
  describe: (result: Result) => Summary,
): void {
  addFlags(command, specs).action(async (file: string, flags: Flags) => {
    const edit = choose(await import('../commands/mesh-edits.ts'));
    await editFile(
      file,
      flags,
      (character, options) => edit(character, { ...optionsOf(flags, specs), ...options }),
      describe,
    );
  });
}

/**
 * Adds `separate` and `refine`.
 * @example addMeshEditCommands(program);
 */
export function addMeshEditCommands(program: Command): void {
  addMeshEdit(
    addEditCommand(program, 'separate <file>', 'cut fused fingers and limbs apart, and close the cuts'),
    SEPARATE_OPTIONS,
    ({ separate }) => separate,
    describeCuts,
  );
  addMeshEdit(
    addEditCommand(program, 'refine <file>', 'add edge loops at joints that have too few'),
    REFINE_OPTIONS,
    ({ refine }) => refine,
    describeLoops,
  );
}
