// Biovision Hierarchy: a skeleton as nested offsets, then one line of channel values for each frame.

import { sum } from '../core/numbers.ts';
import { multiplyRotations, NO_ROTATION, type Rotation, rotationAbout } from '../core/transform.ts';
import { add, length, ORIGIN, pointAt, type Vec3, XYZ } from '../core/vector.ts';
import type { Character, SceneNode, Track } from '../rig/character.ts';
import { stemOf } from './file-names.ts';
import { damaged, requireTree, requireWithin } from './limits.ts';
import { toCharacter } from './scene.ts';

/** One column of the motion: the position along an axis, or the rotation about it in degrees. */
interface Channel {
  readonly column: number;
  readonly axis: number;
  readonly turns: boolean;
}

interface BvhJoint {
  readonly name: string;
  readonly parent: number;
  offset: Vec3;
  readonly channels: Channel[];
}

/** The words of a text, read one at a time, so that a long file is never split as a whole. */
class Words {
  readonly #word = /[{}]|[^\s{}]+/g;

  constructor(private readonly text: string) {}

  get left(): number {
    return this.text.length - this.#word.lastIndex;
  }

  next(): string {
    const word = this.#word.exec(this.text)?.[0];
    if (word === undefined) throw damaged('it is cut short');
    return word;
  }

  number(): number {
    const word = this.next();
    if (!(Math.abs(Number(word)) < 1e12)) throw damaged(`it has "${word.slice(0, 40)}" where a number should be`);
    return Number(word);
  }

  /** The number after a label such as "Frame Time:", whose colon may stand apart or touch the number. */
  labelled(label: RegExp, name: string): number {
    label.lastIndex = this.#word.lastIndex;
    if (!label.test(this.text)) throw damaged(`its motion has no "${name}"`);
    this.#word.lastIndex = label.lastIndex;
    return this.number();
  }

  /** The words up to the next opening brace: a name may have spaces. */
  name(): string {
    const words: string[] = [];
    for (let word = this.next(); word !== '{'; word = this.next())
      if (words.push(word) > 16) throw damaged('a joint has no opening brace');
    return words.join(' ');
  }
}

function readHierarchy(words: Words): { joints: BvhJoint[]; columns: number } {
  const joints: BvhJoint[] = [];
  let [open, columns] = [-1, 0];
  words.next();
  for (;;) {
    const word = words.next().toUpperCase();
    if (word === 'MOTION' && open < 0 && joints.length > 0) return { joints, columns };
    if (word === 'ROOT' ? open < 0 : (word === 'JOINT' || word === 'END') && open >= 0) {
      const name = words.name();
      open =
        joints.push({
          name: word === 'END' ? `${joints[open].name}_end` : name,
          parent: open,
          offset: ORIGIN,
          channels: [],
        }) - 1;
      requireWithin('joints', joints.length);
    } else if (word === '}' && open >= 0) open = joints[open].parent;
    else if (word === 'OFFSET' && open >= 0) joints[open].offset = [words.number(), words.number(), words.number()];
    else if (word === 'CHANNELS' && open >= 0) {
      for (let count = words.number(); count > 0; count--) {
        const [, axis, kind] = /^([XYZ])(POSITION|ROTATION|SCALE)$/.exec(words.next().toUpperCase()) ?? [];
        if (!axis || joints[open].channels.length >= 9)
          throw damaged(`the joint "${joints[open].name}" has a channel that is not valid`);
        if (kind !== 'SCALE')
          joints[open].channels.push({ column: columns, axis: 'XYZ'.indexOf(axis), turns: kind === 'ROTATION' });
        columns++;
      }
    } else throw damaged(`its hierarchy has "${word.slice(0, 40)}" out of place`);
  }
}

function positionIn(row: Float32Array, { channels }: BvhJoint, missing: Vec3): Vec3 {
  const position = [...missing];
  for (const { column, axis, turns } of channels) if (!turns) position[axis] = row[column];
  return pointAt(position, 0);
}

/** `rowAt` gives the channel values of a frame. With `addsOffset`, positions count from the joint's offset. */
function tracksOf(
  joint: BvhJoint,
  node: number,
  times: Float32Array,
  rowAt: (frame: number) => Float32Array,
  addsOffset: boolean,
): Track[] {
  const turns = joint.channels.filter((channel) => channel.turns);
  const track = (path: Track['path'], width: number, keyIn: (row: Float32Array) => readonly number[]): Track => {
    const values = new Float32Array(width * times.length);
    for (let frame = 0; frame < times.length; frame++) values.set(keyIn(rowAt(frame)), width * frame);
    return { node, path, interpolation: 'LINEAR', times, values };
  };
  const positionKey = (row: Float32Array): Vec3 =>
    addsOffset ? add(joint.offset, positionIn(row, joint, ORIGIN)) : positionIn(row, joint, joint.offset);
  const rotationKey = (row: Float32Array): Rotation =>
    multiplyRotations(...turns.map(({ axis, column }) => rotationAbout(XYZ[axis], row[column])));
  return [
    ...(turns.length < joint.channels.length ? [track('translation', 3, positionKey)] : []),
    ...(turns.length > 0 ? [track('rotation', 4, rotationKey)] : []),
  ];
}

/**
 * Reads a BVH file as a skeleton with one clip, which is named after the file. The format has no unit, so lengths are
 * kept as they are.
 * @example const { joints, clips } = readBvh('run.bvh', bytes);
 */
export function readBvh(name: string, bytes: Uint8Array): Character {
  // Half the limit of other files, as the whole text must fit in one string.
  requireWithin('bytes in a file', 2 * bytes.length + 64);
  const words = new Words(new TextDecoder().decode(bytes));
  const { joints, columns } = readHierarchy(words);
  requireTree(joints.map(({ parent }) => parent));
  const frames = words.labelled(/\s*frames\s*:/iy, 'Frames');
  const step = words.labelled(/\s*frame\s+time\s*:/iy, 'Frame Time');
  if (!Number.isInteger(frames) || frames < 0 || (frames > 1 && !(step >= 1e-4 && step <= 60)))
    throw damaged('its number of frames or its frame time is not valid');
  if (2 * frames * Math.max(1, columns) > words.left) throw damaged(`it is cut short, before its ${frames} frames end`);
  // One channel of rotation becomes a whole quaternion.
  const widths = joints.map(
    ({ channels }) =>
      4 * Number(channels.some(({ turns }) => turns)) + 3 * Number(channels.some(({ turns }) => !turns)),
  );
  requireWithin('values in a clip', frames * Math.max(columns, sum(widths)));
  const values = new Float32Array(frames * columns).map(() => words.number());
  const rowAt = (frame: number): Float32Array => values.subarray(frame * columns, (frame + 1) * columns);
  // Most writers give a joint's whole position, and some only how far it is from its offset. Bones keep their length.
  const sliding = joints.filter(
    ({ parent, channels }) => frames > 0 && parent >= 0 && channels.some(({ turns }) => !turns),
  );
  const addsOffset =
    2 * sliding.filter((joint) => length(positionIn(rowAt(0), joint, ORIGIN)) < length(joint.offset) / 2).length >
    sliding.length;
  const times = new Float32Array(frames).map((_, frame) => frame * step);
  const tracks = joints.flatMap((joint, node) => tracksOf(joint, node, times, rowAt, addsOffset));
  const nodes = joints.map(
    ({ name: label, parent, offset }): SceneNode => ({
      name: label,
      parent,
      translation: offset,
      rotation: NO_ROTATION,
      scale: [1, 1, 1],
    }),
  );
  const clip = { name: stemOf(name), duration: times[frames - 1], tracks };
  return toCharacter(name, {
    nodes,
    skins: [],
    meshes: [],
    clips: frames > 0 && tracks.length > 0 ? [clip] : [],
    bareJoints: [...nodes.keys()],
  }).character;
}
