// A `Character` can be built by hand, and a malformed one would send the kernels out of bounds.

import type { InputError } from '../core/errors.ts';
import { inputError } from '../core/errors.ts';
import { kernels } from '../kernels/arena.ts';
import type { Character, Mesh } from './character.ts';
import { parentsFirst } from './character.ts';
import type { Weights } from './weights.ts';
import { MISSING_JOINT } from './weights.ts';

function whyNotHierarchy(items: readonly { parent: number }[], kind: string): string | undefined {
  const stray = items.findIndex(
    (item) => !Number.isInteger(item?.parent) || item.parent < -1 || item.parent >= items.length,
  );
  if (stray >= 0) return `${kind}[${stray}].parent is neither -1 nor an index of ${kind}`;
  return parentsFirst(items.map(({ parent }) => parent)).length < items.length
    ? `the parents of its ${kind} form a cycle`
    : undefined;
}

function whyNotWeights(
  { offsets, joints, values }: Weights,
  vertexCount: number,
  jointCount: number,
): string | undefined {
  if (!(offsets instanceof Uint32Array && joints instanceof Uint16Array && values instanceof Float32Array))
    return 'weights must have offsets (Uint32Array), joints (Uint16Array) and values (Float32Array)';
  if (offsets.length !== vertexCount + 1)
    return `weights.offsets has ${offsets.length} entries, where ${vertexCount} vertices need ${vertexCount + 1}`;
  for (let v = 0; v < vertexCount; v++) if (offsets[v] > offsets[v + 1]) return `weights.offsets falls at vertex ${v}`;
  if (offsets[vertexCount] > Math.min(joints.length, values.length))
    return 'weights.offsets reaches past its joints or values';
  for (let i = 0; i < offsets[vertexCount]; i++)
    if (joints[i] >= jointCount && joints[i] !== MISSING_JOINT)
      return `weights name joint ${joints[i]}, and there are ${jointCount}`;
  return undefined;
}

function whyNotMesh(mesh: Mesh, jointCount: number): string | undefined {
  const { name, positions, triangles, materials, triangleMaterials, weights, parentJoint } = mesh ?? {};
  if (typeof name !== 'string') return 'name must be a string';
  if (
    !(positions instanceof Float64Array || (positions as unknown) instanceof Float32Array) ||
    positions.length % 3 !== 0
  )
    return 'positions must be a Float64Array with three numbers for each vertex';
  const notFinite = kernels.findOutside(positions, -Number.MAX_VALUE, Number.MAX_VALUE);
  if (notFinite >= 0) return `positions has ${positions[notFinite]} at vertex ${Math.floor(notFinite / 3)}`;
  if (!(triangles instanceof Uint32Array) || triangles.length % 3 !== 0)
    return 'triangles must be a Uint32Array with three vertices for each triangle';
  const count = positions.length / 3;
  const corner = kernels.findOutside(triangles, 0, count - 1);
  if (corner >= 0) return `triangles name vertex ${triangles[corner]}, and there are ${count}`;
  if (!Array.isArray(materials) || !(triangleMaterials instanceof Uint16Array))
    return 'materials must be a list of names, with triangleMaterials as a Uint16Array';
  if (parentJoint !== undefined && !(parentJoint >= 0 && parentJoint < jointCount))
    return 'parentJoint is not an index of joints';
  return weights && whyNotWeights(weights, count, jointCount);
}

function whyNotCharacter(character: Character): string | undefined {
  const missing = (['meshes', 'joints', 'nodes', 'clips'] as const).find((key) => !Array.isArray(character[key]));
  if (missing) return `it has no list of ${missing}`;
  const { name, meshes, joints, nodes } = character;
  if (typeof name !== 'string') return 'it has no name';
  const broken = joints.findIndex(
    (joint) =>
      typeof joint?.name !== 'string' ||
      joint.bind?.length !== 16 ||
      !joint.bind.every(Number.isFinite) ||
      !nodes[joint.node],
  );
  if (broken >= 0)
    return `joints[${broken}] needs a name, a bind matrix of 16 finite numbers and the index of its node`;
  const ofMeshes = meshes.flatMap((mesh, index) => {
    const why = whyNotMesh(mesh, joints.length);
    const named = typeof mesh?.name === 'string' ? `in "${mesh.name}", ` : '';
    return why ? `${named}meshes[${index}].${why}` : [];
  });
  return whyNotHierarchy(joints, 'joints') ?? whyNotHierarchy(nodes, 'nodes') ?? ofMeshes[0];
}

/**
 * Returns the value if it is a well-formed character, and otherwise throws. Weights that are merely invalid, such as
 * sums that are not one, pass: the check reports those.
 * @example requireCharacter(source, 'The source');
 */
export function requireCharacter(value: unknown, what: string = 'The character'): Character {
  const refuse = (why: string): InputError => inputError('invalid-character', `${what} ${why}`);
  if (typeof value === 'string') throw refuse(`is the path "${value}". Read it first: await readCharacter(path).`);
  if (value instanceof Promise) throw refuse('is a promise. Await it first.');
  if (typeof value !== 'object' || value === null)
    throw refuse(`is ${String(value)}. Give what readCharacter returns.`);
  const why = whyNotCharacter(value as Character);
  if (why) throw refuse(`is malformed: ${why}.`);
  return value as Character;
}
