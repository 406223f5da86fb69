import { InputError } from '../../core/errors.ts';
import { groupBy, indicesWhere, sum } from '../../core/numbers.ts';
import { determinant, type Matrix } from '../../core/transform.ts';
import { counted, listed } from '../../core/wording.ts';
import { type Character, type Mesh, worldMatrices } from '../../rig/character.ts';
import { ConvertedSource } from '../conversion.ts';
import type { ReadResource } from '../gltf/container.ts';
import { damaged, requireWithin } from '../limits.ts';
import { type SceneMesh, type SceneSkin, toCharacter } from '../scene.ts';
import { notesOnHidden, type SourceDetails, unreadHidden } from '../source.ts';
import { withReversedWinding } from '../winding.ts';
import { parseAscii } from './ascii.ts';
import { parseBinary } from './binary.ts';
import { FbxHierarchy } from './hierarchy.ts';
import { type FbxObject, FbxObjects } from './objects.ts';
import { readClips } from './read-clips.ts';
import { readMaterials } from './read-materials.ts';
import { readGeometry } from './read-mesh.ts';
import { readShapes, type ShapeChannel, shapeChannelsOf } from './read-shapes.ts';
import { dualQuaternionBlend, readBindings, readWeights, skinOf } from './read-skin.ts';
import { numbersIn } from './record.ts';
import { geometricMatrixOf } from './transforms.ts';

/** How a mesh stood in the file when it was read. */
export interface FbxOrigin {
  readonly mesh: Mesh;
  readonly geometry: FbxObject;
  readonly pointOf: readonly number[];
  /** From the model's space to the world. */
  readonly placement: Matrix;
}

/**
 * The FBX file that a character was read from. `models` are its first nodes, and the next holds the units and axes.
 * @example const isBinary = character.source instanceof FbxSource && character.source.objects.file.footer;
 */
export class FbxSource extends ConvertedSource {
  constructor(
    readonly objects: FbxObjects,
    readonly models: readonly FbxObject[],
    readonly origins: readonly FbxOrigin[],
    details: SourceDetails,
  ) {
    super('fbx', details);
  }
}

/** A model that has a mesh. */
interface Holder {
  readonly node: number;
  readonly geometry: FbxObject;
}

interface ReadMesh extends Holder {
  readonly mesh: SceneMesh;
  readonly pointOf: number[];
  readonly channels: ShapeChannel[];
  readonly bindings: SceneSkin | undefined;
  readonly dualBlend: number;
}

function readMesh(hierarchy: FbxHierarchy, world: Matrix[], { node, geometry }: Holder, asFirst: boolean): ReadMesh {
  const { objects, models } = hierarchy;
  const { mesh: shape, pointOf } = readGeometry(objects, models[node], geometry);
  const geometric = geometricMatrixOf(objects, models[node]);
  const channels = asFirst ? [] : shapeChannelsOf(objects, geometry);
  const skin = skinOf(objects, geometry);
  requireWithin('joints', skin.clusters.length);
  const bindings = skin.clusters.length > 0 ? readBindings(skin, hierarchy, world, { ...shape, node }) : undefined;
  const mesh: SceneMesh = {
    ...shape,
    node,
    ...(channels.length > 0 && { morphs: readShapes(channels, pointOf, geometric) }),
    ...(bindings && { weights: readWeights(skin, pointOf, !asFirst) }),
  };
  const isMirrored = determinant(bindings?.space ?? world[node]) * determinant(geometric) < 0;
  return {
    node,
    geometry,
    pointOf,
    channels,
    bindings,
    dualBlend: asFirst ? 0 : dualQuaternionBlend(skin, new Set(pointOf).size),
    mesh: isMirrored && !asFirst ? withReversedWinding(mesh) : mesh,
  };
}

const UNREAD_KINDS: Readonly<Record<string, string>> = {
  'Model Camera': 'camera',
  'Model Light': 'light',
  'Model NurbsSurface': 'NURBS surface',
  'Model NurbsCurve': 'curve',
  'Model Line': 'curve',
  'Deformer VertexCacheDeformer': 'vertex cache',
  Constraint: 'constraint',
};

function listUnread(objects: FbxObjects, hidden: readonly string[]): string[] {
  const kinds = groupBy(objects.all, ({ kind, subkind }) => UNREAD_KINDS[`${kind} ${subkind}`] ?? UNREAD_KINDS[kind]);
  const isMoving = (layer: FbxObject): boolean => objects.childrenOf(layer, 'AnimationCurveNode').length > 0;
  const layered = objects.all.filter(
    (stack) => stack.kind === 'AnimationStack' && objects.childrenOf(stack, 'AnimationLayer').slice(1).some(isMoving),
  );
  return [
    ...unreadHidden(hidden),
    ...[...kinds].flatMap(([noun, own]) => (typeof noun === 'string' ? counted(own.length, noun) : [])),
    ...(layered.length > 0
      ? [`the animation layers above the first (in ${listed(layered.map(({ name }) => name))})`]
      : []),
  ];
}

/** A character has one kind of skinning: that of most of its skinned vertices. */
function chooseSkinning(read: readonly ReadMesh[]): Pick<Character, 'skinning' | 'notes'> {
  const skinned = read.filter(({ bindings }) => bindings);
  const lean = sum(skinned.map(({ dualBlend, pointOf }) => (dualBlend - 0.5) * pointOf.length));
  const isMixed = skinned.some(({ dualBlend }) => Math.abs(dualBlend - Number(lean > 0)) > 0.01);
  const note = `The file mixes linear and dual-quaternion skinning. All of it is read as ${lean > 0 ? 'dual-quaternion' : 'linear'}.`;
  return { ...(lean > 0 && { skinning: 'dual-quaternion' }), notes: isMixed ? [note] : [] };
}

/** `asFirst` reads by the rules of the first release, for a baseline that it wrote. */
function readScene(name: string, objects: FbxObjects, readResource: ReadResource, asFirst: boolean): Character {
  const hierarchy = new FbxHierarchy(objects, asFirst);
  const { models, nodes } = hierarchy;
  const world = worldMatrices(nodes);
  const holders = models.flatMap((model, node): Holder[] => {
    const geometry = objects.childrenOf(model, 'Geometry').find(({ subkind }) => subkind === 'Mesh');
    return geometry ? [{ node, geometry }] : [];
  });
  const visible = holders.filter(({ node }) => hierarchy.isVisible(node));
  // A file that shows nothing is taken whole.
  const shown = new Set(asFirst || visible.length === 0 ? holders : visible);
  const hidden = holders.filter((holder) => !shown.has(holder)).map(({ node }) => models[node].name);
  // Instances can make a small file hold any number of vertices.
  const instances = [...groupBy(shown, ({ geometry }) => geometry)].filter(([, own]) => own.length > 1);
  const repeated = (array: string): number =>
    sum(instances.map(([{ record }, own]) => (own.length * numbersIn(record, array).length) / 3));
  requireWithin('vertices', Math.floor(repeated('Vertices')));
  requireWithin('triangles', Math.floor(repeated('PolygonVertexIndex')));
  const read = [...shown]
    .map((holder) => readMesh(hierarchy, world, holder, asFirst))
    .filter(({ pointOf }) => pointOf.length > 0);
  const skins = read.flatMap(({ bindings }) => bindings ?? []);
  const { character, placements } = toCharacter(name, {
    nodes,
    skins,
    meshes: read.map(({ mesh, bindings }) => ({ ...mesh, skin: bindings && skins.indexOf(bindings) })),
    clips: readClips({ hierarchy, shapes: new Map(read.map(({ node, channels }) => [node, channels])), asFirst }),
    materials: readMaterials(objects, name, readResource, asFirst),
    withLooks: true,
    bareJoints: indicesWhere(models.length, (model) => hierarchy.isBone(model)),
  });
  const { notes, ...skinning } = chooseSkinning(read);
  const original = { ...character, ...skinning, notes: [...notesOnHidden(hidden), ...notes] };
  const origins = read.map(({ geometry, pointOf }, index) => ({
    geometry,
    pointOf,
    mesh: character.meshes[index],
    placement: placements[index],
  }));
  const source = new FbxSource(objects, models, origins, {
    original,
    unread: listUnread(objects, hidden),
    readAsFirst: asFirst ? undefined : (): Character => readScene(name, objects, readResource, true),
  });
  return { ...original, source };
}

/**
 * Reads a binary or ASCII FBX file, into metres with Y up.
 * @example const hero = readFbx('hero.fbx', bytes, true, readResource);
 */
export function readFbx(name: string, bytes: Uint8Array, binary: boolean, readResource: ReadResource): Character {
  try {
    const objects = new FbxObjects(binary ? parseBinary(bytes) : parseAscii(bytes));
    if (objects.all.length === 0) throw damaged('it has no objects, as if it were cut short');
    return readScene(name, objects, readResource, false);
  } catch (error) {
    throw error instanceof InputError ? error : damaged(`it is not valid FBX (${(error as Error).message})`);
  }
}
