import type { Command } from 'commander';
import type { Comparison } from '../commands/compare.ts';
import type { Inspection } from '../commands/inspect.ts';
import { readCharacter } from '../commands/io/character-files.ts';
import { writeAtomically } from '../commands/io/disk.ts';
import { OPERATION_OPTIONS } from '../config/operation-options.ts';
import { aboutFile, inputError } from '../core/errors.ts';
import { groupBy } from '../core/numbers.ts';
import { pickSpecs } from '../core/options.ts';
import { counted, percent } from '../core/wording.ts';
import { describeChange } from '../gate/figure-changes.ts';
import { POSE_FLAGS } from './gate-commands.ts';
import { addCommand, addFlags, aligned, commonOptions, type Flags, optionsOf, print } from './session.ts';

/** A line for the shells of each mesh that one rule decided. */
function describePieces(meshes: Inspection['meshes']): string[] {
  const rows = meshes.flatMap(({ name, shells }) => {
    const pieces = shells.filter(({ kind }) => kind);
    return [...groupBy(pieces, ({ kind, reason }) => `${kind} ${reason}`).values()].map((alike) => {
      const [{ name: first, kind = '', reason = '' }] = alike;
      return [alike.length === 1 ? first : `${name}, ${alike.length} shells`, kind, reason];
    });
  });
  return rows.length > 0 ? ['Pieces', ...aligned(rows)] : [];
}

function describeBinding({ bound, carriedBy, scenery }: Inspection['meshes'][number]): string {
  if (bound) return 'bound';
  if (carriedBy) return `on ${carriedBy}`;
  return scenery ? 'scenery' : 'not bound';
}

function describeInspection({ file, kind, plan, size, facing, meshes, bones, clips, issues }: Inspection): string[] {
  return [
    `${file}: ${plan ?? kind}, ${Number(size.toPrecision(3))} m${facing ? `, facing ${facing}` : ''}, ${counted(clips.length, 'clip')}`,
    ...(meshes.length > 0 ? ['Meshes'] : []),
    ...aligned(
      meshes.map((mesh) => [
        mesh.name,
        mesh.type,
        describeBinding(mesh),
        counted(mesh.vertices, 'vertex', 'vertices'),
        mesh.variantOf ? `variant of ${mesh.variantOf}: ${mesh.variantReason}` : counted(mesh.shells.length, 'shell'),
      ]),
    ),
    ...describePieces(meshes),
    ...(bones.length > 0 ? ['Bones'] : []),
    ...aligned(
      bones.map((bone) => [
        bone.name,
        bone.role,
        bone.side ?? '',
        bone.deforming ? 'deforms' : '-',
        bone.loops === undefined ? '' : counted(bone.loops, 'loop'),
      ]),
    ),
    issues.length > 0 ? 'Issues' : 'No issues.',
    ...issues.map(({ severity, code, message }) => `  ${severity} ${code}: ${message}`),
  ];
}

function describeComparison({ weights, poses, findings }: Comparison): string[] {
  return [
    `The weights of ${weights.changed} of ${weights.vertices} vertices differ; the mean L1 distance is ${weights.meanDistance.toFixed(4)}.`,
    ...poses
      .filter(({ moved }) => moved > 1e-5)
      .flatMap(({ name, moved, changes, verdict }) => [
        `${name}: the skin moves by up to ${percent(moved)} of the character's size`,
        ...changes
          // Skin that stays behind stretches less, which is no gain.
          .filter(({ before, after }) => verdict !== 'worse' || after > before)
          .slice(0, 4)
          .map((change) => `  ${change.after < change.before ? 'better' : 'worse'}: ${describeChange(change)}`),
      ]),
    ...findings.gone.map(({ severity, code }) => `Gone: ${severity} ${code}`),
    ...findings.new.map(({ severity, code, message }) => `New: ${severity} ${code}: ${message}`),
  ];
}

/**
 * Adds the commands that change no character: `inspect`, `render` and `compare`.
 * @example addLookCommands(program);
 */
export function addLookCommands(program: Command): void {
  addCommand(program, 'inspect <file>', 'list meshes and bones, and what is wrong before binding').action(
    async (file: string, flags: Flags) => {
      const [{ inspect }, options] = [await import('../commands/inspect.ts'), await commonOptions(flags)];
      const inspection = await aboutFile(file, async () => inspect(await readCharacter(file, options), options));
      print(flags, inspection, describeInspection(inspection));
    },
  );

  const renderFlags = pickSpecs(
    OPERATION_OPTIONS.render,
    'pose',
    'poseFile',
    'show',
    'bone',
    'view',
    'azimuth',
    'elevation',
    'size',
    'skinning',
    'renderer',
  );
  addFlags(addCommand(program, 'render <file>', 'draw one picture'), renderFlags)
    .requiredOption('-o, --output <png>', 'the picture to write')
    .action(async (file: string, flags: Flags) => {
      if (!/\.png$/i.test(flags.output))
        throw inputError('invalid-option', 'The picture is a PNG. End its name in .png.', flags.output);
      const [{ render }, options] = [await import('../commands/render.ts'), await commonOptions(flags)];
      await writeAtomically(
        flags.output,
        await aboutFile(file, async () =>
          render(await readCharacter(file, options), { ...optionsOf(flags, renderFlags), ...options }),
        ),
      );
      print(flags, { ok: true, output: flags.output }, [`Wrote ${flags.output}`]);
    });

  const compareFlags = { ...POSE_FLAGS, ...pickSpecs(OPERATION_OPTIONS.compare, 'report') };
  addFlags(
    addCommand(program, 'compare <a> <b>', 'say what differs between two sets of weights, pose by pose'),
    compareFlags,
  ).action(async (a: string, b: string, flags: Flags) => {
    const [{ compare }, options] = [await import('../commands/compare.ts'), await commonOptions(flags)];
    const comparison = await aboutFile(a, async () =>
      compare(await readCharacter(a, options), await readCharacter(b, options), {
        ...optionsOf(flags, compareFlags),
        ...options,
      }),
    );
    print(flags, comparison, describeComparison(comparison));
  });
}
