// Decides on which node each mesh stands in a file that is written anew, whatever its format.
import { decompose, determinant, IDENTITY, isSingular, type Matrix } from '../core/transform.ts';
import { type Character, lineage, type Mesh, type SceneNode, type Track, worldMatrices } from '../rig/character.ts';
import { BindFrames } from './bind-frames.ts';
import { GltfSource } from './gltf/read.ts';
import { requireGeometryFits } from './validate.ts';
import { withReversedWinding } from './winding.ts';

/** A character with each mesh on a node of its own. */
export interface NewScene {
  readonly character: Character;
  /** For each mesh, from the space of its node to the bind-pose world. */
  readonly placements: readonly Matrix[];
}

/** A mesh from glTF has its triangles as they are stored, and a viewer reverses those under a mirrored node. */
function facingOutward({ meshes, source }: Character): readonly Mesh[] {
  if (!(source instanceof GltfSource)) return meshes;
  const world = worldMatrices(source.original.nodes);
  const mirrored = new Set(source.original.meshes.flatMap(({ node }) => (determinant(world[node]) < 0 ? node : [])));
  return meshes.map((mesh) => (mirrored.has(mesh.node) ? withReversedWinding(mesh) : mesh));
}

/**
 * An unskinned mesh that a clip moves by nodes that are no joints stays on its node. Any other gets a node without a
 * transform, under its parent joint or at the top. Triangles run counterclockwise in the world.
 * @example const { character, placements } = arrangeNewScene(hero);
 */
export function arrangeNewScene(given: Character): NewScene {
  for (const mesh of given.meshes) requireGeometryFits(mesh);
  const { joints, retiredNodes = [] } = given;
  const nodes: SceneNode[] = [...given.nodes];
  const parents = nodes.map(({ parent }) => parent);
  const frames = new BindFrames(given);
  const animated = new Set(
    given.clips.flatMap(({ tracks }) => tracks.flatMap(({ node, path }) => (path === 'weights' ? [] : node))),
  );
  const isMovedByNodes = ({ node, weights, parentJoint }: Mesh): boolean => {
    if (weights || !given.nodes[node]) return false;
    const [carrier, line] = [joints[parentJoint ?? -1], lineage(parents, node)];
    return (
      frames.carrierOf(node) === carrier &&
      !line.some((each) => retiredNodes.includes(each)) &&
      line.slice(0, carrier ? line.indexOf(carrier.node) : undefined).some((each) => animated.has(each)) &&
      !isSingular(frames.matrixOf(node))
    );
  };
  const busy = new Set([...parents, ...joints.map(({ node }) => node)]);
  const [taken, reset] = [new Set<number>(), new Set<number>()];
  const placements: Matrix[] = [];
  const meshes = facingOutward(given).map((mesh): Mesh => {
    if (!taken.has(mesh.node) && isMovedByNodes(mesh)) {
      taken.add(mesh.node);
      placements.push(frames.matrixOf(mesh.node));
      return mesh;
    }
    const isFree = !busy.has(mesh.node) && !taken.has(mesh.node) && mesh.node >= 0 && mesh.node <= nodes.length;
    const [node, carrier] = [isFree ? mesh.node : nodes.length, joints[mesh.parentJoint ?? -1]];
    nodes[node] = { name: mesh.name, parent: carrier?.node ?? -1, ...decompose(IDENTITY) };
    taken.add(node);
    reset.add(node);
    placements.push(carrier?.bind ?? IDENTITY);
    return { ...mesh, node };
  });
  const follow = (track: Track): Track[] => {
    if (track.path !== 'weights') return reset.has(track.node) ? [] : [track];
    const morphed = meshes.filter(({ morphs }, index) => morphs?.length && given.meshes[index].node === track.node);
    return morphed.map(({ node }) => ({ ...track, node }));
  };
  const clips = given.clips
    .map((clip) => ({ ...clip, tracks: clip.tracks.flatMap(follow) }))
    .filter(({ tracks }) => tracks.length > 0);
  return { character: { ...given, nodes, meshes, clips }, placements };
}
