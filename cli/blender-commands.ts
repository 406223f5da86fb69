import { writeSync } from 'node:fs';
import type { Command } from 'commander';
import { readBytes, writeAtomically } from '../commands/io/disk.ts';
import { InputError } from '../core/errors.ts';
import { addCommand, commonOptions, type Flags, print } from './session.ts';

/** An option as the add-on's panel labels it: `maxInfluences` is "Max Influences". */
const labelOf = (key: string): string => `"${key[0].toUpperCase()}${key.slice(1).replace(/[A-Z]/g, ' $&')}"`;

async function answerJob(jobFile: string, answerFile: string): Promise<void> {
  const [{ runJob }, { parseUserJson }] = [
    await import('../commands/blender/jobs.ts'),
    await import('../config/user-json.ts'),
  ];
  // The solver holds the thread, so a line of progress must not wait in a buffer.
  const onProgress = (stage: string, done: number): void => void writeSync(1, `${JSON.stringify({ stage, done })}\n`);
  const job = parseUserJson(await readBytes(jobFile)) as Parameters<typeof runJob>[0];
  const answer = await runJob(job, { ...(await commonOptions({})), onProgress }).catch((error: unknown) => {
    if (error instanceof InputError) return { error: error.describe(labelOf) };
    throw error;
  });
  await writeAtomically(answerFile, JSON.stringify(answer));
}

/**
 * Adds `blender-addon`, and the hidden `blender-job` that the add-on calls.
 * @example addBlenderCommands(program);
 */
export function addBlenderCommands(program: Command): void {
  addCommand(program, 'blender-addon', 'write the add-on for Blender')
    .option('-o, --output <zip>', 'the file to write', 'skinproof-blender.zip')
    .action(async (flags: Flags) => {
      await (await import('../commands/blender/addon.ts')).blenderAddon(flags.output);
      print(flags, { ok: true, output: flags.output }, [
        `Wrote ${flags.output}`,
        'In Blender, install it under Edit > Preferences > Add-ons, and switch it on. Its panel is in the sidebar of the 3D view.',
      ]);
    });
  program.command('blender-job <job> <answer>', { hidden: true }).action(answerJob);
}
