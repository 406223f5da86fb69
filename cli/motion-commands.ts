import type { Command } from 'commander';
import { OPERATION_OPTIONS } from '../config/operation-options.ts';
import { pickSpecs } from '../core/options.ts';
import { addEditCommand, editFile } from './editing.ts';
import { addFlags, aligned, type Flags, optionsOf } from './session.ts';

/**
 * Adds `animate`.
 * @example addMotionCommands(program);
 */
export function addMotionCommands(program: Command): void {
  const animateFlags = pickSpecs(OPERATION_OPTIONS.animate, 'only');
  addFlags(
    addEditCommand(program, 'animate <file>', 'retarget the clips of other files, and store them').requiredOption(
      '--clips-from <files...>',
      OPERATION_OPTIONS.animate.clipsFrom.about,
    ),
    animateFlags,
  ).action(async (file: string, flags: Flags) => {
    const { animate } = await import('../commands/animate.ts');
    await editFile(
      file,
      flags,
      (character, options) =>
        animate(character, { ...optionsOf(flags, animateFlags), ...options, clipsFrom: flags.clipsFrom }),
      ({ added }) => ({
        json: { clips: added },
        lines: aligned(added.map(({ name, duration, from }) => [name, `${duration.toFixed(2)} s`, `from ${from}`])),
      }),
    );
  });
}
