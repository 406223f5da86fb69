// Refuses an edited or hand-built character whose parts do not fit together, before a writer makes a broken file of it.
// `requireCharacter` has checked what every operation needs; here is what only a file does.

import { type InputError, inputError } from '../core/errors.ts';
import { describeTrack } from '../poses/clips.ts';
import type { VertexAttribute } from '../rig/attributes.ts';
import { type Character, lineage, type Mesh, type Track, vertexCountOf } from '../rig/character.ts';
import { attributesOf } from '../rig/look.ts';
import { requireTree } from './limits.ts';

const ATTRIBUTE_SIZES: readonly [RegExp, readonly number[]][] = [
  [/^NORMAL$/, [3]],
  [/^TANGENT$/, [4]],
  [/^TEXCOORD_(0|[1-9]\d*)$/, [2]],
  [/^COLOR_(0|[1-9]\d*)$/, [3, 4]],
  [/^_|:/, [1, 2, 3, 4, 9, 16]],
];

/**
 * The error for a mesh whose parts do not fit together.
 * @example throw invalidMesh(mesh, 'has no vertices. Remove it from the list.');
 */
export function invalidMesh({ name }: Mesh, fault: string): InputError {
  return inputError('invalid-character', `The mesh "${name}" ${fault}`);
}

function requireValues(
  mesh: Mesh,
  what: string,
  values: ArrayLike<number>,
  size: number,
  byCorner: boolean = false,
): void {
  const [count, unit] = byCorner ? [mesh.triangles.length, 'triangle corners'] : [vertexCountOf(mesh), 'vertices'];
  if (values.length !== size * count)
    throw invalidMesh(
      mesh,
      `has ${count} ${unit}, but its ${what} is for ${values.length / size}. Resample it, or leave it out.`,
    );
  for (let i = 0; i < values.length; i++)
    if (!Number.isFinite(values[i]))
      throw invalidMesh(mesh, `has a value that is not finite in its ${what}, at element ${Math.floor(i / size)}.`);
}

/** A UV or colour set that is missing before one that the mesh has. */
function missingSet(mesh: Mesh): string | undefined {
  const semantics = Object.keys(attributesOf(mesh));
  return semantics
    .map((semantic) => semantic.replace(/^(TEXCOORD|COLOR)_([1-9]\d*)$/, (_, kind, set) => `${kind}_${set - 1}`))
    .find((previous) => !semantics.includes(previous));
}

function requireAttribute(mesh: Mesh, semantic: string, { size, domain, read }: VertexAttribute): void {
  const sizes = ATTRIBUTE_SIZES.find(([pattern]) => pattern.test(semantic))?.[1];
  if (!sizes) throw invalidMesh(mesh, `has the attribute "${semantic}". Start a custom name with an underscore.`);
  if (!sizes.includes(size))
    throw invalidMesh(mesh, `has ${size} components in ${semantic}, which needs ${sizes.join(' or ')}.`);
  requireValues(mesh, `attribute ${semantic}`, read(), size, domain === 'corner');
}

/**
 * Requires that the materials, attributes and morph targets of a mesh fit its vertices. It decodes all of them.
 * A gap in the numbers of its UV or colour sets is allowed only where the `original` in its file has one.
 * @example requireGeometryFits({ ...mesh, positions: edited });
 */
export function requireGeometryFits(mesh: Mesh, original?: Mesh): void {
  const { triangles, triangleMaterials, materials } = mesh;
  if (
    3 * triangleMaterials.length !== triangles.length ||
    triangleMaterials.some((slot) => slot >= (materials.length || 1))
  )
    throw invalidMesh(
      mesh,
      `needs an index into its materials in triangleMaterials for each of its ${triangles.length / 3} triangles.`,
    );
  for (const [semantic, attribute] of Object.entries(attributesOf(mesh))) requireAttribute(mesh, semantic, attribute);
  const gap = missingSet(mesh);
  if (gap && !(original && missingSet(original)))
    throw invalidMesh(mesh, `has no ${gap}, but a later set. Number the sets from 0.`);
  mesh.morphs?.forEach((target, index) => {
    const label = `morph target ${target.targetName ? `"${target.targetName}"` : index}`;
    requireValues(mesh, label, target(), 3);
    for (const [semantic, { size, read }] of Object.entries(target.attributes ?? {}))
      requireValues(mesh, `${semantic} of ${label}`, read(), size);
  });
}

/**
 * Requires that the nodes are within the limits of reading, and that the joints stand on nodes in the same hierarchy.
 * @example requireSkeletonFits({ ...character, nodes, joints });
 */
export function requireSkeletonFits({ nodes, joints }: Character): void {
  const parents = nodes.map(({ parent }) => parent);
  try {
    requireTree(parents);
  } catch {
    throw inputError('invalid-character', 'The nodes are too many or too deeply nested to be read again.');
  }
  for (const { name, node, parent } of joints) {
    if (parent >= 0 && !lineage(parents, node).includes(joints[parent]?.node))
      throw inputError(
        'invalid-character',
        `The node of the joint "${name}" is not below that of its parent. Change both.`,
      );
  }
}

/**
 * Requires that a track has rising times and a value for each. `morphCount` is that of the mesh on its node.
 * @example requireTrackFits(character, clip.name, track, mesh.morphs?.length ?? 0);
 */
export function requireTrackFits({ nodes }: Character, clip: string, track: Track, morphCount: number): void {
  const { node, path, times, values, interpolation } = track;
  const invalid = (fault: string): InputError =>
    inputError('invalid-character', `${describeTrack(nodes, clip, track)} ${fault}`);
  if (!nodes[node]) throw invalid('has no such node.');
  if (times.length === 0 || !times.every((time, key) => time < Infinity && (key ? time > times[key - 1] : time >= 0)))
    throw invalid('needs times that rise from 0 or later.');
  const size = { translation: 3, rotation: 4, scale: 3, weights: morphCount }[path];
  const needed = size * times.length * (interpolation === 'CUBICSPLINE' ? 3 : 1);
  const remedy = path === 'weights' ? ` Its mesh has ${morphCount} morph targets: change the track with them.` : '';
  if (values.length !== needed || needed === 0)
    throw invalid(`has ${values.length} values, and needs ${needed}.${remedy}`);
  if (!values.every(Number.isFinite)) throw invalid('has a value that is not finite.');
}
