import { wordsOf } from '../anatomy/names.ts';
import type { Rig } from '../anatomy/rig.ts';
import { inputError } from '../core/errors.ts';
import { range } from '../core/numbers.ts';
import { decompose, degreesOf, invert, multiply, slerp } from '../core/transform.ts';
import { pointAt } from '../core/vector.ts';
import { type Character, type Clip, type SceneNode, type Track, worldMatrices } from '../rig/character.ts';
import { mostTurned, type Pose } from './pose.ts';

const FRAMES_PER_SECOND = 8;
const MOST_FRAMES = 16;

function unitLength(rotation: number[]): number[] {
  const size = Math.hypot(...rotation);
  return size > 0 ? rotation.map((value) => value / size) : [0, 0, 0, 1];
}

/** The value of a track at a time in seconds. */
export function sampleTrack({ times, values, interpolation, path }: Track, time: number): number[] {
  const parts = interpolation === 'CUBICSPLINE' ? 3 : 1;
  const width = Math.floor(values.length / (times.length * parts));
  const read = (key: number, part: number = parts >> 1): number[] => [
    ...values.subarray((key * parts + part) * width, (key * parts + part + 1) * width),
  ];
  const key = Math.max(
    0,
    times.findLastIndex((start) => start <= time),
  );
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

/**
 * A clip at `time` seconds. With no clip, the pose in which the file's nodes stand.
 * @example poseAt(character, rig, character.clips[0], 0.25);
 */
export function poseAt(character: Character, rig: Rig, clip: Clip | undefined, time: number): Pose {
  const nodes: SceneNode[] = [...character.nodes];
  const morphWeights = new Map<number, number[]>();
  for (const track of clip?.tracks ?? []) {
    const value = sampleTrack(track, time);
    if (
      !value.every(Number.isFinite) ||
      (track.path !== 'weights' && value.length !== (track.path === 'rotation' ? 4 : 3))
    ) {
      throw inputError(
        'invalid-file',
        `The clip "${clip?.name}" has a key that is not valid, on the node "${nodes[track.node].name}". Export it again.`,
      );
    }
    if (track.path === 'weights') morphWeights.set(track.node, value);
    else
      nodes[track.node] = {
        ...nodes[track.node],
        [track.path]: track.path === 'rotation' ? unitLength(value) : pointAt(value, 0),
      };
  }
  const world = worldMatrices(nodes);
  const matrices = character.joints.map((joint) => multiply(world[joint.node], invert(joint.bind)));
  const turns = rig.bones.map(({ index, parent, deforms }) =>
    deforms && rig.bones[parent]?.deforms
      ? degreesOf(decompose(multiply(invert(matrices[parent]), matrices[index])).rotation)
      : 0,
  );
  return { name: `clip:${clip?.name}:${time.toFixed(2)}s`, matrices, stressed: mostTurned(turns), morphWeights };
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
 * The clips of another file with the same bones, for this character. Only rotations and morph weights carry over, so
 * that it keeps its own proportions. /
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
