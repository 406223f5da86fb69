import { range } from '../../core/numbers.ts';
import { decompose } from '../../core/transform.ts';
import { pointAt } from '../../core/vector.ts';
import { type Clip, type Track, uniqueNames } from '../../rig/character.ts';
import { damaged } from '../limits.ts';
import type { FbxObject, FbxObjects } from './objects.ts';
import { numbersIn } from './record.ts';
import { localMatrixOf, TRS_PROPERTIES, vectorOf } from './transforms.ts';

const TICKS_PER_SECOND = 46_186_158_000;
/** Euler angles and pivots do not interpolate as glTF's keys do, so sparse keys get more between them. */
const FRAMES_PER_SECOND = 30;
const MAX_ADDED_KEYS = 30;

interface Curve {
  readonly times: number[];
  readonly values: ArrayLike<number>;
}

function curveOf(curve: FbxObject | undefined): Curve | undefined {
  const [times, values] = [
    Array.from(numbersIn(curve?.record, 'KeyTime'), (ticks) => ticks / TICKS_PER_SECOND),
    numbersIn(curve?.record, 'KeyValueFloat'),
  ];
  if (times.length !== values.length || !times.every((time) => Math.abs(time) < 1e7))
    throw damaged('an animation curve has keys that are not valid');
  return times.length > 0 ? { times, values } : undefined;
}

/** Values at rising times. Tangents are not read: between its keys a curve is taken as straight. */
function sampleCurve({ times, values }: Curve, at: readonly number[]): number[] {
  let key = 0;
  return at.map((time) => {
    while (key + 1 < times.length && times[key + 1] <= time) key++;
    if (key + 1 === times.length || time <= times[key]) return values[key];
    return values[key] + ((values[key + 1] - values[key]) * (time - times[key])) / (times[key + 1] - times[key]);
  });
}

function tracksOf(
  objects: FbxObjects,
  model: FbxObject,
  node: number,
  curves: readonly (Curve | undefined)[],
  start: number,
): Track[] {
  const keys = [...new Set(curves.flatMap((curve) => curve?.times ?? []))].sort((a, b) => a - b);
  const dense = keys.flatMap((time, i) => {
    const steps = Math.min(MAX_ADDED_KEYS, Math.round(((keys[i + 1] ?? time) - time) * FRAMES_PER_SECOND)) || 1;
    return range(steps).map((step) => time + (((keys[i + 1] ?? time) - time) * step) / steps);
  });
  const keyTimes = dense.filter((time, i) => i === 0 || Math.fround(time - start) > Math.fround(dense[i - 1] - start));
  const rest = TRS_PROPERTIES.flatMap((name) => vectorOf(objects, model, name));
  const samples = curves.map((curve) => curve && sampleCurve(curve, keyTimes));
  const local = localMatrixOf(objects, model);
  const placements = keyTimes.map((_, key) => {
    const values = rest.map((value, channel) => samples[channel]?.[key] ?? value);
    return decompose(local(Object.fromEntries(TRS_PROPERTIES.map((name, i) => [name, pointAt(values, i)]))));
  });
  const times = Float32Array.from(keyTimes, (time) => time - start);
  return (['translation', 'rotation', 'scale'] as const).map((path) => ({
    node,
    path,
    interpolation: 'LINEAR',
    times,
    values: Float32Array.from(placements.flatMap((placement) => placement[path])),
  }));
}

/**
 * The first layer of each stack, as tracks of translation, rotation and scale. Times are in seconds from 0.
 * @example const clips = readClips(objects, models);
 */
export function readClips(objects: FbxObjects, models: readonly FbxObject[]): Clip[] {
  const stacks = objects.all.filter(({ kind }) => kind === 'AnimationStack');
  const names = uniqueNames(
    stacks.map(({ name }) => name),
    'clip',
  );
  return stacks.flatMap((stack, index): Clip[] => {
    const moved = new Map<FbxObject, (Curve | undefined)[]>();
    let [start, end] = [Infinity, -Infinity];
    for (const channel of objects.childrenOf(objects.childrenOf(stack, 'AnimationLayer')[0], 'AnimationCurveNode')) {
      const [target] = objects.parentsOf(channel, 'Model');
      const slot = (TRS_PROPERTIES as readonly string[]).indexOf(target?.property);
      for (const axis of slot < 0 ? [] : [0, 1, 2]) {
        const curve = curveOf(objects.childrenOf(channel, 'AnimationCurve', `d|${'XYZ'[axis]}`)[0]);
        if (!curve) continue;
        moved.set(target.object, Object.assign(moved.get(target.object) ?? [], { [3 * slot + axis]: curve }));
        for (const time of curve.times) [start, end] = [Math.min(start, time), Math.max(end, time)];
      }
    }
    const tracks = [...moved].flatMap(([model, curves]) =>
      tracksOf(objects, model, models.indexOf(model), curves, start),
    );
    return tracks.length > 0 ? [{ name: names[index], duration: end - start, tracks }] : [];
  });
}
