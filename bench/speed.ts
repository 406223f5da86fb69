// Speed beside Blender and three.js, each pair timed in one run.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { Analysis } from '../anatomy/analysis.ts';
import { deformingBones } from '../anatomy/rig.ts';
import { readCharacter } from '../commands/io/character-files.ts';
import { quantile, range } from '../core/numbers.ts';
import { planPoses } from '../poses/plan.ts';
import type { Pose } from '../poses/pose.ts';
import { blenderWeights, runBlender } from './blender.ts';
import { timeDab } from './brush.ts';
import { CORPUS, corpusFiles, geometricMean, printTable, shortName } from './corpus.ts';
import { loadInThree } from './three-peer.ts';
import { inScratch, timeCommand, timed, writeSample } from './timing.ts';

const FIRST_CALL = `
  const { bind, readCharacter } = await import('./dist/index.js');
  const character = await readCharacter(process.argv[1]);
  const started = performance.now();
  await bind(character, { method: 'heat', overwrite: true });
  console.log((performance.now() - started) / 1000);`;

/** Seconds for a heat bind as the library's first call in a process, which includes compiling the kernels. */
function timeFirstHeat(file: string): number {
  const run = (): number => Number(execFileSync(process.execPath, ['--input-type=module', '-e', FIRST_CALL, file]));
  return quantile(range(3).map(run), 0.5);
}

/** What the skinning kernel does, without WebAssembly or SIMD. */
function plainSkinner({ skinner: { rest }, weights: { offsets, joints, values } }: Analysis, pose: Pose): () => void {
  const matrices = Float32Array.from(pose.matrices.flat());
  const posed = new Float32Array(rest.length);
  return (): void => {
    for (let at = 0; at < rest.length; at++) {
      const v = (at / 3) | 0;
      const axis = at % 3;
      let total = 0;
      for (let i = offsets[v]; i < offsets[v + 1]; i++) {
        const m = 16 * joints[i] + axis;
        total +=
          values[i] *
          (matrices[m] * rest[3 * v] +
            matrices[m + 4] * rest[3 * v + 1] +
            matrices[m + 8] * rest[3 * v + 2] +
            matrices[m + 12]);
      }
      posed[at] = total;
    }
  };
}

function blenderOperator({ surface, rig }: Analysis): number {
  return blenderWeights(surface, deformingBones(rig), surface.bounds).seconds;
}

/** Whole commands beside Blender's import, bind and export, and the heat solve beside its operator. */
async function benchGameCharacters(files: readonly string[], folder: string): Promise<void> {
  const golden = ['--golden', join(folder, 'golden')];
  const rows: { name: string; vertices: number; figures: number[] }[] = [];
  for (const file of files) {
    const analysis = new Analysis(await readCharacter(file));
    let wholeJob: number;
    try {
      wholeJob = timed(() => runBlender('whole_job.py', file, join(folder, 'blender.glb')));
    } catch {
      console.log(`Blender cannot import and export ${shortName(file)}, so it is left out.`);
      continue;
    }
    const bind = timeCommand(['bind', file, '--overwrite', '-o', join(folder, 'out.glb')]).whole;
    const update = timeCommand(['update', file, ...golden], 1).whole;
    const check = timeCommand(['check', file, ...golden]).whole;
    const [operator, heat] = [blenderOperator(analysis), timeFirstHeat(file)];
    rows.push({
      name: shortName(file),
      vertices: analysis.surface.vertexCount,
      figures: [wholeJob, wholeJob / bind, wholeJob / check, wholeJob / update, operator, operator / heat],
    });
  }
  const means = rows[0].figures.map((_, column) => geometricMean(rows.map(({ figures }) => figures[column])));
  printTable(
    [
      'character',
      'vertices',
      "Blender's whole job (s)",
      'default bind, times faster',
      'check --golden, times faster',
      'update, times faster',
      "Blender's operator (s)",
      'heat, times faster',
    ],
    [...rows.map(({ name, vertices, figures }) => [name, vertices, ...figures]), ['geometric mean', '', ...means]],
  );
}

/** Under the first count a solve is mostly start-up, and over the second a mesh is dense. */
const MIDDLE_SIZE = [4000, 50_000];

/** The heat solve beside Blender's operator on larger game meshes. The command has its kernels compiled before it solves. */
async function benchMiddleSizes(files: readonly string[], folder: string): Promise<void> {
  const rows: [string, number, ...number[]][] = [];
  for (const file of files) {
    const analysis = new Analysis(await readCharacter(file));
    const { vertexCount } = analysis.surface;
    if (vertexCount < MIDDLE_SIZE[0] || vertexCount > MIDDLE_SIZE[1]) continue;
    const operator = blenderOperator(analysis);
    const { solve } = timeCommand(['bind', file, '--method', 'heat', '--overwrite', '-o', join(folder, 'out.glb')]);
    rows.push([shortName(file), vertexCount, operator, operator / timeFirstHeat(file), operator / solve]);
  }
  if (rows.length === 0) return;
  printTable(
    [
      'character',
      'vertices',
      "Blender's operator (s)",
      'heat as a first call, times faster',
      'in the command, times faster',
    ],
    [
      ...rows,
      ['geometric mean', '', ...[2, 3, 4].map((column) => geometricMean(rows.map((row) => row[column] as number)))],
    ],
  );
}

async function benchDenseMesh(file: string, folder: string): Promise<void> {
  const analysis = new Analysis(await readCharacter(file));
  const { character, rig, surface } = analysis;
  const operator = blenderOperator(analysis);
  const [heat, fit] = ['heat', 'fit'].map((method) =>
    timeCommand(['bind', file, '--method', method, '--overwrite', '-o', join(folder, 'out.glb')]),
  );
  const three = await loadInThree(character);
  const [pose] = planPoses(character, rig, { poses: ['run'] }).sets[0].poses();
  const skinning = 100 * timed(() => analysis.pose(pose), 51);
  const inThree =
    100 *
    timed(() => character.meshes.flatMap((_, mesh) => three.skinnedOf(mesh)).map((mesh) => three.skin(pose, mesh)), 11);
  const rows: [string, number, string, number][] = [
    ['heat, solve time', heat.solve, "Blender's operator", operator],
    ['default bind, whole command', fit.whole, "Blender's operator", operator],
    ['skinning 100 poses', skinning, 'three.js on the CPU', inThree],
    [
      'skinning 100 poses',
      skinning,
      'the same loop in plain JavaScript',
      100 * timed(plainSkinner(analysis, pose), 51),
    ],
    ['100 brush dabs with their updates', 100 * timeDab(analysis, pose), 'three.js skinning 100 poses', inThree],
  ];
  printTable(
    [`${shortName(file)}, ${surface.vertexCount} vertices`, 'ours (s)', 'beside', 'theirs (s)', 'times faster'],
    rows.map((row) => [...row, row[3] / row[1]]),
  );
  printTable(
    ['method', 'seconds of each stage'],
    [
      ['heat', heat.stages],
      ['fit', fit.stages],
    ],
  );
}

/** On the validation characters that Blender 3.4 imports as glTF, on larger game meshes and on one dense mesh, or else on the sample. */
export function benchSpeed(): Promise<void> {
  return inScratch(async (folder) => {
    await benchGameCharacters(CORPUS ? corpusFiles('validation/*.glb') : [await writeSample(folder, 1)], folder);
    await benchMiddleSizes(corpusFiles('characters/*.glb'), folder);
    await benchDenseMesh(corpusFiles('characters/fused.glb')[0] ?? (await writeSample(folder, 3)), folder);
  });
}
