import { InputError } from '../../core/errors.ts';
import { axisOf, decompose, invert, isSingular, type Matrix, multiply, nearlyEqual } from '../../core/transform.ts';
import { length } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { groupByKey, neighboursOf } from '../../geometry/topology.ts';
import { type Character, type Mesh, type SceneNode, worldMatrices } from '../../rig/character.ts';
import { type Weights, WeightsBuilder } from '../../rig/weights.ts';
import { ConvertedSource } from '../conversion.ts';
import { damaged, requireTree } from '../limits.ts';
import { type Scene, type SceneMesh, toCharacter } from '../scene.ts';
import { parseAscii } from './ascii.ts';
import { parseBinary } from './binary.ts';
import { type FbxObject, FbxObjects } from './objects.ts';
import { readClips } from './read-clips.ts';
import { readMaterials } from './read-materials.ts';
import { readGeometry } from './read-mesh.ts';
import { numbersIn } from './record.ts';
import { localMatrixOf, worldMatrixOf } from './transforms.ts';

/** How a mesh stood in the file when it was read. */
export interface FbxOrigin {
  readonly mesh: Mesh;
  readonly geometry: FbxObject;
  readonly pointOf: readonly number[];
  /** From the model's space to the world. */
  readonly placement: Matrix;
}

/**
 * The FBX file that a character was read from. `models` are in the order of its nodes.
 * @example if (character.source instanceof FbxSource) writeFbx(character);
 */
export class FbxSource extends ConvertedSource {
  constructor(
    readonly objects: FbxObjects,
    readonly models: readonly FbxObject[],
    readonly origins: readonly FbxOrigin[],
    original: Character,
  ) {
    super(original, 'fbx');
  }
}

/**
 * The skin deformer of a geometry, and its clusters with their bones.
 * @example const { clusters } = skinOf(objects, geometry);
 */
export function skinOf(
  objects: FbxObjects,
  geometry: FbxObject,
): { skin: FbxObject | undefined; clusters: { cluster: FbxObject; bone: FbxObject }[] } {
  const skin = objects.childrenOf(geometry, 'Deformer').find(({ subkind }) => subkind === 'Skin');
  return {
    skin,
    clusters: objects.childrenOf(skin, 'Deformer').flatMap((cluster) =>
      objects
        .childrenOf(cluster, 'Model')
        .slice(0, 1)
        .map((bone) => ({ cluster, bone })),
    ),
  };
}

function readWeights(clusters: readonly FbxObject[], pointOf: readonly number[]): Weights {
  const [points, slots, values]: number[][] = [[], [], []];
  const pointCount = pointOf.reduce((count, point) => Math.max(count, point + 1), 0);
  clusters.forEach(({ record, name }, slot) => {
    const [indices, weights] = [numbersIn(record, 'Indexes'), numbersIn(record, 'Weights')];
    if (indices.length !== weights.length) throw damaged(`the cluster "${name}" has not one weight for each vertex`);
    for (let i = 0; i < indices.length; i++) {
      if (weights[i] === 0 || !(Number.isInteger(indices[i]) && indices[i] >= 0 && indices[i] < pointCount)) continue;
      points.push(indices[i]);
      slots.push(slot);
      values.push(weights[i]);
    }
  });
  const entries = groupByKey(points, pointCount);
  const builder = new WeightsBuilder(pointOf.length);
  for (const point of pointOf) {
    for (const entry of neighboursOf(entries, point)) builder.entry(slots[entry], values[entry]);
    builder.endVertex();
  }
  return builder.finish();
}

/** Each cluster says where the mesh was bound. The first counts that another cluster, or the mesh's model, agrees with. */
function agreedSpace(spaces: readonly Matrix[], model: Matrix, positions: Float64Array): Matrix {
  const sound = spaces.filter((space) => !isSingular(space));
  const extent = boundsOf(positions).size;
  const isSeconded = (space: Matrix): boolean =>
    [...sound, model].some((other) => other !== space && nearlyEqual(space, other, extent * length(axisOf(space, 0))));
  return sound.find(isSeconded) ?? sound[0] ?? model;
}

function readScene(name: string, objects: FbxObjects): Character {
  const models = objects.all.filter(({ kind }) => kind === 'Model');
  const nodeOf = new Map(models.map((model, node) => [model, node]));
  const toWorld = worldMatrixOf(objects);
  // One more node, above all others, holds the file's units and axes.
  const parents = models.map(
    (model) =>
      nodeOf.get(objects.parentsOf(model, 'Model').find(({ property }) => property === '')?.object as FbxObject) ??
      models.length,
  );
  requireTree([...parents, -1]);
  const nodes: SceneNode[] = [
    ...models.map((model, node) => ({
      name: model.name,
      parent: parents[node],
      ...decompose(localMatrixOf(objects, model)()),
    })),
    { name: 'Scene', parent: -1, ...decompose(toWorld) },
  ];
  const world = worldMatrices(nodes);
  const skins: Scene['skins'][number][] = [];
  const read = models
    .flatMap((model, node) =>
      objects
        .childrenOf(model, 'Geometry')
        .filter(({ subkind }) => subkind === 'Mesh')
        .slice(0, 1)
        .map((geometry) => {
          const { mesh, pointOf } = readGeometry(objects, model, geometry);
          const { clusters } = skinOf(objects, geometry);
          if (clusters.length === 0) return { geometry, pointOf, mesh: { ...mesh, node } as SceneMesh };
          const joints = clusters.map(({ bone }) => nodeOf.get(bone) as number);
          const stored = (slot: number, matrix: string): Matrix | undefined =>
            [Array.from(numbersIn(clusters[slot].cluster.record, matrix))].find(({ length }) => length === 16);
          const binds = joints.map((joint, slot) =>
            stored(slot, 'TransformLink') ? multiply(toWorld, stored(slot, 'TransformLink') as Matrix) : world[joint],
          );
          const inverseBinds = binds.map(
            (bind, slot) => stored(slot, 'Transform') ?? multiply(invert(bind), world[node]),
          );
          const spaces = binds.map((bind, slot) => multiply(bind, inverseBinds[slot]));
          const skin =
            skins.push({ joints, inverseBinds, space: agreedSpace(spaces, world[node], mesh.positions) }) - 1;
          return {
            geometry,
            pointOf,
            mesh: {
              ...mesh,
              node,
              skin,
              weights: readWeights(
                clusters.map(({ cluster }) => cluster),
                pointOf,
              ),
            },
          };
        }),
    )
    .filter(({ pointOf }) => pointOf.length > 0);
  const bareJoints = models.flatMap(({ subkind }, node) =>
    ['LimbNode', 'Limb', 'Root'].includes(subkind) ? [node] : [],
  );
  const { character, placements } = toCharacter(name, {
    nodes,
    skins,
    meshes: read.map(({ mesh }) => mesh),
    clips: readClips(objects, models),
    materials: readMaterials(objects),
    withLooks: true,
    bareJoints,
  });
  const origins = read.map(({ geometry, pointOf }, index) => ({
    geometry,
    pointOf,
    mesh: character.meshes[index],
    placement: placements[index],
  }));
  return { ...character, source: new FbxSource(objects, models, origins, character) };
}

/**
 * Reads a binary or ASCII FBX file, into metres with Y up.
 * @example const hero = readFbx('hero.fbx', bytes, true);
 */
export function readFbx(name: string, bytes: Uint8Array, binary: boolean): Character {
  try {
    const objects = new FbxObjects(binary ? parseBinary(bytes) : parseAscii(bytes));
    if (objects.all.length === 0) throw damaged('it has no objects, as if it were cut short');
    return readScene(name, objects);
  } catch (error) {
    throw error instanceof InputError ? error : damaged(`it is not valid FBX (${(error as Error).message})`);
  }
}
