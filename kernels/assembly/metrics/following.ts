// Core skin against the joints that it has to follow. metrics/following.ts explains the terms.
import { countingSort, labelPairs } from '../geometry/groups';
import { distanceToSegment } from '../geometry/points';
import { medianOf, roomToSort, SortSpace, sortDescending } from '../geometry/sorting';
import { Bytes, Doubles, Ints, uninitialised, zeros } from '../runtime/list';
import {
  areas,
  boneEnds,
  depth,
  entryJoints,
  entryStart,
  entryValues,
  judged,
  mainOf,
  offsetFromJoint,
  owner,
  positions,
  shellOf,
  weightOfSet,
} from './rest-mesh';

/** Skin this many limb radii from a joint is outside its blend: the core skin of a bone. */
const CORE_FROM = 1.0;
/** A bone that is less than this many times as far from a vertex as its own has an equal claim to it. */
const TIE = 1.25;
/** The nearest joints are enough: skin that ignores a farther one ignores these too. */
const NEAREST_JOINTS = 3;
/** Round a bone the outward directions cancel. Their mean is longer than this on a pouch, a cape or one leg's part of a skirt. */
const ONE_SIDED = 0.5;
/** A blend has a tail: this much weight, divided by the distance from the joint in limb radii, may stay behind. */
const BLEND_TAIL = 0.4;
/** Skin between two branches, such as a web or a skirt, may give this much to the other branch. */
const BETWEEN_BRANCHES = 0.4;
/** This much of a sleeve's farther half has to lag. Less may be a collar or a hem that merely lies near the bone. */
const LAGGING_PART = 0.35;
/** A crossing with less weight is not listed. */
const FAINT = 0.01;

/** The weight of one vertex that is on the wrong side of a joint. */
@unmanaged
class Crossing {
  weight!: f64;
  /** What the tail of a blend and the other branches do not explain of it. */
  beyondTail!: f64;
  /** From the joint along the skeleton, in radii of the limb at that joint. */
  offset!: f64;
  vertex!: i32;
  /** The bone with most of that weight. */
  holder!: i32;
}

/** The figures of a `Sleeve`. Its crossings with weight end at `end`, and start where those of the one before end. */
@unmanaged
export class SleeveFigures {
  joint!: f64;
  area!: f64;
  missing!: f64;
  beyondTail!: f64;
  offset!: f64;
  depth!: f64;
  medianWeight!: f64;
  end!: f64;
}

/** A `SleeveFigures` for each sleeve, and the crossings with weight of all. */
@unmanaged
export class SleeveArrays {
  figures!: Doubles;
  vertices!: Ints;
  weights!: Doubles;
  holders!: Ints;
  offsets!: Doubles;
}

let crossings: Doubles = changetype<Doubles>(0);
let sleeveCount: i32 = 0;
let listed: i32 = 0;

function setCrossing(at: i32, vertex: i32, weight: f64, sideways: f64, offset: f64, holder: i32): void {
  const crossing = crossings.record<Crossing>(at);
  crossing.vertex = vertex;
  crossing.weight = weight;
  crossing.beyondTail = weight - min(sideways, BETWEEN_BRANCHES) - BLEND_TAIL / offset;
  crossing.offset = offset;
  crossing.holder = holder;
}

function crossingAt(at: i32): Crossing {
  return crossings.record<Crossing>(at);
}

function roomForSleeves(sleeves: i32, count: i32): SleeveArrays {
  sleeveCount = listed = 0;
  return {
    figures: uninitialised<f64>(sleeves * <i32>(offsetof<SleeveFigures>() >> 3)),
    vertices: uninitialised<i32>(count),
    weights: uninitialised<f64>(count),
    holders: uninitialised<i32>(count),
    offsets: uninitialised<f64>(count),
  };
}

function finishSleeves(sleeves: SleeveArrays): SleeveArrays {
  sleeves.figures.truncate(sleeveCount * <i32>(offsetof<SleeveFigures>() >> 3));
  sleeves.vertices.truncate(listed);
  sleeves.weights.truncate(listed);
  sleeves.holders.truncate(listed);
  sleeves.offsets.truncate(listed);
  return sleeves;
}

/** Sorts the items, and returns how many of the first it takes to cover an area. */
function sortAndCover(space: SortSpace, count: i32, area: f64): i32 {
  sortDescending(space, count);
  let needed = 0;
  for (let left = area; needed < count && (left > 0 || needed == 0); needed++)
    left -= areas[crossingAt(space.items[needed]).vertex];
  return needed;
}

/** Measures the first `count` items of `space`, which are crossings, as one sleeve. */
function addSleeve(sleeves: SleeveArrays, joint: i32, space: SortSpace, count: i32): void {
  let area = 0.0;
  for (let i = 0; i < count; i++) {
    const crossing = crossingAt(space.items[i]);
    area += areas[crossing.vertex];
    space.keys[i] = crossing.offset;
    space.spareKeys[i] = crossing.weight;
    if (!(crossing.weight > FAINT)) continue;
    sleeves.vertices[listed] = crossing.vertex;
    sleeves.weights[listed] = crossing.weight;
    sleeves.holders[listed] = crossing.holder;
    sleeves.offsets[listed++] = crossing.offset;
  }
  const figures = sleeves.figures.record<SleeveFigures>(sleeveCount++);
  figures.joint = joint;
  figures.area = area;
  figures.end = listed;
  figures.medianWeight = medianOf(space.spareKeys, 0, count);
  // In the farther half any blend has ended.
  const far = sortAndCover(space, count, area / 2);
  figures.offset = crossingAt(space.items[far >> 1]).offset;
  for (let i = 0; i < far; i++) {
    space.keys[i] = crossingAt(space.items[i]).beyondTail;
    space.spareKeys[i] = depth[crossingAt(space.items[i]).vertex];
  }
  figures.depth = medianOf(space.spareKeys, 0, far);
  const worst = sortAndCover(space, far, (LAGGING_PART * area) / 2);
  const typical = crossingAt(space.items[worst - 1]);
  figures.missing = typical.weight;
  figures.beyondTail = typical.beyondTail;
}

/** Whether the first `count` items of `space` lie all round their bones. `axes` has a unit direction for each bone. */
function goesRound(space: SortSpace, count: i32, axes: Doubles): bool {
  let area = 0.0;
  let outX = 0.0;
  let outY = 0.0;
  let outZ = 0.0;
  for (let i = 0; i < count; i++) {
    const v = crossingAt(space.items[i]).vertex;
    const bone = <i32>owner[v];
    let x = positions[3 * v] - boneEnds[6 * bone];
    let y = positions[3 * v + 1] - boneEnds[6 * bone + 1];
    let z = positions[3 * v + 2] - boneEnds[6 * bone + 2];
    const along = x * axes[3 * bone] + y * axes[3 * bone + 1] + z * axes[3 * bone + 2];
    x -= along * axes[3 * bone];
    y -= along * axes[3 * bone + 1];
    z -= along * axes[3 * bone + 2];
    const size = sqrt(x * x + y * y + z * z);
    const factor = size > 1e-30 ? areas[v] / size : 0;
    outX += factor * x;
    outY += factor * y;
    outZ += factor * z;
    area += areas[v];
  }
  return sqrt(outX * outX + outY * outY + outZ * outZ) < ONE_SIDED * area;
}

/** How many joints the chains of two bones share. */
function commonLength(chainStart: Ints, chains: Ints, a: i32, b: i32): i32 {
  const most = min(chainStart[a + 1] - chainStart[a], chainStart[b + 1] - chainStart[b]);
  let common = 0;
  while (common < most && chains[chainStart[a] + common] == chains[chainStart[b] + common]) common++;
  return common;
}

/**
 * The sleeves of the joints that must be followed, by joint. The CSR has the chain of each bone. `radii` are those of the
 * joints, and skin deeper than its bone's `reach` is left out.
 * @example const { figures } = restMesh.kernels.findSleeves(chainStart, chains, follows, radii, reach, axes);
 */
export function findSleeves(
  chainStart: Ints,
  chains: Ints,
  follows: Bytes,
  radii: Doubles,
  reach: Doubles,
  axes: Doubles,
): SleeveArrays {
  const boneCount = mainOf.length;
  const room = NEAREST_JOINTS * areas.length;
  crossings = uninitialised<f64>(room * <i32>(offsetof<Crossing>() >> 3));
  const bonePairs = uninitialised<i32>(room);
  const shells = uninitialised<i32>(room);
  const common = uninitialised<i32>(boneCount);
  let count = 0;
  for (let v = 0; v < areas.length; v++) {
    const own = <i32>owner[v];
    const first = entryStart[v];
    const end = entryStart[v + 1];
    if (!judged[v] || areas[v] == 0 || first == end || depth[v] > reach[own]) continue;
    let total = 0.0;
    for (let i = first; i < end; i++) {
      total += entryValues[i];
      common[i - first] = commonLength(chainStart, chains, own, entryJoints[i]);
    }
    const length = chainStart[own + 1] - chainStart[own];
    for (let step = max(1, length - NEAREST_JOINTS); step < length; step++) {
      const joint = chains[chainStart[own] + step];
      if (!follows[joint]) continue;
      const offset = offsetFromJoint(v, joint) / radii[joint];
      if (offset <= CORE_FROM) continue;
      let crossed = 0.0;
      let sideways = 0.0;
      let strongest = -1;
      for (let i = first; i < end; i++) {
        if (common[i - first] > step) continue;
        const other = <i32>entryJoints[i];
        if (strongest < 0 || entryValues[i] > entryValues[strongest]) strongest = i;
        crossed += entryValues[i] / total;
        if (common[i - first] < chainStart[other + 1] - chainStart[other]) sideways += entryValues[i] / total;
      }
      const holder = strongest < 0 ? joint : <i32>entryJoints[strongest];
      // Where the bone that holds it is hardly farther than its own, the segmentation may as well be wrong as the weight.
      const isTied = holder != joint && distanceToSegment(positions, v, boneEnds, holder) < TIE * depth[v];
      setCrossing(count, v, isTied ? 0 : crossed, sideways, offset, holder);
      bonePairs[count] = (mainOf[own] << 16) | joint;
      shells[count++] = shellOf[v];
    }
  }
  const labels = uninitialised<i32>(count);
  const leaders = labelPairs(bonePairs.truncate(count), shells, labels);
  const starts = zeros<i32>(leaders.length + 1);
  const members = countingSort(labels, starts);
  let largest = 0;
  for (let label = 0; label < leaders.length; label++) {
    leaders[label] = bonePairs[leaders[label]] & 0xffff;
    largest = max(largest, starts[label + 1] - starts[label]);
  }
  const byJoint = countingSort(leaders, zeros<i32>(boneCount + 1));
  const space = roomToSort(largest);
  const sleeves = roomForSleeves(leaders.length, count);
  for (let i = 0; i < byJoint.length; i++) {
    const label = byJoint[i];
    const size = starts[label + 1] - starts[label];
    space.items.copyFrom(0, members, starts[label], size);
    if (goesRound(space, size, axes)) addSleeve(sleeves, leaders[label], space, size);
  }
  return finishSleeves(sleeves);
}

/**
 * The core skin among some vertices before a joint as one sleeve, with its weight on the bones `beyond` it. There is none
 * if no vertex is core skin.
 * @example const { figures } = restMesh.kernels.findLeadingSleeve(forearmSkin, hair, inHand, hand, 0.03);
 */
export function findLeadingSleeve(
  vertices: Ints,
  isLeftOut: Bytes,
  beyond: Bytes,
  joint: i32,
  radius: f64,
): SleeveArrays {
  crossings = uninitialised<f64>(vertices.length * <i32>(offsetof<Crossing>() >> 3));
  const space = roomToSort(vertices.length);
  let count = 0;
  for (let i = 0; i < vertices.length; i++) {
    const v = vertices[i];
    const offset = offsetFromJoint(v, joint) / radius;
    if (!judged[v] || isLeftOut[v] || !(offset > CORE_FROM)) continue;
    setCrossing(count, v, weightOfSet(v, beyond), 0, offset, joint);
    space.items[count] = count;
    count++;
  }
  const sleeves = roomForSleeves(1, count);
  if (count > 0) addSleeve(sleeves, joint, space, count);
  return finishSleeves(sleeves);
}
