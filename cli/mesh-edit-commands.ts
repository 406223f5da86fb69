import type { Command } from 'commander';
import type { OptionSpecs } from '../core/options.ts';
import { counted } from '../core/wording.ts';
import type { Character } from '../rig/character.ts';
import { INFLUENCE_CAP } from '../solver/cleanup/edit-scope.ts';
import { describeChains, describeCuts, describeLoops } from '../solver/mesh-edits/describe.ts';
import type { MeshGrowth } from '../solver/mesh-edits/growth.ts';
import { REFINE_OPTIONS, SEPARATE_OPTIONS } from '../solver/mesh-edits/options.ts';
import { addEditCommand, editFile, type Summary } from './editing.ts';
import { addFlags, type Flags, optionsOf } from './session.ts';

type Edits = typeof import('../commands/mesh-edits.ts');

function describeGrowth({ mesh, addedVertices, addedTriangles }: MeshGrowth): string {
  return `${mesh}: added ${counted(addedVertices, 'vertex', 'vertices')} and ${counted(addedTriangles, 'triangle')}`;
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
 * Adds `separate`, `refine` and `chains`.
 * @example addMeshEditCommands(program);
 */
export function addMeshEditCommands(program: Command): void {
  addMeshEdit(
    addEditCommand(program, 'separate <file>', 'cut fused fingers and limbs apart, and close the cuts'),
    SEPARATE_OPTIONS,
    ({ separate }) => separate,
    ({ cuts, growth }) => ({ json: { cuts, growth }, lines: [...describeCuts(cuts), ...growth.map(describeGrowth)] }),
  );
  addMeshEdit(
    addEditCommand(program, 'refine <file>', 'add edge loops at joints that have too few'),
    REFINE_OPTIONS,
    ({ refine }) => refine,
    ({ refined, growth }) => ({
      json: { refined, growth },
      lines: [...describeLoops(refined), ...growth.map(describeGrowth)],
    }),
  );
  addMeshEdit(
    addEditCommand(program, 'chains <file>', 'add and weight bone chains for skirts, coats, capes and long hair'),
    INFLUENCE_CAP,
    ({ chains }) => chains,
    ({ chains }) => ({ json: { chains }, lines: describeChains(chains) }),
  );
}
