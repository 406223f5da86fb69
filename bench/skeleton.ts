import { Analysis } from '../anatomy/analysis.ts';
import type { Rig } from '../anatomy/rig.ts';
import { readCharacter } from '../commands/io/character-files.ts';
import { type RiggedCharacter, rig } from '../commands/rig.ts';
import { maxBy, range, sum } from '../core/numbers.ts';
import { distance, dot, normalize, type Vec3 } from '../core/vector.ts';
import { boundsOf } from '../geometry/bounds.ts';
import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import type { Character } from '../rig/character.ts';
import { weldMeshes } from '../rig/surface.ts';
import { corpusFiles, printTable, shortName } from './corpus.ts';
import { ARMS_DOWN, inPose, remeshed } from './posed-shell.ts';
import { boneDistance } from './skeleton-distance.ts';

const JOINTS = ['shoulder', 'elbow', 'wrist', 'hip', 'knee', 'ankle'];

export function withoutSkeleton(character: Character): Character {
  return {
    ...character,
    joints: [],
    meshes: character.meshes.map((mesh) => ({ ...mesh, weights: undefined, parentJoint: undefined })),
  };
}

/** The joints of the limbs, in the order of JOINTS, the left side and then the right. */
function limbJoints({ bones, humanoids: [{ arms, legs }] }: Rig, sides: readonly string[] = ['left', 'right']): Vec3[] {
  return sides.flatMap((side) =>
    [...arms, ...legs]
      .filter((limb) => limb.side === side)
      .flatMap(({ upper, lower, end }) => [upper, lower, end].map((bone) => bones[bone].head)),
  );
}

/** How far each joint of the limbs is from the authored one, as a share of the height. */
export function jointErrors(authored: Character, built: Character, sides?: readonly string[]): number[] {
  const { up } = new Analysis(authored).rig.frame;
  const { low, high } = weldMeshes(authored.meshes).bounds;
  const guessed = limbJoints(new Analysis(built).rig, sides);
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

const mean = (values: readonly number[]): number => sum(values) / values.length;
const planOf = ({ body, confidence = 1 }: RiggedCharacter): string => `${body}, ${Math.round(100 * confidence)}%`;

/** The limb joints of guessed skeletons beside the authored ones. `asShell` first lowers the arms and remeshes. */
async function benchHumanoids(title: string, cast: ReadonlyMap<string, Character>, asShell: boolean): Promise<void> {
  const [rows, all]: [(string | number)[][], number[]] = [[], []];
  for (const [name, character] of cast) {
    const authored = asShell ? inPose(character, ARMS_DOWN) : character;
    const built = await rig(asShell ? remeshed(authored) : withoutSkeleton(authored), { bind: false });
    // An author may call the sides as a viewer sees them. Such a row is marked, since a guess that faces backward is too.
    const [named, swapped] = [undefined, ['right', 'left']].map((sides) =>
      built.body === 'humanoid' ? jointErrors(authored, built, sides).map((error) => 100 * error) : [],
    );
    const errors = sum(swapped) < sum(named) ? swapped : named;
    const worst = maxBy(errors.keys(), (joint) => errors[joint]) ?? NaN;
    const digits = [built, authored].map((each) => new Analysis(each).rig.hands[0]?.digits.length ?? 0);
    rows.push([
      errors === named ? name : `${name} (sides swapped)`,
      planOf(built),
      mean(errors),
      errors[worst] ?? NaN,
      JOINTS[worst % 6] ?? '',
      digits.join(' of '),
    ]);
    all.push(...errors);
  }
  printTable(
    [title, 'plan', 'mean', 'worst', 'at', 'digits'],
    [...rows, ['all', '', mean(all), Math.max(...all), '', '']],
  );
}

/** Guessed skeletons beside the authored ones, on the characters that the rules were worked out on or on the others. */
export async function benchSkeletonsOf(set: 'development' | 'validation'): Promise<void> {
  const pattern =
    set === 'validation' ? 'validation/*' : '{characters,characters/*,creatures,dressed}/*.{glb,gltf,vrm,fbx}';
  const [humanoids, rows]: [Map<string, Character>, (string | number)[][]] = [new Map(), []];
  for (const file of corpusFiles(pattern)) {
    const authored = await readCharacter(file);
    const { plan } = new Analysis(authored).rig;
    if (plan === 'humanoid') humanoids.set(shortName(file), authored);
    else if (plan !== 'hand') {
      const built = await rig(withoutSkeleton(authored), { bind: false });
      rows.push([shortName(file), plan, planOf(built), 100 * boneDistance(authored, built)]);
    }
  }
  printTable([`${set} creatures`, 'authored', 'plan', 'distance, % of size'], rows);
  await benchHumanoids(`${set}, % of height`, humanoids, false);
  if (set === 'validation') await benchHumanoids('arms down in one shell, % of height', humanoids, true);
}

/** Guessed skeletons beside the authored ones. */
export async function benchSkeleton(): Promise<void> {
  await benchSkeletonsOf('development');
  await benchSkeletonsOf('validation');
}
