// A new FBX file for any character.

import { invert, multiply } from '../../core/transform.ts';
import { listed } from '../../core/wording.ts';
import { bakeConstraints } from '../../poses/baking.ts';
import { type Character, childrenOf, lineage, parentsFirst, uniqueNames } from '../../rig/character.ts';
import { attributesOf } from '../../rig/look.ts';
import type { MaterialContext } from '../images.ts';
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
import { addGeometry, findControlPoints, hasLayerFor } from './write-mesh.ts';
import { addShapes } from './write-shapes.ts';
import { addSkins, columnsOf, type SkinnedGeometry } from './write-skins.ts';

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
