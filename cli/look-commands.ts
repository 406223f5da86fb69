import type { Command } from 'commander';
import type { Comparison } from '../commands/compare.ts';
import type { Inspection } from '../commands/inspect.ts';
import { readCharacter } from '../commands/io/character-files.ts';
import { writeAtomically } from '../commands/io/disk.ts';
import { aboutFile, inputError } from '../core/errors.ts';
import { describeChange } from '../gate/baseline.ts';
import { counted, percent } from '../metrics/findings/codes.ts';
import { addPoseFlags } from './gate-commands.ts';
import { addCommand, aligned, commonOptions, type Flags, numberFlag, print } from './session.ts';

function describeInspection({ file, kind, size, facing, meshes, bones, clips, issues }: Inspection): string[] {
  return [
    `${file}: ${kind}, ${Number(size.toPrecision(3))} m${facing ? `, facing ${facing}` : ''}, ${counted(clips.length, 'clip')}`,
    'Meshes',
    ...aligned(
      meshes.map((mesh) => [
        mesh.name,
        mesh.type,
        mesh.bound ? 'bound' : mesh.carriedBy ? `on ${mesh.carriedBy}` : 'not bound',
        counted(mesh.vertices, 'vertex', 'vertices'),
        counted(mesh.shells.length, 'shell'),
      ]),
    ),
    'Bones',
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
      .flatMap(({ name, moved, changes }) => [
        `${name}: the skin moves by up to ${percent(moved)} of the character's size`,
        ...changes
          .slice(0, 4)
          .map((change) => `  ${change.after < change.before ? 'better' : 'worse'}: ${describeChange(change)}`),
      ]),
    ...findings.gone.map(({ severity, code }) => `Gone: ${severity} ${code}`),
    ...findings.new.map(({ severity, code, message }) => `New: ${severity} ${code}: ${message}`),
  ];
}

export function addLookCommands(program: Command): void {
  addCommand(program, 'inspect <file>', 'list meshes and bones, and what is wrong before binding').action(
    async (file: string, flags: Flags) => {
      const [{ inspect }, options] = [await import('../commands/inspect.ts'), await commonOptions(flags)];
      const inspection = await aboutFile(file, async () => inspect(await readCharacter(file, options), options));
      print(flags, inspection, describeInspection(inspection));
    },
  );

  addCommand(program, 'render <file>', 'draw one picture')
    .requiredOption('-o, --output <png>', 'the picture to write')
    .option('--pose <name>', 'the pose [rest]')
    .option('--pose-file <file>', 'a file of your own poses')
    .option('--show <name>', 'shaded, stretch, volume or weights [shaded]')
    .option('--bone <name>', 'whose weights to show')
    .option('--view <name>', 'front, back or close-up [front]')
    .option('--size <n>', 'width and height in pixels [768]', numberFlag)
    .option('--skinning <name>', 'linear or dual-quaternion')
    .option('--renderer <name>', 'raster or webgl [raster]')
    .action(async (file: string, flags: Flags) => {
      if (!/\.png$/i.test(flags.output))
        throw inputError('invalid-option', 'The picture is a PNG. End its name in .png.', flags.output);
      const [{ render }, options] = [await import('../commands/render.ts'), await commonOptions(flags)];
      await writeAtomically(
        flags.output,
        await aboutFile(file, async () => render(await readCharacter(file, options), { ...flags, ...options })),
      );
      print(flags, { ok: true, output: flags.output }, [`Wrote ${flags.output}`]);
    });

  addPoseFlags(addCommand(program, 'compare <a> <b>', 'say what differs between two sets of weights, pose by pose'))
    .option('--report <dir>', 'write pictures of the poses that differ')
    .action(async (a: string, b: string, flags: Flags) => {
      const [{ compare }, options] = [await import('../commands/compare.ts'), await commonOptions(flags)];
      const comparison = await aboutFile(a, async () =>
        compare(await readCharacter(a, options), await readCharacter(b, options), { ...flags, ...options }),
      );
      print(flags, comparison, describeComparison(comparison));
    });
}
