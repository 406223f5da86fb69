import { Command, CommanderError } from 'commander';
import { InputError } from '../core/errors.ts';
import { flagOf } from '../core/options.ts';
import manifest from '../package.json' with { type: 'json' };
import { addBlenderCommands } from './blender-commands.ts';
import { addConvertCommand } from './convert-command.ts';
import { tuneEngine } from './engine.ts';
import { addGateCommands, removeStaleReport } from './gate-commands.ts';
import { addLookCommands } from './look-commands.ts';
import { addMeshEditCommands } from './mesh-edit-commands.ts';
import { addMotionCommands } from './motion-commands.ts';
import { addRepairCommands } from './repair-commands.ts';
import { addRigCommand } from './rig-command.ts';
import { EXIT, printError, printText } from './session.ts';
import { addSolveCommands } from './solve-commands.ts';
import { addStudioCommand } from './studio-command.ts';
import { addWeightsCommands } from './weights-commands.ts';

function createProgram(): Command {
  const program = new Command('skinproof')
    .description(manifest.description)
    .version(manifest.version)
    .exitOverride()
    .configureOutput({
      outputError: (message) =>
        printError(
          message
            .replace(/^error: /, '')
            .trim()
            .replaceAll('\n', ' '),
        ),
    });
  for (const add of [
    addGateCommands,
    addRigCommand,
    addSolveCommands,
    addRepairCommands,
    addMeshEditCommands,
    addWeightsCommands,
    addMotionCommands,
    addConvertCommand,
    addLookCommands,
    addStudioCommand,
    addBlenderCommands,
  ])
    add(program);
  return program;
}

/**
 * Runs one command, and sets the exit code: 0 on success, 1 for a failed check and 2 for bad input.
 * @example await runWords(['check', 'hero.glb']);
 */
export async function runWords(words: readonly string[], program: Command = createProgram()): Promise<void> {
  try {
    await program.parseAsync(words, { from: 'user' });
  } catch (error) {
    if ((error as CommanderError).exitCode !== 0) await removeStaleReport(words);
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.passed : EXIT.badInput;
    else if (error instanceof InputError) {
      const message = error.describe(flagOf);
      printError(message);
      if (words.includes('--json')) printText(`${JSON.stringify({ ok: false, error: message, code: error.code })}\n`);
      process.exitCode = EXIT.badInput;
    } else throw error;
  }
}

/**
 * Runs the command in `process.argv`, as the only work of this process.
 * @example await runProgram();
 */
export async function runProgram(): Promise<void> {
  process.stdout.on('error', ({ code, message }: NodeJS.ErrnoException) => {
    // EPIPE only means that the reader has seen enough, as `head` has.
    if (code === 'EPIPE') return;
    printError(`The output could not be written: ${message}`);
    process.once('exit', () => {
      process.exitCode = EXIT.badInput;
    });
  });
  const program = createProgram().hook('preAction', (_, command) => tuneEngine(command.name()));
  await runWords(process.argv.slice(2), program);
}
