// Turns poses, and what constraints do in a clip, into keyframes that any player can run.

import { inputError } from '../core/errors.ts';
import { compose, IDENTITY, invert, type Matrix, multiply, type Trs } from '../core/transform.ts';
import { type Character, type Clip, lineage, type SceneNode, type Track } from '../rig/character.ts';
import { asTransformOf, constraintOrder } from '../rig/constraints.ts';
import { describeTrack, nodesAt } from './clips.ts';

/** Keys are added between sparser ones, as a rotation that is derived from others does not interpolate as they do. */
const LEAST_RATE = 20;
/** Keys that lie closer than this many to a second are thinned out. */
const MOST_RATE = 240;
/** Over half an hour of motion capture with a hundred bones. */
const MOST_KEYS = 6_000_000;

/** A value that moves less stands still: as a fraction of the longest bone, in a quaternion's parts, and of the scale. */
const STILL = { translation: 1e-4, rotation: 1e-5, scale: 1e-3 };

/**
 * Refuses a clip that cannot be sampled, because the time of a key is NaN or infinite.
 * @example requireFiniteTimes(character, clip);
 */
export function requireFiniteTimes({ nodes }: Character, { name, tracks }: Clip): void {
  const broken = tracks.find(({ times }) => !times.every(Number.isFinite));
  if (broken)
    throw inputError(
      'invalid-file',
      `${describeTrack(nodes, name, broken)} has a key whose time is not a finite number. Export the clip again.`,
    );
}

/**
 * The moments at which to sample some tracks, in seconds: their keys, with more between those that are far apart. It
 * refuses a clip that would have too many keys over `nodeCount` nodes.
 * @example const times = frameTimes(clip.tracks, clip.duration, joints.length);
 */
export function frameTimes(tracks: readonly Track[], duration: number, nodeCount: number): Float32Array {
  const keys = new Set([0, Math.fround(duration)]);
  for (const times of new Set(tracks.map((track) => track.times)))
    for (const time of times) if (time > 0 && time < duration) keys.add(time);
  if (!(Math.max(Math.min(keys.size, duration * MOST_RATE), duration * LEAST_RATE) * nodeCount <= MOST_KEYS))
    throw inputError(
      'invalid-file',
      `A clip of ${Math.round(duration)} s is too long to be baked. Cut it into shorter ones.`,
    );
  const sorted = Float32Array.from(keys).sort();
  const times = [0];
  for (const time of sorted.subarray(1)) {
    const last = times[times.length - 1];
    if (time - last < 1 / MOST_RATE && time < sorted[sorted.length - 1]) continue;
    const steps = Math.ceil((time - last) * LEAST_RATE - 1e-3) || 1;
    for (let step = 1; step <= steps; step++) times.push(last + ((time - last) * step) / steps);
  }
  return Float32Array.from(new Set(times.map(Math.fround)));
}

/** Flips quaternions so that each lies on the side of the one before, which every player then blends the short way. */
function unflipped(rotations: readonly (readonly number[])[], rest: readonly number[]): (readonly number[])[] {
  let last = rest;
  return rotations.map((rotation) => {
    last =
      rotation.reduce((total, value, i) => total + value * last[i], 0) < 0 ? rotation.map((value) => -value) : rotation;
    return last;
  });
}

/** A track, with two keys only if it stands still. Nothing if it stays at `rest` and is not `wanted`. */
function trackOf(
  node: number,
  path: keyof Trs,
  times: Float32Array,
  given: readonly Trs[],
  rest: Trs,
  tolerance: number,
  wanted: boolean,
): Track[] {
  const values = given.map((trs) => trs[path]);
  const keys = path === 'rotation' ? unflipped(values, rest.rotation) : values;
  const staysAt = (value: readonly number[]): boolean =>
    keys.every((key) => key.every((part, i) => Math.abs(part - value[i]) <= tolerance));
  if (!wanted && staysAt(rest[path])) return [];
  const isStill = times.length > 2 && staysAt(keys[0]);
  return [
    {
      node,
      path,
      interpolation: 'LINEAR',
      times: isStill ? Float32Array.of(times[0], times[times.length - 1]) : times,
      values: Float32Array.from((isStill ? [keys[0], keys[0]] : keys).flat()),
    },
  ];
}

/**
 * The transform of each joint's node in a pose, from the skinning matrices. Other nodes stay as they are.
 * @example const [hips] = jointTransforms(character, pose.matrices);
 */
export function jointTransforms({ nodes, joints }: Character, matrices: readonly Matrix[]): Trs[] {
  const world = new Map(joints.map(({ node, bind }, joint) => [node, multiply(matrices[joint], bind)]));
  const worldOf = (node: number): Matrix =>
    node < 0 ? IDENTITY : (world.get(node) ?? multiply(worldOf(nodes[node].parent), compose(nodes[node])));
  return joints.map(({ node }) =>
    asTransformOf(nodes[node], multiply(invert(worldOf(nodes[node].parent)), worldOf(node))),
  );
}

/**
 * Tracks that play some frames, each given as skinning matrices. What stays at rest gets no track, but for the rotation of
 * the joints that `isAnimated` accepts.
 * @example const tracks = tracksOfFrames(character, times, frames, () => false);
 */
export function tracksOfFrames(
  character: Character,
  times: Float32Array,
  frames: readonly (readonly Matrix[])[],
  isAnimated: (joint: number) => boolean,
): Track[] {
  const { nodes, joints } = character;
  const transforms = frames.map((matrices) => jointTransforms(character, matrices));
  const longest = Math.max(...joints.map(({ node }) => Math.hypot(...nodes[node].translation)));
  return joints.flatMap(({ node }, joint) => {
    const [keys, rest] = [transforms.map((frame) => frame[joint]), nodes[node]];
    return [
      ...trackOf(node, 'translation', times, keys, rest, STILL.translation * longest, false),
      ...trackOf(node, 'rotation', times, keys, rest, STILL.rotation, isAnimated(joint)),
      ...trackOf(node, 'scale', times, keys, rest, STILL.scale * Math.hypot(...rest.scale), false),
    ];
  });
}

/** The nodes that decide what a node's constraint does, itself among them. */
function nodesBehind(nodes: readonly SceneNode[], node: number): Set<number> {
  const parents = nodes.map(({ parent }) => parent);
  const involved = new Set([node]);
  for (const each of involved) {
    const { constraint } = nodes[each];
    if (constraint?.kind === 'aim') {
      const [own, other] = [lineage(parents, each), lineage(parents, constraint.source)];
      for (const above of [...own, ...other]) if (own.includes(above) !== other.includes(above)) involved.add(above);
    } else if (constraint) involved.add(constraint.source);
  }
  return involved;
}

/**
 * A clip in which constrained nodes have the rotations that their constraints give them, for players that run none.
 * `only` chooses the nodes.
 * @example const clips = character.clips.map((clip) => bakeConstraints(character, clip));
 */
export function bakeConstraints({ nodes }: Character, clip: Clip, only: (node: number) => boolean = () => true): Clip {
  const order = constraintOrder(nodes);
  const driven = order.filter(only);
  if (driven.length === 0) return clip;
  const baked = driven.flatMap((node): Track[] => {
    const involved = nodesBehind(nodes, node);
    const tracks = clip.tracks.filter(
      (track) =>
        involved.has(track.node) &&
        track.path !== 'weights' &&
        !(track.path === 'rotation' && nodes[track.node].constraint),
    );
    const isStepped = tracks.length > 0 && tracks.every(({ interpolation }) => interpolation === 'STEP');
    const times = frameTimes(tracks, clip.duration, driven.length);
    const needed = order.filter((other) => involved.has(other));
    const keys = [...times].map((time) => nodesAt(nodes, { name: clip.name, tracks }, time, needed)[node]);
    return trackOf(node, 'rotation', times, keys, nodes[node], STILL.rotation, tracks.length > 0).map((track) =>
      isStepped ? { ...track, interpolation: 'STEP' } : track,
    );
  });
  const kept = clip.tracks.filter(({ node, path }) => path !== 'rotation' || !driven.includes(node));
  return { name: clip.name, duration: clip.duration, tracks: [...kept, ...baked] };
}
