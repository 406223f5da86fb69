// A new FBX file for any character.
import { indicesWhere } from '../../core/numbers.ts';
import { IDENTITY, invert, multiply } from '../../core/transform.ts';
import { listed } from '../../core/wording.ts';
import { bakeConstraints } from '../../poses/baking.ts';
import { type Character, childrenOf, lineage, type Mesh, parentsFirst, uniqueNames } from '../../rig/character.ts';
import { attributesOf } from '../../rig/look.ts';
import { fitForFile, Influences, type Weights } from '../../rig/weights.ts';
import type { MaterialContext } from '../gltf/write-materials.ts';
import { arrangeNewScene } from '../new-scene.ts';
import { notesOnUnread } from '../source.ts';
import { requireSkeletonFits, requireTrackFits } from '../validate.ts';
import { entries, FbxBuilder, labelOf, properties, ROOT_ID, record } from './builder.ts';
import { EngineSpace, TO_CENTIMETRES } from './engine-space.ts';
import { INHERIT } from './hierarchy.ts';
import { FbxSource } from './read.ts';
import { toEuler } from './transforms.ts';
import { addClips, withSameTargets } from './write-clips.ts';
import { FbxMaterials } from './write-materials.ts';
import { addGeometry, addShapes, type ControlPoints, findControlPoints, hasLayerFor } from './write-mesh.ts';
import { clusterRecords, skinRecords } from './write-skin.ts';

/** The node that reading an FBX file put above all others for its units and axes, if it still does only that. */
function findUnitNode({ source, nodes, clips }: Character): number | undefined {
  if (!(source instanceof FbxSource)) return undefined;
  const node = source.models.length;
  const isMoved = clips.some(({ tracks }) => tracks.some((track) => track.node === node));
  return nodes[node] === source.original.nodes[node] && !isMoved ? node : undefined;
}

/** The nodes to write, parents first: all but a replaced skeleton, what hangs from it, and groups that held only that. */
function findLiveNodes({ nodes, joints, meshes, retiredNodes = [] }: Character): number[] {
  const parents = nodes.map(({ parent }) => parent);
  const needed = new Set([...joints, ...meshes].flatMap(({ node }) => lineage(parents, node)));
  const [order, children] = [parentsFirst(parents), childrenOf(parents)];
  const dead = new Set(retiredNodes);
  for (const node of order) if (dead.has(parents[node])) dead.add(node);
  for (const node of order.toReversed())
    if (children[node].length > 0 && children[node].every((child) => dead.has(child))) dead.add(node);
  return order.filter((node) => needed.has(node) || !dead.has(node));
}

/** Adds a model for each node, and the bind pose of them all. Returns their IDs by node. */
function addModels(
  file: FbxBuilder,
  { nodes, joints, meshes }: Character,
  live: readonly number[],
  space: EngineSpace,
): Map<number, bigint> {
  const kinds = new Map([
    ...joints.map(({ node }) => [node, 'LimbNode'] as const),
    ...meshes.map(({ node }) => [node, 'Mesh'] as const),
  ]);
  // Engines find a node by its name, so no two may share one, and joints have the first choice.
  const named = [
    ...joints,
    ...meshes,
    ...live.filter((node) => !kinds.has(node)).map((node) => ({ node, name: nodes[node].name })),
  ];
  const names = new Map(
    uniqueNames(
      named.map(({ name }) => name),
      'node',
    ).map((name, index) => [named[index].node, name]),
  );
  const models = new Map<number, bigint>();
  for (const node of live) {
    const [{ parent, translation, rotation, scale }, name, kind] = [
      nodes[node],
      names.get(node) ?? '',
      kinds.get(node) ?? 'Null',
    ];
    const id = file.add('Model', labelOf(name, 'Model'), kind, [
      record('Version', [232]),
      properties(
        ['InheritType', 'enum', INHERIT.whole],
        ['DefaultAttributeIndex', 'int', 0],
        ['Lcl Translation', 'Lcl Translation', ...space.local(node, 'translation', translation)],
        ['Lcl Rotation', 'Lcl Rotation', ...toEuler(space.local(node, 'rotation', rotation))],
        ['Lcl Scaling', 'Lcl Scaling', ...space.local(node, 'scale', scale)],
      ),
      ...entries({ Shading: true, Culling: 'CullingOff' }),
    ]);
    models.set(node, file.connect(id, models.get(parent) ?? ROOT_ID));
    const flags = entries({ TypeFlags: kind === 'Null' ? 'Null' : 'Skeleton' });
    if (kind !== 'Mesh') file.connect(file.add('NodeAttribute', labelOf(name, 'NodeAttribute'), kind, flags), id);
  }
  const poseNodes = [...models].map(([node, Node]) =>
    record('PoseNode', [], entries({ Node, Matrix: Float64Array.from(space.bindOf(node)) })),
  );
  if (joints.length > 0)
    file.add('Pose', labelOf('BindPose', 'Pose'), 'BindPose', [
      ...entries({ Type: 'BindPose', Version: 100, NbPoseNodes: models.size }),
      ...poseNodes,
    ]);
  return models;
}

/** By joint, the weight of each control point that it holds. */
function columnsOf({ weights }: Mesh, { vertexOf }: ControlPoints): Map<number, Map<number, number>> {
  const columns = new Map<number, Map<number, number>>();
  const row = new Influences();
  for (const [point, vertex] of weights ? vertexOf.entries() : []) {
    fitForFile(row.clear().addVertex(weights as Weights, vertex), Infinity);
    for (let i = 0; i < row.count; i++)
      columns.set(row.joints[i], (columns.get(row.joints[i]) ?? new Map()).set(point, row.values[i]));
  }
  return columns;
}

interface SkinnedGeometry {
  readonly mesh: Mesh;
  readonly geometry: bigint;
  readonly columns: Map<number, Map<number, number>>;
}

/** A joint that holds no skin gets an empty cluster in the first mesh of its skeleton, which keeps its bind pose. */
function addSkins(
  file: FbxBuilder,
  character: Character,
  skinned: readonly SkinnedGeometry[],
  models: ReadonlyMap<number, bigint>,
  space: EngineSpace,
): void {
  const { nodes, joints, droppedJoints = [], skinning } = character;
  const parents = joints.map(({ parent }) => parent);
  const roots = joints.map((_, joint) => lineage(parents, joint).at(-1) as number);
  const listed = new Set(skinned.flatMap(({ columns }) => [...columns.keys()]));
  for (const { mesh, geometry, columns } of skinned) {
    const own = new Set([...columns.keys()].map((joint) => roots[joint]));
    const isSpare = (joint: number): boolean =>
      own.has(roots[joint]) && !listed.has(joint) && !joints[joint].placeholder && !droppedJoints.includes(joint);
    const skin = file.connect(
      file.add('Deformer', labelOf(mesh.name, 'Deformer'), 'Skin', skinRecords(skinning)),
      geometry,
    );
    for (const joint of indicesWhere(joints.length, (each) => own.size === 0 || columns.has(each) || isSpare(each))) {
      const { name, node } = joints[joint];
      const bind = space.bindOf(node);
      const records = clusterRecords(
        columns.get(joint) ?? new Map(),
        multiply(invert(bind), space.bindOf(mesh.node)),
        bind,
      );
      // Blender takes the node above a skeleton for its armature, and needs to be told where that stood.
      const armature = nodes[joints[roots[joint]].node].parent;
      const TransformAssociateModel = Float64Array.from(models.has(armature) ? space.bindOf(armature) : IDENTITY);
      records.push(...entries({ TransformAssociateModel }));
      file.connect(
        models.get(node) as bigint,
        file.connect(file.add('Deformer', labelOf(name, 'SubDeformer'), 'Cluster', records), skin),
      );
      listed.add(joint);
    }
  }
}

function notesOnLosses({ meshes, nodes, source }: Character): string[] {
  const custom = new Set(
    meshes.flatMap((mesh) => Object.keys(attributesOf(mesh)).filter((semantic) => !hasLayerFor(semantic))),
  );
  const driven = nodes.filter(({ constraint }) => constraint).map(({ name }) => name);
  const bare = meshes.filter(({ triangles }) => triangles.length === 0).map(({ name }) => name);
  return [
    ...(custom.size > 0
      ? [`FBX has no place for the vertex attributes ${listed([...custom])}, which are left out.`]
      : []),
    ...(bare.length > 0 ? [`Only the vertices of points and lines are kept: ${listed(bare)}.`] : []),
    ...(driven.length > 0
      ? [`Constraints are baked into the clips, and other clips will not move ${listed(driven)}.`]
      : []),
    ...(source instanceof FbxSource
      ? [
          'The FBX file is written anew, so its polygons become triangles, its curves are baked and its custom properties are left out.',
        ]
      : []),
  ];
}

/**
 * A character as a new binary FBX file, in centimetres with Y up.
 * @example const bytes = createFbx(character, { loaded: new Map(), onNote: console.warn });
 */
export function createFbx(given: Character, { loaded, onNote }: MaterialContext): Uint8Array {
  requireSkeletonFits(given);
  const { character } = arrangeNewScene({ ...given, clips: given.clips.map((clip) => bakeConstraints(given, clip)) });
  const unitNode = findUnitNode(character);
  const space = new EngineSpace(character, unitNode);
  const file = new FbxBuilder();
  const models = addModels(
    file,
    character,
    findLiveNodes(character).filter((node) => node !== unitNode),
    space,
  );
  const materials = new FbxMaterials(file, character, loaded);
  const channels = new Map<number, bigint[]>();
  const skinned = character.meshes.flatMap((mesh): SkinnedGeometry[] => {
    const [model, points] = [models.get(mesh.node) as bigint, findControlPoints(mesh)];
    const toLocal = multiply(invert(space.bindOf(mesh.node)), TO_CENTIMETRES);
    const geometry = file.connect(addGeometry(file, mesh, points, toLocal), model);
    for (const material of materials.idsFor(mesh)) file.connect(material, model);
    channels.set(mesh.node, addShapes(file, geometry, mesh, points, toLocal));
    return mesh.weights ? [{ mesh, geometry, columns: columnsOf(mesh, points) }] : [];
  });
  addSkins(file, character, skinned, models, space);
  for (const { name, tracks } of character.clips)
    for (const track of tracks) requireTrackFits(character, name, track, channels.get(track.node)?.length ?? 0);
  const clips = character.clips
    .map((clip) => ({ ...clip, tracks: clip.tracks.filter(({ node }) => models.has(node)) }))
    .filter(({ tracks }) => tracks.length > 0);
  addClips(file, withSameTargets({ ...character, clips }), space, { models, channels });
  for (const note of [...notesOnLosses(character), ...materials.notes, ...notesOnUnread(character)]) onNote(note);
  return file.pack();
}
