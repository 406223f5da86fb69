import type { Command } from 'commander';
import { readCharacter } from '../commands/io/character-files.ts';
import { writeAtomically } from '../commands/io/disk.ts';
import { openProject, settingsFor } from '../commands/io/project.ts';
import { aboutFile, inputError } from '../core/errors.ts';
import type { OptionSpecs } from '../core/options.ts';
import { counted, percent } from '../core/wording.ts';
import type { Character } from '../rig/character.ts';
import { SCOPE_OPTIONS } from '../solver/cleanup/edit-scope.ts';
import { editWeights, OPERATIONS, type OperationName } from '../solver/cleanup/operations.ts';
import { addEditCommand, describeChanges, editFile } from './editing.ts';
import { addCommand, addFlags, aligned, commonOptions, type Flags, optionsOf, print } from './session.ts';

async function scopeOf(file: string, flags: Flags, specs: OptionSpecs = {}): Promise<Flags> {
  const { roles } = settingsFor(await openProject(await commonOptions(flags)), file, {});
  return { ...optionsOf(flags, { ...specs, ...SCOPE_OPTIONS }), roles };
}

function requireEnding(output: string | undefined, ending: string): void {
  if (output !== undefined && !output.toLowerCase().endsWith(ending))
    throw inputError('invalid-option', `This writes no character. End the name in ${ending}.`, output);
}

/**
 * Adds `weights`, with a subcommand for each operation.
 * @example addWeightsCommands(program);
 */
export function addWeightsCommands(program: Command): void {
  const weights = program.command('weights').description('clean and edit the weights that a character has');
  for (const [name, { about, settings }] of Object.entries(OPERATIONS)) {
    const command = addFlags(addEditCommand(weights, `${name} <file>`, about), { ...settings, ...SCOPE_OPTIONS });
    if ('table' in settings) command.requiredOption('--from <json>', 'the file of weights');
    command.action((file: string, flags: Flags) =>
      editFile(
        file,
        flags,
        async (character: Character) => {
          const table =
            flags.from === undefined
              ? undefined
              : await (await import('../commands/recipe.ts')).readWeightTable(flags.from);
          return editWeights(
            character,
            name as OperationName,
            { ...(await scopeOf(file, flags, settings)), table } as object,
          );
        },
        describeChanges,
      ),
    );
  }

  type Readers = typeof import('../commands/weights.ts');
  const addReader = (
    name: string,
    about: string,
    act: (readers: Readers, character: Character, scope: Flags, flags: Flags) => unknown,
  ): Command =>
    addFlags(addCommand(weights, `${name} <file>`, about), SCOPE_OPTIONS).action(async (file: string, flags: Flags) => {
      const [readers, scope] = [await import('../commands/weights.ts'), await scopeOf(file, flags)];
      await aboutFile(file, async () =>
        act(readers, await readCharacter(file, await commonOptions(flags)), scope, flags),
      );
    });

  addReader(
    'unweighted',
    'list the vertices that have no weight',
    async ({ unweighted, pictureUnweighted }, character, scope, flags) => {
      requireEnding(flags.output, '.png');
      const meshes = unweighted(character, scope);
      if (flags.output !== undefined) await writeAtomically(flags.output, pictureUnweighted(character));
      const lines = meshes.map(
        ({ mesh, vertices }) =>
          `${mesh}: ${counted(vertices.length, 'vertex', 'vertices')} (${vertices.slice(0, 12).join(', ')}${vertices.length > 12 ? ', …' : ''})`,
      );
      print(flags, { meshes }, lines.length > 0 ? lines : ['Every vertex has weight.']);
    },
  ).option('-o, --output <png>', 'also draw them, in black');

  addReader(
    'bleeding',
    'list the bones that hold weight far from themselves',
    ({ bleeding }, character, scope, flags) => {
      const bones = bleeding(character, scope);
      const rows = bones.map(({ bone, share, vertices, largest }) => [
        bone,
        `${percent(share)} of its weight`,
        counted(vertices, 'vertex', 'vertices'),
        `up to ${largest.toFixed(2)}`,
      ]);
      print(flags, { bones }, rows.length > 0 ? aligned(rows) : ['No bone bleeds.']);
    },
  );

  addReader('export', 'write the weights as JSON', async ({ exportWeights }, character, scope, flags) => {
    requireEnding(flags.output, '.json');
    await writeAtomically(flags.output, `${JSON.stringify(exportWeights(character, scope))}\n`);
    print(flags, { ok: true, output: flags.output }, [`Wrote ${flags.output}`]);
  }).requiredOption('-o, --output <json>', 'the file to write');
}
