import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Analysis } from '../anatomy/analysis.ts';
import { deformingBones } from '../anatomy/rig.ts';
import { readCharacter, writeCharacter } from '../commands/io/character-files.ts';
import { unweighted } from '../commands/weights.ts';
import { quantile, range } from '../core/numbers.ts';
import { planPoses } from '../poses/plan.ts';
import type { Pose } from '../poses/pose.ts';
import { humanoidSample } from '../samples/humanoid.ts';
import { blenderWeights, runBlender } from './blender.ts';
import { timeDab } from './brush.ts';
import { corpusFiles, geometricMean, printTable, shortName } from './corpus.ts';
import { loadInThree } from './three-peer.ts';

const REPORT_MEMORY = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

function timed(action: () => unknown, runs: number = 3): number {
  return quantile(
    range(runs).map(() => {
      const started = performance.now();
      action();
      return (performance.now() - started) / 1000;
    }),
    0.5,
  );
}

/** The command in a fresh process: the median of its runs. */
function ours(words: string[], runs: number = 3): { whole: number; solve: number; gibibytes: number; stages: string } {
  const solves: number[] = [];
  let [gibibytes, stages] = [0, ''];
  const whole = timed(() => {
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      ['--import', REPORT_MEMORY, 'dist/cli.js', ...words, '--json'],
      { encoding: 'utf8', maxBuffer: 2 ** 30 },
    );
    if (status !== 0 && status !== 1) throw new Error(stderr);
    const { timings } = JSON.parse(stdout);
    solves.push(timings?.solveSeconds);
    stages = Object.entries<number>(timings?.stages ?? {})
      .filter(([, seconds]) => seconds >= 0.005)
      .map(([stage, seconds]) => `${stage} ${seconds.toFixed(2)}`)
      .join(', ');
    gibibytes = Number(stderr.trim().split('\n').at(-1)) / 2 ** 20;
  }, runs);
  return { whole, solve: quantile(solves, 0.5), gibibytes, stages };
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

async function inScratch(action: (folder: string) => Promise<void>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'skinproof-bench-'));
  await action(folder).finally(() => rmSync(folder, { recursive: true }));
}

async function writeSample(folder: string, detail: number): Promise<string> {
  const [bare, bound] = [join(folder, `bare-${detail}.glb`), join(folder, `sample-${detail}.glb`)];
  await writeCharacter(bare, humanoidSample(detail));
  ours(['bind', bare, '--method', 'heat', '-o', bound], 1);
  return bound;
}

/** Beside Blender and three.js, on the corpus or else on the sample. */
export function benchSpeed(): Promise<void> {
  return inScratch(async (folder) => {
    const files =
      corpusFiles().length > 0
        ? corpusFiles('characters/**/*.{glb,gltf}')
        : [await writeSample(folder, 1), await writeSample(folder, 3)];
    const out = ['--overwrite', '-o', join(folder, 'out.glb')];
    const heats = [];
    for (const file of files) {
      const analysis = new Analysis(await readCharacter(file));
      const { surface, rig } = analysis;
      if (surface.vertexCount < 4000) continue;
      const blender = blenderWeights(surface, deformingBones(rig), surface.bounds);
      heats.push({
        file,
        analysis,
        count: surface.vertexCount,
        theirs: blender.seconds,
        bare: blender.bare,
        solve: ours(['bind', file, '--method', 'heat', ...out]).solve,
      });
    }
    printTable(
      ['heat, solve time', 'vertices', 'ours (s)', 'Blender (s)', 'ratio', 'left bare by Blender'],
      heats.map(({ file, count, solve, theirs, bare }) => [
        shortName(file),
        count,
        solve,
        theirs,
        theirs / solve,
        bare,
      ]),
    );
    const dense = heats.reduce((a, b) => (b.count > a.count ? b : a));
    const usual = heats.reduce((a, b) => (Math.abs(b.count - 7200) < Math.abs(a.count - 7200) ? b : a));
    const wholeJob = timed(() => runBlender('whole_job.py', usual.file, join(folder, 'blender.glb')));
    ours(['update', usual.file, '--golden', join(folder, 'golden')], 1);
    const three = await loadInThree(dense.analysis.character);
    const pose = planPoses(dense.analysis.character, dense.analysis.rig, { poses: ['run'] }).sets[0].poses()[0];
    const skinning = timed(() => dense.analysis.pose(pose), 51);
    const threeSkinning = timed(
      () =>
        dense.analysis.character.meshes
          .flatMap((_, mesh) => three.skinnedOf(mesh))
          .map((mesh) => three.skin(pose, mesh)),
      11,
    );
    const rows: [string, number, string, number][] = [
      [`heat, solve time, ${shortName(dense.file)}`, dense.solve, "Blender's operator", dense.theirs],
      [
        'heat, solve time, over 5k vertices (geometric mean)',
        ...([
          geometricMean(heats.filter(({ count }) => count > 5000).map(({ solve }) => solve)),
          "Blender's operator",
          geometricMean(heats.filter(({ count }) => count > 5000).map(({ theirs }) => theirs)),
        ] as const),
      ],
      [
        `default bind, whole command, ${shortName(dense.file)}`,
        ours(['bind', dense.file, ...out]).whole,
        "Blender's operator",
        dense.theirs,
      ],
      [
        `default bind, whole command, ${shortName(usual.file)}`,
        ours(['bind', usual.file, ...out]).whole,
        'Blender importing, binding and exporting',
        wholeJob,
      ],
      [
        `check --golden, whole command, ${shortName(usual.file)}`,
        ours(['check', usual.file, '--golden', join(folder, 'golden')]).whole,
        'the same',
        wholeJob,
      ],
      [`skinning 100 poses, ${shortName(dense.file)}`, 100 * skinning, 'three.js on the CPU', 100 * threeSkinning],
      [
        'the same',
        100 * skinning,
        'that loop in plain JavaScript',
        100 * timed(plainSkinner(dense.analysis, pose), 51),
      ],
      [
        `100 brush dabs with their updates, ${shortName(dense.file)}`,
        100 * timeDab(dense.analysis, pose),
        'three.js skinning 100 poses',
        100 * threeSkinning,
      ],
    ];
    printTable(
      ['what', 'ours (s)', 'beside', 'theirs (s)', 'times faster'],
      rows.map((row) => [...row, row[3] / row[1]]),
    );
    printTable(
      [`stages on ${shortName(dense.file)}`, 'seconds'],
      ['heat', 'fit'].map((method) => [method, ours(['bind', dense.file, '--method', method, ...out], 1).stages]),
    );
  });
}

/** The same work at about 75 thousand and 1.2 million vertices, and on 20 and 200 characters. */
export function benchScale(): Promise<void> {
  return inScratch(async (folder) => {
    const source = await writeSample(folder, 1);
    const out = join(folder, 'out.glb');
    const rows = [];
    for (const detail of [3, 5]) {
      const file = await writeSample(folder, detail);
      const bound = ours(['bind', file, '--overwrite', '-o', out], 1);
      const result = await readCharacter(out);
      const others = [
        ['check', out],
        ['transfer', source, file, '-o', out],
        ['weights', 'cleanup', file, '-o', out],
      ].map((words) => ours(words, 1));
      rows.push([
        result.meshes.reduce((count, mesh) => count + mesh.positions.length / 3, 0),
        ...[bound, ...others].map(({ whole, gibibytes }) => `${whole.toFixed(1)} s, ${gibibytes.toFixed(2)} GiB`),
        unweighted(result).length,
      ]);
    }
    printTable(['vertices', 'bind', 'check', 'transfer', 'cleanup', 'meshes with bare vertices'], rows);
    printTable(
      ['characters checked', 'threads', 'seconds each', 'peak GiB'],
      [
        [20, 1],
        [20, 2],
        [200, 2],
      ].map(([count, threads]) => {
        mkdirSync(join(folder, `${count}`), { recursive: true });
        for (const copy of range(count)) copyFileSync(source, join(folder, `${count}`, `${copy}.glb`));
        const { whole, gibibytes } = ours(['check', join(folder, `${count}`), '--threads', `${threads}`], 1);
        return [count, threads, whole / count, gibibytes];
      }),
    );
  });
}
