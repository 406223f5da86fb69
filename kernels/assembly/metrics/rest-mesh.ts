// The mesh at rest with its weights, as the kernels that judge weights read it.
import { squaredDistance } from '../geometry/points';
import { Bytes, Doubles, Floats, Ints, Joints, Kept, uninitialised, zeros } from '../runtime/list';

export let positions: Doubles = changetype<Doubles>(0);
export let areas: Doubles = changetype<Doubles>(0);
export let shellOf: Ints = changetype<Ints>(0);
export let offsets: Ints = changetype<Ints>(0);
export let neighbours: Ints = changetype<Ints>(0);
export let owner: Joints = changetype<Joints>(0);
export let depth: Floats = changetype<Floats>(0);
export let judged: Bytes = changetype<Bytes>(0);
export let entryStart: Ints = changetype<Ints>(0);
export let entryJoints: Joints = changetype<Joints>(0);
export let entryValues: Floats = changetype<Floats>(0);
/** The head and the tail of each bone, and the limb bone that it counts as. */
export let boneEnds: Doubles = changetype<Doubles>(0);
export let mainOf: Ints = changetype<Ints>(0);

/**
 * Chooses the mesh, its segmentation, its weights and its bones.
 * @example arena.kernels.useRestMesh(points, areas, shellOf, offsets, neighbours, owner, depth, judged, ...weights, ends, mainOf);
 */
export function useRestMesh(
  points: Kept<Doubles>,
  vertexAreas: Kept<Doubles>,
  shells: Kept<Ints>,
  neighbourStart: Kept<Ints>,
  neighbourList: Kept<Ints>,
  owners: Kept<Joints>,
  depths: Kept<Floats>,
  isJudged: Kept<Bytes>,
  weightOffsets: Kept<Ints>,
  weightJoints: Kept<Joints>,
  weightValues: Kept<Floats>,
  ends: Kept<Doubles>,
  mains: Kept<Ints>,
): void {
  positions = points;
  areas = vertexAreas;
  shellOf = shells;
  offsets = neighbourStart;
  neighbours = neighbourList;
  owner = owners;
  depth = depths;
  judged = isJudged;
  entryStart = weightOffsets;
  entryJoints = weightJoints;
  entryValues = weightValues;
  boneEnds = ends;
  mainOf = mains;
}

/** The total weight of a set of joints on a vertex. */
export function weightOfSet(v: i32, members: Bytes): f64 {
  let total = 0.0;
  for (let i = entryStart[v], end = entryStart[v + 1]; i < end; i++)
    total += select<f32>(entryValues[i], 0, members[entryJoints[i]]);
  return total;
}

/** How far along the skeleton a vertex lies from a joint, in metres: its distance, less its depth below its own bone. */
export function offsetFromJoint(v: i32, joint: i32): f64 {
  const squared = squaredDistance(positions, v, boneEnds, 2 * joint) - <f64>depth[v] * depth[v];
  return squared > 0 ? sqrt(squared) : 0;
}

/**
 * For each joint, its weight times the area, over all vertices.
 * @example const held = restMesh.kernels.heldAreas();
 */
export function heldAreas(): Doubles {
  const held = zeros<f64>(mainOf.length);
  for (let v = 0; v < areas.length; v++)
    for (let i = entryStart[v]; i < entryStart[v + 1]; i++) held[entryJoints[i]] += areas[v] * entryValues[i];
  return held;
}

/** The vertices that a limb holds, with its weight on each; and by shell, the area that it holds and whether it owns any. */
@unmanaged
export class HoldArrays {
  vertices!: Ints;
  weights!: Doubles;
  heldOfShell!: Doubles;
  ownsOfShell!: Bytes;
}

/**
 * The judged vertices on which the `members` have more than `least` weight.
 * @example const { vertices, weights } = restMesh.kernels.findHeld(inArm, 0.1, shellCount);
 */
export function findHeld(members: Bytes, least: f64, shellCount: i32): HoldArrays {
  const vertices = uninitialised<i32>(areas.length);
  const weights = uninitialised<f64>(areas.length);
  const heldOfShell = zeros<f64>(shellCount);
  const ownsOfShell = zeros<u8>(shellCount);
  let count = 0;
  for (let v = 0; v < areas.length; v++) {
    const weight = weightOfSet(v, members);
    if (members[owner[v]]) ownsOfShell[shellOf[v]] = 1;
    if (weight == 0) continue;
    heldOfShell[shellOf[v]] += areas[v] * weight;
    if (!(weight > least) || !judged[v]) continue;
    vertices[count] = v;
    weights[count++] = weight;
  }
  return { vertices: vertices.truncate(count), weights: weights.truncate(count), heldOfShell, ownsOfShell };
}

/**
 * The judged vertices that differ from their judged mirror image by more than a fraction of their weight.
 * @example const uneven = restMesh.kernels.findAsymmetric(mirrorMap, twinOf, 0.25);
 */
export function findAsymmetric(images: Ints, twinOf: Ints, tolerance: f64): Ints {
  const found = uninitialised<i32>(images.length);
  const difference = zeros<f64>(twinOf.length);
  let count = 0;
  for (let v = 0; v < images.length; v++) {
    const image = images[v];
    if (image < 0 || !judged[v] || !judged[image]) continue;
    for (let i = entryStart[v]; i < entryStart[v + 1]; i++) difference[entryJoints[i]] += entryValues[i];
    for (let i = entryStart[image]; i < entryStart[image + 1]; i++)
      difference[twinOf[entryJoints[i]]] -= entryValues[i];
    let total = 0.0;
    for (let i = entryStart[v]; i < entryStart[v + 1]; i++) total += takeMagnitude(difference, entryJoints[i]);
    for (let i = entryStart[image]; i < entryStart[image + 1]; i++)
      total += takeMagnitude(difference, twinOf[entryJoints[i]]);
    if (total / 2 > tolerance) found[count++] = v;
  }
  return found.truncate(count);
}

function takeMagnitude(values: Doubles, at: i32): f64 {
  const magnitude = abs(values[at]);
  values[at] = 0;
  return magnitude;
}

/**
 * The area of the judged skin round each joint; or the volume, as a tube has it: half the area times the depth.
 * @example const volumes = restMesh.kernels.sumByJoint(segmentation.joint, true);
 */
export function sumByJoint(jointOf: Joints, asVolume: bool): Doubles {
  const sums = zeros<f64>(mainOf.length);
  for (let v = 0; v < areas.length; v++)
    if (judged[v]) sums[jointOf[v]] += asVolume ? (areas[v] * depth[v]) / 2 : areas[v];
  return sums;
}
