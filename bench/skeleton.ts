import { Analysis } from '../anatomy/analysis.ts';
import type { Rig } from '../anatomy/rig.ts';
import { readCharacter } from '../commands/io/character-files.ts';
import { maxBy, range, sum } from '../core/numbers.ts';
import { distance, dot, normalize, type Vec3 } from '../core/vector.ts';
import { boundsOf } from '../geometry/bounds.ts';
import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import type { Character } from '../rig/character.ts';
import { weldMeshes } from '../rig/surface.ts';
import { guessMarkers } from '../solver/autorig/guess.ts';
import { buildSkeleton } from '../solver/autorig/skeleton.ts';
import { corpusFiles, printTable, shortName } from './corpus.ts';

const JOINTS = ['shoulder', 'elbow', 'wrist', 'hip', 'knee', 'ankle'];

export function withoutSkeleton(character: Character): Character {
  return {
    ...character,
    joints: [],
    meshes: character.meshes.map((mesh) => ({ ...mesh, weights: undefined, parentJoint: undefined })),
  };
}

/** The joints of the limbs, in the order of JOINTS, the left side and then the right. */
function limbJoints({ bones, humanoids: [{ arms, legs }] }: Rig): Vec3[] {
  return ['left', 'right'].flatMap((side) =>
    [...arms, ...legs]
      .filter((limb) => limb.side === side)
      .flatMap(({ upper, lower, end }) => [upper, lower, end].map((bone) => bones[bone].head)),
  );
}

/** How far each joint of the limbs is from the authored one, as a share of the height. */
export function jointErrors(authored: Character, built: Character): number[] {
  const { up } = new Analysis(authored).rig.frame;
  const { low, high } = weldMeshes(authored.meshes).bounds;
  const guessed = limbJoints(new Analysis(built).rig);
  return limbJoints(new Analysis(authored).rig).map(
    (joint, i) => distance(joint, guessed[i]) / Math.abs(dot(high, up) - dot(low, up)),
  );
}

/** Whether most rays from a point leave more surfaces than they enter, which holds where shells overlap too. */
function isInside(surface: WeldedMesh, point: Vec3): boolean {
  const step = 1e-5 * boundsOf(surface.positions).size;
  const depthAlong = (toward: Vec3): number => {
    let depth = 0;
    for (
      let hit = surface.bvh.cast(point, toward);
      hit;
      hit = surface.bvh.cast(point, toward, { near: hit.distance + step })
    )
      depth += hit.front ? -1 : 1;
    return depth;
  };
  return (
    range(9).filter((ray) => depthAlong(normalize([Math.cos(2.4 * ray), (ray - 4) / 3.3, Math.sin(2.4 * ray)])) > 0)
      .length > 4
  );
}

/** The names of the finger bones whose joints lie outside the mesh. */
export function fingersOutside(built: Character): string[] {
  const { bones, hands } = new Analysis(built).rig;
  const fingers = hands.flatMap(({ digits }) => digits.flatMap((digit) => digit.bones.map((bone) => bones[bone])));
  return fingers.filter(({ head }) => !isInside(weldMeshes(built.meshes), head)).map(({ name }) => name);
}

/** Guessed skeletons beside the authored ones. */
export async function benchSkeleton(): Promise<void> {
  const rows = [];
  for (const file of corpusFiles()) {
    const authored = await readCharacter(file);
    const [bare, rig] = [withoutSkeleton(authored), new Analysis(authored).rig];
    if (rig.humanoids.length === 0) continue;
    const built = buildSkeleton(bare, guessMarkers(bare).markers);
    const errors = jointErrors(authored, built).map((error) => 100 * error);
    const worst = maxBy(errors.keys(), (joint) => errors[joint]) as number;
    const digits = [new Analysis(built).rig, rig].map(({ hands }) => hands[0]?.digits.length ?? 0);
    rows.push([
      shortName(file),
      sum(errors) / errors.length,
      errors[worst],
      JOINTS[worst % 6],
      ...digits,
      fingersOutside(built).length,
    ]);
  }
  printTable(['% of height', 'mean', 'worst', 'at', 'digits', 'authored digits', 'finger joints outside'], rows);
}
