import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Bone } from '../anatomy/rig.ts';
import { indicesWhere } from '../core/numbers.ts';
import { scale, subtract, type Vec3 } from '../core/vector.ts';
import type { Bounds } from '../geometry/bounds.ts';
import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import { buildWeights, influenceCount, type Weights } from '../rig/weights.ts';

const BLENDER = process.env.SKINPROOF_BLENDER ?? 'blender';

export interface BlenderResult {
  /** The time of the operator alone. */
  readonly seconds: number;
  /** Normalised, with all influences; empty where Blender left a vertex bare. */
  readonly weights: Weights;
  readonly bare: number;
}

export function blenderVersion(): string | undefined {
  return spawnSync(BLENDER, ['--version'], { encoding: 'utf8' }).stdout?.match(/Blender \S+/)?.[0];
}

export function runBlender(script: string, ...values: string[]): void {
  execFileSync(
    BLENDER,
    [
      '--background',
      '--factory-startup',
      '--python-exit-code',
      '1',
      '--python',
      join('bench', script),
      '--',
      ...values,
    ],
    { stdio: 'pipe', maxBuffer: 2 ** 28 },
  );
}

/**
 * Blender's automatic weights at their best: on the welded mesh with its normals outward, with the same bones, and
 * scaled up to `size` units, because its tolerances are absolute.
 */
export function blenderWeights(
  patch: WeldedMesh,
  bones: readonly Bone[],
  bounds: Bounds,
  size: number = 20,
): BlenderResult {
  const folder = mkdtempSync(join(tmpdir(), 'skinproof-blender-'));
  const factor = size / bounds.size;
  const place = (point: Vec3): Vec3 => scale(subtract(point, bounds.centre), factor);
  const job = {
    mesh: join(folder, 'mesh'),
    result: join(folder, 'result.json'),
    bones: bones.map(({ head, tail }) => [place(head), place(tail)]),
  };
  try {
    writeFileSync(
      `${job.mesh}.points`,
      patch.positions.map((value, i) => (value - bounds.centre[i % 3]) * factor),
    );
    writeFileSync(`${job.mesh}.triangles`, patch.triangles);
    writeFileSync(join(folder, 'jobs.json'), JSON.stringify([job]));
    runBlender('automatic_weights.py', join(folder, 'jobs.json'));
    const result: { seconds: number; weights: [number, number][][] } = JSON.parse(readFileSync(job.result, 'utf8'));
    const weights = buildWeights(patch.vertexCount, (row, v) => {
      for (const [bone, value] of result.weights[v]) row.add(bones[bone].index, value);
      row.map((value) => value).normalize();
    });
    return {
      seconds: result.seconds,
      weights,
      bare: indicesWhere(patch.vertexCount, (v) => influenceCount(weights, v) === 0).length,
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
