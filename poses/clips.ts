import { wordsOf } from '../anatomy/names.ts';
import type { Rig } from '../anatomy/rig.ts';
import { inputError } from '../core/errors.ts';
import { range } from '../core/numbers.ts';
import { compose, IDENTITY, invert, type Matrix, multiply, slerp } from '../core/transform.ts';
import { pointAt } from '../core/vector.ts';
import { type Character, type Clip, type SceneNode, type Track, worldMatrices } from '../rig/character.ts';
import { constrainedRotation, type PosedNodes } from '../rig/constraints.ts';
import { degreesApart, mostTurned, type Pose } from './pose.ts';

const FRAMES_PER_SECOND = 8;
const MOST_FRAMES = 16;

function unitLength(rotation: number[]): number[] {
  const size = Math.hypot(...rotation);
  return size > 0 ? rotation.map((value) => value / size) : [0, 0, 0, 1];
}

/** The last key at or before a moment, or else the first. */
function keyBefore(times: Float32Array, time: number): number {
  let [low, high] = [0, times.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (times[middle] <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * The value of a track at a time in seconds.
 * @example const rotation = sampleTrack(track, 0.25);
 */
export function sampleTrack({ times, values, interpolation, path }: Track, time: number): number[] {
  const parts = interpolation === 'CUBICSPLINE' ? 3 : 1;
  const width = Math.floor(values.length / (times.length * parts));
  const read = (key: number, part: number = parts >> 1): number[] => [
    ...values.subarray((key * parts + part) * width, (key * parts + part + 1) * width),
  ];
  const key = keyBefore(times, time);
  if (key === times.length - 1 || time <= times[0] || interpolation === 'STEP') return read(key);
  const span = times[key + 1] - times[key];
  const t = (time - times[key]) / span;
  const [from, to] = [read(key), read(key + 1)];
  if (interpolation !== 'CUBICSPLINE')
    return path === 'rotation'
      ? slerp(unitLength(from), unitLength(to), t)
      : from.map((value, i) => value + (to[i] - value) * t);
  const [leaving, arriving] = [read(key, 2), read(key + 1, 0)];
  return from.map(
    (value, i) =>
      value + (to[i] - value) * t * t * (3 - 2 * t) + span * t * (1 - t) * (leaving[i] * (1 - t) - arriving[i] * t),
  );
}

/** The value of a track, which is refused if a player could not use it. */
function validSample(nodes: readonly SceneNode[], clipName: string, track: Track, time: number): number[] {
  const value = sampleTrack(track, time);
  if (
    value.every(Number.isFinite) &&
    (track.path === 'weights' || value.length === (track.path === 'rotation' ? 4 : 3))
  )
    return value;
  throw inputError(
    'invalid-file',
    `The clip "${clipName}" has a key that is not valid, on the node "${nodes[track.node].name}". Export it again.`,
  );
}

/**
 * The nodes as a clip places them at `time` seconds, after the constraints of the nodes in `driven` have run in that order.
 * @example const world = worldMatrices(nodesAt(character.nodes, clip, 0.25, constraintOrder(character.nodes)));
 */
export function nodesAt(
  rest: readonly SceneNode[],
  clip: Pick<Clip, 'name' | 'tracks'> | undefined,
  time: number,
  driven: readonly number[] = [],
): SceneNode[] {
  const nodes = [...rest];
  for (const track of clip?.tracks ?? []) {
    if (track.path === 'weights') continue;
    const value = validSample(rest, clip?.name ?? '', track, time);
    nodes[track.node] = {
      ...nodes[track.node],
      [track.path]: track.path === 'rotation' ? unitLength(value) : pointAt(value, 0),
    };
  }
  const worldOf = (node: number): Matrix =>
    node < 0 ? IDENTITY : multiply(worldOf(nodes[node].parent), compose(nodes[node]));
  const posed: PosedNodes = { worldOf, rotationOf: (node) => nodes[node].rotation };
  for (const node of driven) nodes[node] = { ...nodes[node], rotation: constrainedRotation(rest, node, posed) };
  return nodes;
}

/**
 * The skinning matrices of a clip at `time` seconds. `driven` is as for `nodesAt`.
 * @example const matrices = matricesAt(character, character.clips[0], 0.25);
 */
export function matricesAt(
  { nodes, joints }: Character,
  clip: Clip | undefined,
  time: number,
  driven: readonly number[] = [],
): Matrix[] {
  const world = worldMatrices(nodesAt(nodes, clip, time, driven));
  return joints.map((joint) => multiply(world[joint.node], invert(joint.bind)));
}

const frameName = (clip: Clip | undefined, time: number): string => `clip:${clip?.name}:${time.toFixed(2)}s`;

/**
 * A clip at `time` seconds. With no clip, the pose in which the file's nodes stand.
 * @example poseAt(character, rig, character.clips[0], 0.25);
 */
export function poseAt(character: Character, rig: Rig, clip: Clip | undefined, time: number): Pose {
  const matrices = matricesAt(
    character,
    clip,
    time,
    rig.constraints?.driven.map(({ node }) => node),
  );
  const morphWeights = new Map(
    clip?.tracks
      .filter(({ path }) => path === 'weights')
      .map((track) => [track.node, validSample(character.nodes, clip.name, track, time)]),
  );
  const turns = rig.bones.map(({ index, parent, deforms }) =>
    deforms && rig.bones[parent]?.deforms ? degreesApart(matrices[parent], matrices[index]) : 0,
  );
  return { name: frameName(clip, time), matrices, stressed: mostTurned(turns), morphWeights };
}

/**
 * The frames of a clip that a check plays. Each is posed when it is read, and only the last is kept, so that a library of
 * clips takes little memory. A loop over them should therefore be the outer one.
 * @example for (const { matrices } of framesOf(character, rig, character.clips[0])) skinner.pose(matrices);
 */
export function framesOf(character: Character, rig: Rig, clip: Clip): Pose[] {
  let last: { time: number; pose: Pose } | undefined;
  const at = (time: number): Pose => {
    if (last?.time !== time) last = { time, pose: poseAt(character, rig, clip, time) };
    return last.pose;
  };
  return sampleTimes(clip).map((time) => ({
    name: frameName(clip, time),
    get matrices(): Pose['matrices'] {
      return at(time).matrices;
    },
    get stressed(): Pose['stressed'] {
      return at(time).stressed;
    },
    get morphWeights(): Pose['morphWeights'] {
      return at(time).morphWeights;
    },
  }));
}

/**
 * Up to 16 evenly spread moments of a clip in seconds, its first and last among them.
 * @example sampleTimes(halfSecondClip); // [0, 0.125, 0.25, 0.375, 0.5]
 */
export function sampleTimes({ duration }: Clip): number[] {
  const steps = Math.min(MOST_FRAMES - 1, Math.ceil(duration * FRAMES_PER_SECOND));
  return steps > 0 ? range(steps + 1).map((step) => (duration * step) / steps) : [0];
}

/**
 * The clips of another file with the same bones, as version 1 of the measures played them: local rotations and morph
 * weights, copied by name. Its baselines are compared on these, and everything else uses `retargetClips`.
 * @example planPoses(hero, rig, { borrowedClips: borrowClips(hero, library) });
 */
export function borrowClips(character: Character, lender: Character): Clip[] {
  if (lender.clips.length === 0)
    throw inputError('invalid-file', 'It has no clips to lend. Choose a file with animations.', lender.name);
  const keyOf = (node: SceneNode): string => wordsOf(node.name).join(' ');
  const own = new Map(
    [...character.meshes, ...character.joints].map(({ node }) => [keyOf(character.nodes[node]), node]),
  );
  const clips = lender.clips.map((clip) => ({
    ...clip,
    tracks: clip.tracks.flatMap((track) => {
      const node = own.get(keyOf(lender.nodes[track.node]));
      return node !== undefined && (track.path === 'rotation' || track.path === 'weights') ? [{ ...track, node }] : [];
    }),
  }));
  const moved = (list: readonly Clip[]): number =>
    new Set(list.flatMap((clip) => clip.tracks.filter((track) => track.path === 'rotation').map((track) => track.node)))
      .size;
  if (2 * moved(clips) < Math.min(moved(lender.clips), character.joints.length) || moved(clips) === 0) {
    throw inputError(
      'invalid-file',
      `Its clips move only ${moved(clips)} bones of ${character.name}. Choose a file whose bones have the same names.`,
      lender.name,
    );
  }
  return clips;
}

/**
 * The start of a message about a track.
 * @example describeTrack(nodes, 'run', track); // 'In the clip "run", the scale track of "head"'
 */
export function describeTrack(nodes: Character['nodes'], clip: string, { node, path }: Track): string {
  const name = nodes[node]?.name;
  return `In the clip "${clip}", the ${path} track of ${name ? `"${name}"` : `node ${node}`}`;
}
