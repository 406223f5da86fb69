import { basename, extname, join } from 'node:path';
import type { Command } from 'commander';
import { readCharacter } from '../commands/io/character-files.ts';
import { readBytes } from '../commands/io/disk.ts';
import { InputError, inputError } from '../core/errors.ts';
import { sum } from '../core/numbers.ts';
import { flagOf } from '../core/options.ts';
import type { Character } from '../rig/character.ts';
import type { MeshOutcome } from '../solver/bind/bind.ts';
import { BIND_OPTIONS } from '../solver/bind/options.ts';
import { TRANSFER_OPTIONS, type TransferredCharacter } from '../solver/transfer/transfer.ts';
import { addEditCommand, describeChanges, editFile, type Summary, solveFile } from './editing.ts';
import {
  addCommand,
  addFlags,
  commaList,
  commonOptions,
  EXIT,
  type Flags,
  optionsOf,
  print,
  printError,
} from './session.ts';

const OUTCOMES: Record<MeshOutcome['outcome'], string> = {
  bound: 'bound',
  kept: 'left alone, as it has weights (--overwrite replaces them)',
  carried: 'left alone, as it hangs from a bone',
  skipped: 'skipped',
};

async function boneNames(flags: Flags): Promise<string[] | undefined> {
  if (flags.bonesFile === undefined) return flags.bones;
  const { decodeText } = await import('../config/user-json.ts');
  return [
    ...(flags.bones ?? []),
    ...decodeText(await readBytes(flags.bonesFile))
      .split(/[\r\n]+/)
      .map((line) => line.trim())
      .filter(Boolean),
  ];
}

const notFollowing = (mesh: string): string => `${mesh}: not bound, as it does not follow its bones`;

function describeOutcome({ mesh, type, outcome, method, follows, variantOf }: MeshOutcome): string {
  const name = `${mesh} (${type})`;
  if (follows === false) return notFollowing(name);
  const variant = variantOf && outcome === 'bound' ? ` as a variant of ${variantOf}` : '';
  return `${name}: ${OUTCOMES[outcome]}${method ? ` by ${method}` : ''}${variant}`;
}

function describeTransfer(result: TransferredCharacter): Summary {
  const { json, lines } = describeChanges(result);
  const unbound = result.outcomes.filter(({ follows }) => follows === false);
  return {
    json: { ...json, meshes: result.outcomes },
    lines: [...lines, ...unbound.map(({ mesh }) => notFollowing(mesh))],
  };
}

async function transferFiles(sourceFile: string, targets: readonly string[], flags: Flags): Promise<void> {
  const { transfer } = await import('../commands/solve.ts');
  const given = optionsOf(flags, TRANSFER_OPTIONS);
  if (targets.length === 0)
    return editFile(
      sourceFile,
      flags,
      (character: Character) => transfer(character, character, given),
      describeTransfer,
    );
  const source = await readCharacter(sourceFile, await commonOptions(flags));
  const transferTo = (target: Character): TransferredCharacter => transfer(source, target, given);
  return targets.length === 1
    ? editFile(targets[0], flags, transferTo, describeTransfer)
    : transferToFolder(targets, flags, transferTo);
}

/** One target that cannot be read or written does not stop the others. */
async function transferToFolder(
  targets: readonly string[],
  flags: Flags,
  transferTo: (target: Character) => TransferredCharacter,
): Promise<void> {
  const options = await commonOptions(flags);
  const outputs = targets.map((target) =>
    join(
      flags.output,
      /\.(glb|gltf|vrm|fbx)$/i.test(target) ? basename(target) : `${basename(target, extname(target))}.glb`,
    ),
  );
  if (new Set(outputs).size < outputs.length)
    throw inputError(
      'invalid-option',
      'Two targets have the same name, and one would overwrite the other. Transfer to them one at a time.',
    );
  const summaries: Summary[] = [];
  for (const [index, target] of targets.entries()) {
    try {
      summaries.push(await solveFile(target, outputs[index], options, transferTo, describeTransfer));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      printError(error.describe(flagOf));
      process.exitCode = EXIT.badInput;
    }
  }
  const results = summaries.map(({ json }) => json as { ok: boolean; timings: { solveSeconds: number } });
  print(
    flags,
    {
      ok: summaries.length === targets.length && results.every(({ ok }) => ok),
      targets: results,
      timings: { solveSeconds: sum(results.map(({ timings }) => timings.solveSeconds)) },
    },
    summaries.flatMap(({ lines }) => lines),
  );
}

/**
 * Adds `bind`, `unbind`, `transfer` and `run`.
 * @example addSolveCommands(program);
 */
export function addSolveCommands(program: Command): void {
  addFlags(addEditCommand(program, 'bind <file>', 'compute skin weights'), BIND_OPTIONS)
    .option('--bones-file <file>', 'only the bones in this file deform, a name a line')
    .option('--skeleton <file>', 'bind to the skeleton in this file')
    .action(async (file: string, flags: Flags) => {
      const { bind } = await import('../commands/solve.ts');
      await editFile(
        file,
        flags,
        async (character, options) => {
          const skeleton = flags.skeleton === undefined ? undefined : await readCharacter(flags.skeleton, options);
          return bind(character, {
            ...optionsOf(flags, BIND_OPTIONS),
            ...options,
            skeleton,
            bones: await boneNames(flags),
          });
        },
        ({ outcomes, merged }) => ({ json: { meshes: outcomes, merged }, lines: outcomes.map(describeOutcome) }),
      );
    });

  addEditCommand(program, 'unbind <file>', 'take the skin off a mesh')
    .requiredOption('--mesh <a,b>', 'the mesh', commaList)
    .action(async (file: string, flags: Flags) => {
      const { unbind } = await import('../commands/solve.ts');
      await editFile(
        file,
        flags,
        (character) => unbind(character, flags.mesh),
        () => ({ json: { meshes: flags.mesh }, lines: [`Took the skin off ${flags.mesh.join(', ')}.`] }),
      );
    });

  addFlags(
    addCommand(program, 'transfer <source> [targets...]', 'copy weights from one character or mesh to others'),
    TRANSFER_OPTIONS,
  )
    .requiredOption('-o, --output <path>', 'the file to write, or a folder for several targets')
    .action(transferFiles);

  addEditCommand(program, 'run <file>', 'run a recipe from the config: several steps with one read and one write')
    .option('--recipe <name>', 'which one, if there are several')
    .action(async (file: string, flags: Flags) => {
      const { run } = await import('../commands/recipe.ts');
      await editFile(
        file,
        flags,
        (character, options) => run(character, flags.recipe, options),
        ({ steps }) => ({
          json: { steps },
          lines: steps.flatMap((step) => describeChanges(step).lines.map((line) => `${step.step}: ${line}`)),
        }),
      );
    });
}
