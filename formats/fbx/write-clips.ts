// Writes clips as linear curves, which are all that some readers play. Keys are added where a line would stray.
import { maxBy } from '../../core/numbers.ts';
import { conjugate, degreesOf, multiplyRotations } from '../../core/transform.ts';
import { pointAt } from '../../core/vector.ts';
import { sampleTrack } from '../../poses/clips.ts';
import type { Character, Clip, Track } from '../../rig/character.ts';
import { entries, type FbxBuilder, labelOf, type Property, properties, record } from './builder.ts';
import { KEY_FLAGS, STEP_SECONDS } from './curves.ts';
import type { EngineSpace } from './engine-space.ts';
import { doubleField } from './pack.ts';
import { FRAME_RATES, TICKS_PER_SECOND } from './time.ts';
import { fromEuler, TRS_PATHS, TRS_PROPERTIES, toEuler } from './transforms.ts';

/** How far a line may stray from its track: in centimetres, in degrees, as a factor, and in percent. */
const TOLERANCE = { translation: 0.005, rotation: 0.05, scale: 1e-3, weights: 0.1 };
/** Blender blends the quaternions of two keys without slerp, which is close enough over this many degrees. */
const MAX_TURN = 30;
const MIN_KEY_SECONDS = 1 / 480;
const MAX_SPLITS = 8;
/** The default tangents: no slopes, and both weights a third. */
const PLAIN_TANGENTS = new Float32Array(Uint32Array.of(0, 0, (3333 << 16) | 3333, 0).buffer);

interface Key {
  readonly time: number;
  readonly value: number[];
}

/** The objects of the file that tracks drive, by node. */
export interface AnimatedObjects {
  readonly models: ReadonlyMap<number, bigint>;
  /** The blend shape channel of each morph target. */
  readonly channels: ReadonlyMap<number, readonly bigint[]>;
}

const ticksOf = (seconds: number): bigint => BigInt(Math.round(seconds * TICKS_PER_SECOND));

/** A track in the file's terms. Rotations are Euler angles, each as near to those of the key before as it can be. */
function linearKeys(track: Track, space: EngineSpace): Key[] {
  const { node, path, interpolation, times } = track;
  const keyAt = (time: number, before?: Key): Key => {
    const sample = sampleTrack(track, time);
    const value = path === 'weights' ? sample.map((weight) => 100 * weight) : space.local(node, path, sample);
    return { time, value: path === 'rotation' ? [...toEuler(value, before && pointAt(before.value, 0))] : value };
  };
  const gap = (a: number[], b: number[]): number =>
    path === 'rotation'
      ? degreesOf(multiplyRotations(fromEuler(pointAt(a, 0)), conjugate(fromEuler(pointAt(b, 0)))))
      : a.reduce((most, value, i) => Math.max(most, Math.abs(value - b[i])), 0);
  const probes = interpolation === 'CUBICSPLINE' ? [0.25, 0.5, 0.75] : path === 'rotation' ? [0.5] : [];
  const strays = (from: Key, to: Key): boolean =>
    (path === 'rotation' && gap(from.value, to.value) > MAX_TURN) ||
    probes.some((t) => {
      const onLine = from.value.map((value, i) => value + t * (to.value[i] - value));
      return gap(onLine, keyAt(from.time + t * (to.time - from.time)).value) > TOLERANCE[path];
    });
  const keys = [keyAt(times[0])];
  const extendTo = (time: number, splits: number): void => {
    const from = keys[keys.length - 1];
    const to = keyAt(time, from);
    if (splits === 0 || time - from.time < 2 * MIN_KEY_SECONDS || !strays(from, to)) keys.push(to);
    else for (const end of [(from.time + time) / 2, time]) extendTo(end, splits - 1);
  };
  for (const time of times.subarray(1)) {
    const last = keys[keys.length - 1];
    if (!(time > last.time)) continue;
    const isStep = interpolation === 'STEP';
    if (isStep && time - last.time > 2 * STEP_SECONDS) keys.push({ ...last, time: time - STEP_SECONDS });
    extendTo(time, isStep ? 0 : MAX_SPLITS);
  }
  return keys;
}

/** A curve node with a curve for each of some components of the keys. The curves have the same times, as three.js needs. */
function addCurveNode(
  file: FbxBuilder,
  name: string,
  keys: readonly Key[],
  components: Readonly<Record<string, number>>,
): bigint {
  const named = Object.entries(components);
  const differs = (a: Key, b: Key | undefined): boolean =>
    !b || named.some(([, i]) => Math.fround(a.value[i]) !== Math.fround(b.value[i]));
  const kept = keys.filter((key, index) => differs(key, keys[index - 1]) || differs(key, keys[index + 1]));
  const defaults = named.map(([label, i]): Property => [`d|${label}`, 'Number', keys[0].value[i]]);
  const id = file.add('AnimationCurveNode', labelOf(name, 'AnimCurveNode'), '', [properties(...defaults)]);
  const KeyTime = BigInt64Array.from(kept, ({ time }) => ticksOf(time));
  for (const [label, i] of named) {
    const curve = entries({
      Default: doubleField(keys[0].value[i]),
      KeyVer: 4008,
      KeyTime,
      KeyValueFloat: Float32Array.from(kept, ({ value }) => value[i]),
      KeyAttrFlags: Int32Array.of(KEY_FLAGS.linear),
      KeyAttrDataFloat: PLAIN_TANGENTS,
      KeyAttrRefCount: Int32Array.of(kept.length),
    });
    file.connect(file.add('AnimationCurve', labelOf('', 'AnimCurve'), '', curve), id, `d|${label}`);
  }
  return id;
}

/**
 * The clips, each with a track for whatever any of them moves from rest, and for nothing else. Without one, Blender and
 * the engines leave a node as the clip before had it.
 * @example addClips(file, withSameTargets(character), space, objects);
 */
export function withSameTargets({ clips, nodes, meshes }: Pick<Character, 'clips' | 'nodes' | 'meshes'>): Clip[] {
  const keyOf = ({ node, path }: Track): string => `${node} ${path}`;
  const restOf = ({ node, path }: Track): readonly number[] =>
    path === 'weights'
      ? (meshes.find((mesh) => mesh.node === node)?.morphs ?? []).map(({ defaultWeight = 0 }) => defaultWeight)
      : nodes[node][path];
  const held = new Map<string, Track>();
  for (const track of clips.flatMap(({ tracks }) => tracks)) {
    if (held.has(keyOf(track))) continue;
    const rest = Float32Array.from(restOf(track));
    const tolerance = 1e-6 * Math.hypot(...rest);
    if (track.values.some((value, i) => Math.abs(value - rest[i % rest.length]) > tolerance))
      held.set(keyOf(track), { ...track, interpolation: 'LINEAR', times: Float32Array.of(0), values: rest });
  }
  return clips.map((clip) => {
    const own = clip.tracks.filter((track) => held.size === 0 || held.has(keyOf(track)));
    return { ...clip, tracks: [...new Map([...held, ...own.map((track) => [keyOf(track), track] as const)]).values()] };
  });
}

/** Engines resample at the file's rate, so it is the usual one on whose frames most keys lie. */
function timeModeOf(clips: readonly Clip[]): number {
  const lists = [...new Set(clips.flatMap(({ tracks }) => tracks.map(({ times }) => times)))];
  const onFrames = (rate: number): number =>
    lists.reduce(
      (count, times) => count + times.filter((time) => Math.abs(time * rate - Math.round(time * rate)) < 0.01).length,
      0,
    );
  // A tie goes to the first.
  return FRAME_RATES.indexOf(maxBy([30, 24, 25, 60], onFrames) as number);
}

/**
 * Adds a stack for each clip, and sets the file's rate of frames.
 * @example addClips(file, character.clips, space, { models, channels });
 */
export function addClips(
  file: FbxBuilder,
  clips: readonly Clip[],
  space: EngineSpace,
  { models, channels }: AnimatedObjects,
): void {
  const stops = clips.map(({ duration, tracks }) =>
    ticksOf(tracks.reduce((end, { times }) => Math.max(end, times[times.length - 1]), duration || 0)),
  );
  file.settings.push(
    ['TimeMode', 'enum', timeModeOf(clips)],
    ['TimeSpanStart', 'KTime', 0n],
    ['TimeSpanStop', 'KTime', stops[0] ?? ticksOf(1)],
  );
  clips.forEach(({ name, tracks }, index) => {
    const stop = stops[index];
    const range = properties(['LocalStop', 'KTime', stop], ['ReferenceStop', 'KTime', stop]);
    const stack = file.add('AnimationStack', labelOf(name, 'AnimStack'), '', [range]);
    const layer = file.connect(file.add('AnimationLayer', labelOf(name, 'AnimLayer'), '', []), stack);
    const span = ['LocalTime', 'ReferenceTime'].map((label) => record(label, [0n, stop]));
    file.takes.push(record('Take', [name], [record('FileName', [`${name}.tak`]), ...span]));
    for (const track of tracks) {
      const keys = linearKeys(track, space);
      const drive = (curveNode: bigint, target: bigint, property: string): bigint =>
        file.connect(file.connect(curveNode, layer), target, property);
      const slot = (TRS_PATHS as readonly string[]).indexOf(track.path);
      if (slot >= 0)
        drive(
          addCurveNode(file, 'TRS'[slot], keys, { X: 0, Y: 1, Z: 2 }),
          models.get(track.node) as bigint,
          TRS_PROPERTIES[slot],
        );
      else
        for (const [morph, channel] of (channels.get(track.node) ?? []).entries())
          drive(addCurveNode(file, 'DeformPercent', keys, { DeformPercent: morph }), channel, 'DeformPercent');
    }
  });
}
