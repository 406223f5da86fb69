import type { Command } from 'commander';
import { readCharacter } from '../commands/io/character-files.ts';
import { writeAtomically } from '../commands/io/disk.ts';
import { loadSettings } from '../commands/io/project.ts';
import { aboutFile, inputError } from '../core/errors.ts';
import type { OptionSpecs } from '../core/options.ts';
import { counted, percent } from '../core/wording.ts';
import type { Character } from '../rig/character.ts';
import { SCOPE_OPTIONS } from '../solver/cleanup/edit-scope.ts';
import { type EditedCharacter, editWeights, OPERATIONS, type OperationName } from '../solver/cleanup/operations.ts';
import { addEditCommand, describeChanges, editFile } from './editing.ts';
import { addCommand, addFlags, aligned, commonOptions, type Flags, optionsOf, print } from './session.ts';

async function scopeOf(file: string, flags: Flags, specs: OptionSpecs = {}): Promise<Flags> {
  const { roles } = await loadSettings(file, await commonOptions(flags));
  return { ...optionsOf(flags, { ...specs, ...SCOPE_OPTIONS }), roles };
}

function requireEnding(output: string | undefined, ending: string): void {
  if (output !== undefined && !output.toLowerCase().endsWith(ending))
    throw inputError('invalid-option', `This writes no character. End the name in ${ending}.`, output);
}

function addOperation(weights: Command, name: OperationName): void {
  const { about, settings } = OPERATIONS[name];
  const command = addFlags(addEditCommand(weights, `${name} <file>`, about), { ...settings, ...SCOPE_OPTIONS });
  if ('table' in settings) command.requiredOption('--from <json>', 'the file of weights');
  command.action((file: string, flags: Flags) => {
    const edit = async (character: Character): Promise<EditedCharacter> => {
      const table =
        flags.from === undefined
          ? undefined
          : await (await import('../commands/recipe.ts')).readWeightTable(flags.from);
      return editWeights(character, name, { ...(await scopeOf(file, flags, settings)), table } as object);
    };
    return editFile(file, flags, edit, describeChanges);
  });
}

/** Prints or writes something about a character's weights, and changes nothing. */
type Query = (
  library: typeof import('../commands/weights.ts'),
  character: Character,
  scope: Flags,
  flags: Flags,
) => unknown;

function addQuery(weights: Command, name: string, about: string, query: Query): Command {
  return addFlags(addCommand(weights, `${name} <file>`, about), SCOPE_OPTIONS).action(
    async (file: string, flags: Flags) => {
      const [library, scope] = [await import('../commands/weights.ts'), await scopeOf(file, flags)];
      await aboutFile(file, async () =>
        query(library, await readCharacter(file, await commonOptions(flags)), scope, flags),
      );
    },
  );
}

/** The text lists this many vertices of a mesh, and `--json` all. */
const LISTED_VERTICES = 12;

const listUnweighted: Query = async ({ unweighted, pictureUnweighted }, character, scope, flags) => {
  requireEnding(flags.output, '.png');
  const meshes = unweighted(character, scope);
  if (flags.output !== undefined) await writeAtomically(flags.output, pictureUnweighted(character));
  const lines = meshes.map(({ mesh, vertices }) => {
    const first = vertices.slice(0, LISTED_VERTICES).join(', ') + (vertices.length > LISTED_VERTICES ? ', …' : '');
    return `${mesh}: ${counted(vertices.length, 'vertex', 'vertices')} (${first})`;
  });
  print(flags, { meshes }, lines.length > 0 ? lines : ['Every vertex has weight.']);
};

const listBleeding: Query = ({ bleeding }, character, scope, flags) => {
  const bones = bleeding(character, scope);
  const rows = bones.map(({ bone, share, vertices, largest }) => [
    bone,
    `${percent(share)} of its weight`,
    counted(vertices, 'vertex', 'vertices'),
    `up to ${largest.toFixed(2)}`,
  ]);
  print(flags, { bones }, rows.length > 0 ? aligned(rows) : ['No bone bleeds.']);
};

const writeTable: Query = async ({ exportWeights }, character, scope, flags) => {
  requireEnding(flags.output, '.json');
  await writeAtomically(flags.output, `${JSON.stringify(exportWeights(character, scope))}\n`);
  print(flags, { ok: true, output: flags.output }, [`Wrote ${flags.output}`]);
};

/**
 * Adds `weights`, with a subcommand for each operation.
 * @example addWeightsCommands(program);
 */
export function addWeightsCommands(program: Command): void {
  const weights = program.command('weights').description('clean and edit the weights that a character has');
  for (const name of Object.keys(OPERATIONS) as OperationName[]) addOperation(weights, name);
  addQuery(weights, 'unweighted', 'list the vertices that have no weight', listUnweighted).option(
    '-o, --output <png>',
    'also draw them, in black',
  );
  addQuery(weights, 'bleeding', 'list the bones that hold weight far from themselves', listBleeding);
  addQuery(weights, 'export', 'write the weights as JSON', writeTable).requiredOption(
    '-o, --output <json>',
    'the file to write',
  );
}
