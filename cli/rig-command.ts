import type { Command } from 'commander';
import type { RiggedCharacter } from '../commands/rig.ts';
import { OPERATION_OPTIONS } from '../config/operation-options.ts';
import { inputError } from '../core/errors.ts';
import { pickSpecs } from '../core/options.ts';
import { textReport } from '../gate/reporters/text.ts';
import { addEditCommand, type Summary, solveFile } from './editing.ts';
import { addFlags, commonOptions, EXIT, type Flags, optionsOf, print, printText, USE_COLOUR } from './session.ts';

const RIG_FLAGS = pickSpecs(
  OPERATION_OPTIONS.rig,
  'overwrite',
  'body',
  'upright',
  'tPose',
  'separate',
  'refine',
  'chains',
  'names',
  'twist',
  'fingers',
  'method',
  'maxInfluences',
  'meshTypes',
);

async function rigFile(file: string, flags: Flags): Promise<void> {
  if (flags.report !== undefined && !flags.bind)
    throw inputError(
      'invalid-option',
      'With --no-bind there is no check to report. Leave out one of --no-bind and --report.',
    );
  const [{ rig, writeMarkers }, { check }] = [await import('../commands/rig.ts'), await import('../commands/check.ts')];
  const options = await commonOptions(flags);
  const describe = async (rigged: RiggedCharacter): Promise<Summary> => {
    const { picture, markerFile, kept } = await writeMarkers(flags.output, rigged, flags.markers === undefined);
    const { body, confidence } = rigged;
    return {
      json: {
        body,
        confidence,
        bones: rigged.joints.map(({ name }) => name),
        markers: rigged.markers,
        markerFile,
        picture,
      },
      lines: [
        `Body plan: ${body}${confidence === undefined ? '' : ` (confidence ${Math.round(100 * confidence)}%)`}.`,
        markerFile
          ? `Guessed the markers: see ${picture}. To correct them, edit ${markerFile} and pass it as --markers.`
          : `The markers and the bones are drawn in ${picture}.`,
        ...(kept ? [`${kept} holds other markers, which were not used. To use them, pass it as --markers.`] : []),
        `Built ${rigged.joints.length} bones${flags.bind ? ', and bound the meshes to them' : ''}.`,
      ],
    };
  };
  const { json, lines } = await solveFile(
    file,
    flags.output,
    options,
    (character, common) =>
      rig(character, { ...optionsOf(flags, RIG_FLAGS), ...common, markers: flags.markers, bind: flags.bind }),
    describe,
  );
  const report = flags.bind
    ? await check(flags.output, { ...options, report: flags.report, golden: false })
    : undefined;
  print(flags, { ...json, ok: report?.ok ?? true, report }, lines);
  if (report && !flags.json) printText(textReport(report, USE_COLOUR));
  if (report?.ok === false) process.exitCode = EXIT.failed;
}

/**
 * Adds `rig`.
 * @example addRigCommand(program);
 */
export function addRigCommand(program: Command): void {
  const command = addEditCommand(
    program,
    'rig <file>',
    'build the skeleton of a humanoid or a creature, bind to it and check the result',
  )
    .option('--markers <file>', 'build from these markers instead of guessing them')
    .option('--no-bind', 'stop at the skeleton')
    .option('--report <dir>', 'write the report of the check, with its pictures');
  addFlags(command, RIG_FLAGS).action(rigFile);
}
