// Packs edges, contacts and poses into the records that the fitting kernels read.

import { type Contact, TOUCH_DISTANCE } from '../../anatomy/contacts.ts';
import type { Rig } from '../../anatomy/rig.ts';
import type { Matrix } from '../../core/transform.ts';
import { decompose, multiply, multiplyRotations, scaling, translation } from '../../core/transform.ts';
import { distanceBetween, scale } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { dihedralAngle } from '../../geometry/dihedral.ts';
import { previousCorner } from '../../geometry/topology.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { kernels } from '../../kernels/arena.ts';
import { FIT_CONTACT, FIT_EDGE, JOINT_POSE } from '../../kernels/generated/layout.ts';
import type { Pose } from '../../poses/pose.ts';

/** The stretch ratio at which the tear penalty starts, well before an edge counts as torn. */
const NEARLY_TORN = 2.5;

/** The kernels see a character ten units high round the origin, which keeps fourth powers of short edges in range. */
const UNITS = 10;

/**
 * The matrix that centres a mesh, and scales `size` metres to UNITS.
 * @example const rest = transformPoints(toUnitSpace(surface, rig.size), surface.positions);
 */
export function toUnitSpace(surface: WeldedMesh, size: number): Matrix {
  return multiply(
    scaling([UNITS / size, UNITS / size, UNITS / size]),
    translation(scale(boundsOf(surface.positions).centre, -1)),
  );
}

/** Records in one array, with a second view for their integer fields. */
function recordsOf(count: number, { stride }: { stride: number }): [floats: Float32Array, ints: Int32Array] {
  const floats = new Float32Array(count * stride);
  return [floats, new Int32Array(floats.buffer)];
}

/**
 * `FitEdge` records for the edges that `deforms` accepts, given their ends and opposite corners. `rest` is in unit
 * space.
 * @example const edges = packEdges(surface, rest, () => true);
 */
export function packEdges(
  surface: WeldedMesh,
  rest: Float32Array,
  deforms: (...vertices: number[]) => boolean,
): Float32Array {
  const { triangles, totalArea, triangleAreas } = surface;
  const { edges, edgeCount, edgeCorners, edgeUses } = surface.topology;
  const areas = surface.edgeAreas;
  const [floats, ints] = recordsOf(edgeCount, FIT_EDGE);
  let at = 0;
  for (let edge = 0; edge < edgeCount; edge++) {
    const a = edges[2 * edge],
      b = edges[2 * edge + 1],
      first = edgeCorners[2 * edge],
      second = edgeCorners[2 * edge + 1];
    const c = triangles[previousCorner(first)],
      d = second < 0 ? c : triangles[previousCorner(second)];
    const length = distanceBetween(rest, a, b);
    if (length < 1e-5 * UNITS || !deforms(a, b, c, d)) continue;
    const areaScale = (length / distanceBetween(surface.positions, a, b)) ** 2;
    const smaller =
      edgeUses[edge] === 2
        ? 2 * areaScale * Math.min(triangleAreas[(first / 3) | 0], triangleAreas[(second / 3) | 0])
        : 0;
    const angle = dihedralAngle(rest, a, b, c, d);
    ints[at + FIT_EDGE.a] = a;
    ints[at + FIT_EDGE.b] = b;
    ints[at + FIT_EDGE.c] = smaller > 0.005 * length * length ? c : -1;
    ints[at + FIT_EDGE.d] = d;
    floats[at + FIT_EDGE.inverseLength] = 1 / length;
    floats[at + FIT_EDGE.area] = areas[edge] / totalArea;
    floats[at + FIT_EDGE.restCosine] = Math.cos(angle);
    floats[at + FIT_EDGE.restSine] = Math.sin(angle);
    floats[at + FIT_EDGE.damping] = 0.1 * smaller * smaller;
    floats[at + FIT_EDGE.tearRatio] = Math.max(NEARLY_TORN, 1 + (0.001 * UNITS) / length);
    at += FIT_EDGE.stride;
  }
  return floats.subarray(0, at);
}

function packPairs(
  surface: WeldedMesh,
  contacts: readonly Contact[],
  gapScale: number,
  stiffnessOf: (contact: Contact) => number,
): Float32Array {
  const [floats, ints] = recordsOf(contacts.length, FIT_CONTACT);
  contacts.forEach((contact, index) => {
    const { vertex, triangle, u, v, gap } = contact;
    const at = FIT_CONTACT.stride * index;
    ints[at + FIT_CONTACT.vertex] = vertex;
    ints.set(surface.triangles.subarray(3 * triangle, 3 * triangle + 3), at + FIT_CONTACT.a);
    floats.set([1 - u - v, u, v], at + FIT_CONTACT.atA);
    floats[at + FIT_CONTACT.gap] = gap * gapScale;
    floats[at + FIT_CONTACT.stiffness] = (surface.areas[vertex] / surface.totalArea) * stiffnessOf(contact);
  });
  return floats;
}

/** One lane of a `JointPose`: the 3×4 matrix by rows, then the dual quaternion. */
function jointPoseOf(matrix: Matrix): Float64Array {
  const values = new Float64Array(20);
  for (let i = 0; i < 12; i++) values[i] = matrix[4 * (i & 3) + (i >> 2)];
  const { rotation, translation: shift } = decompose(matrix);
  values.set(rotation, 12);
  values.set(multiplyRotations([shift[0] / 2, shift[1] / 2, shift[2] / 2, 0], rotation), 16);
  return values;
}

/**
 * `FitContact` records for slip. A contact counts for less as its gap widens. `size` is the character's, in metres.
 * @example const records = packContacts(surface, rig.size, contacts);
 */
export function packContacts(surface: WeldedMesh, size: number, contacts: readonly Contact[]): Float32Array {
  return packPairs(surface, contacts, UNITS / size, ({ gap }) => Math.max(1, gap / (TOUCH_DISTANCE * size)) ** -2);
}

/**
 * `FitContact` records for penetration, which starts at half of the gap at rest. It is measured in limb radii, which
 * `depth` gives for each vertex, and so compares with a strain.
 * @example const records = packCovers(surface, rig.size, segmentation.depth, covers);
 */
export function packCovers(
  surface: WeldedMesh,
  size: number,
  depth: Float32Array,
  covers: readonly Contact[],
): Float32Array {
  const radiusAt = (vertex: number): number => UNITS * Math.max(depth[vertex] / size, 0.01);
  return packPairs(surface, covers, UNITS / size / 2, ({ vertex }) => radiusAt(vertex) ** -2);
}

/**
 * `JointPose` records in batches of four poses. `apart` is the mean of 3 − tr(RⱼᵀRₖ) for each pair of joints, which
 * grows with their relative rotation.
 * @example const { groups, apart } = packPoses(rig, poses, space, invert(space));
 */
export function packPoses(
  rig: Rig,
  poses: readonly Pose[],
  space: Matrix,
  inverse: Matrix,
): { groups: Float32Array; apart: Float32Array } {
  const count = rig.bones.length;
  const groups = new Float32Array(JOINT_POSE.stride * count * Math.ceil(poses.length / 4));
  const rotations = new Float64Array(4 * count * poses.length);
  // Joints that a pose does not bend share their parent's matrix.
  const known = new Map<Matrix, Float64Array>();
  poses.forEach(({ matrices }, number) => {
    for (const joint of rig.order) {
      const values = known.get(matrices[joint]) ?? jointPoseOf(multiply(space, matrices[joint], inverse));
      known.set(matrices[joint], values);
      // q and −q are one rotation. Taking the parent's hemisphere makes them blend along the shorter arc.
      const { parent } = rig.bones[joint];
      let alignment = 0;
      for (let i = 0; parent >= 0 && i < 4; i++)
        alignment += values[12 + i] * rotations[4 * (number * count + parent) + i];
      const sign = alignment < 0 ? -1 : 1;
      for (let i = 0; i < 4; i++) rotations[4 * (number * count + joint) + i] = sign * values[12 + i];
      const first = JOINT_POSE.stride * ((number >> 2) * count + joint) + (number & 3);
      for (let i = 0; i < values.length; i++) groups[first + 4 * i] = i < 12 ? values[i] : sign * values[i];
    }
  });
  return { groups, apart: kernels.meanSeparations(rotations, count) };
}
