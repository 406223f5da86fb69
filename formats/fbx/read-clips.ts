// Bakes the curves of each animation stack into tracks, when a clip's tracks are first read.

import { range, sum } from '../../core/numbers.ts';
import { type Clip, type Track, uniqueNames } from '../../rig/character.ts';
import { requireWithin } from '../limits.ts';
import { Curve } from './curves.ts';
import type { FbxHierarchy } from './hierarchy.ts';
import type { FbxObject } from './objects.ts';
import { type ShapeChannel, shapeWeights } from './read-shapes.ts';
import { numbersIn } from './record.ts';
import { frameRateOf, ticksPerSecondOf } from './time.ts';
import { TRS_PATHS, TRS_PROPERTIES } from './transforms.ts';

/** One number of a model or a blend shape channel in a clip: its curve, or else the value that the clip holds it at. */
type Driver = Curve | number | undefined;

/** What a file's clips move. `shapes` has the blend shape channels of the mesh on each node. */
export interface ClipTargets {
  readonly hierarchy: FbxHierarchy;
  readonly shapes: ReadonlyMap<number, readonly ShapeChannel[]>;
  /** Read as the first release did: straight between the keys, and from the first key to the last. */
  readonly asFirst: boolean;
}

/** The curve nodes of a stack's first layer that drive a transform or a blend shape, with the slot of their first number. */
function channelsOf(
  { hierarchy: { objects }, asFirst }: ClipTargets,
  stack: FbxObject,
): { channel: FbxObject; target: FbxObject; slot: number; properties: string[] }[] {
  return objects.childrenOf(objects.childrenOf(stack, 'AnimationLayer')[0], 'AnimationCurveNode').flatMap((channel) => {
    const [model] = objects.parentsOf(channel, 'Model');
    const slot = 3 * (TRS_PROPERTIES as readonly string[]).indexOf(model?.property);
    if (slot >= 0) return { channel, target: model.object, slot, properties: ['d|X', 'd|Y', 'd|Z'] };
    const shape = objects.parentsOf(channel, 'Deformer').find(({ property }) => property === 'DeformPercent');
    return shape && !asFirst ? { channel, target: shape.object, slot: 0, properties: ['d|DeformPercent'] } : [];
  });
}

const curvesIn = (drivers: readonly Driver[]): Curve[] => drivers.filter((driver) => driver instanceof Curve);

/** The first release added up to 30 keys a second between two keys, and at most 30. */
function firstSampleTimes(curves: readonly Curve[]): number[] {
  const keys = [...new Set(curves.flatMap(({ times }) => [...times]))].sort((a, b) => a - b);
  return keys.flatMap((time, i) => {
    const span = (keys[i + 1] ?? time) - time;
    const steps = Math.min(30, Math.round(span * 30)) || 1;
    return range(steps).map((step) => time + (span * step) / steps);
  });
}

class Baker {
  /** In the file's time, in seconds. */
  readonly start: number;
  readonly end: number;
  private readonly drivers: Map<FbxObject, Driver[]> = new Map();
  private readonly frameRate: number;
  private valueCount: number = 0;

  constructor(
    private readonly targets: ClipTargets,
    stack: FbxObject,
  ) {
    const {
      asFirst,
      hierarchy: { objects },
    } = targets;
    this.frameRate = frameRateOf(objects);
    const ticks = ticksPerSecondOf(objects);
    for (const { channel, target, slot, properties } of channelsOf(targets, stack)) {
      const drivers = this.drivers.get(target) ?? [];
      properties.forEach((property, i) => {
        const [stored] = objects.childrenOf(channel, 'AnimationCurve', property);
        const curve = stored && new Curve(stored.record, ticks, asFirst);
        if (curve?.times.length) drivers[slot + i] = curve;
        else if (!asFirst) drivers[slot + i] ??= objects.property(channel, property)?.find(Number.isFinite);
      });
      this.drivers.set(target, drivers);
    }
    const curves = curvesIn([...this.drivers.values()].flat());
    const first = curves.reduce((least, { times }) => Math.min(least, times[0]), Infinity);
    const last = curves.reduce((most, { times }) => Math.max(most, times[times.length - 1]), -Infinity);
    const [from, to] = ['LocalStart', 'LocalStop'].map((name) => (objects.property(stack, name)?.[0] ?? 0) / ticks);
    // Stacks may share one timeline, and each then names its own part of it.
    const hasRange = !asFirst && from < to && from < last && to > first && from > -1e7;
    if (hasRange) [this.start, this.end] = [from, Math.min(to, last)];
    else [this.start, this.end] = curves.length > 0 ? [first, Math.max(first, last)] : [0, 0];
  }

  /** Rising times of the file, which stay apart in single precision. `width` is the number of values at each. */
  private sampleTimes(curves: readonly Curve[], width: number): number[] {
    const { start, end, targets } = this;
    const found = new Set(targets.asFirst ? firstSampleTimes(curves) : [start, end]);
    for (const curve of targets.asFirst ? [] : curves) {
      curve.addSampleTimes(found, this.frameRate);
      requireWithin('values in a clip', this.valueCount + width * found.size);
    }
    this.valueCount += width * found.size;
    const times = [...found].filter((time) => time >= start && time <= end).sort((a, b) => a - b);
    // Of two that round to one, the later is kept: it is past any step there.
    return times.filter((time, i) => Math.fround(time - start) !== Math.fround(times[i + 1] - start));
  }

  /** A track that never changes keeps only its first key and its last. */
  private track(node: number, path: Track['path'], times: Float32Array, values: Float32Array): Track {
    const width = values.length / times.length;
    if (times.length < 3 || values.some((value, i) => value !== values[i % width]))
      return { node, path, interpolation: 'LINEAR', times, values };
    const ends = Float32Array.of(times[0], times[times.length - 1]);
    return { node, path, interpolation: 'LINEAR', times: ends, values: values.slice(0, 2 * width) };
  }

  private transformTracks(model: number): Track[] {
    const { hierarchy } = this.targets;
    const driversOf = (each: number): Driver[] =>
      range(9).map((slot) =>
        each === model || slot >= 6 ? this.drivers.get(hierarchy.models[each])?.[slot] : undefined,
      );
    const involved = [model, ...hierarchy.scaleSources[model]];
    const drivers = involved.map(driversOf);
    const curves = curvesIn(drivers.flat());
    const isHeldAway = (own: Driver[], i: number): boolean =>
      own.some((driver, slot) => driver !== undefined && driver !== hierarchy.rest[involved[i]][slot]);
    if (!drivers.some(isHeldAway)) return [];
    const at = this.sampleTimes(curves, 10 * involved.length);
    const samples = new Map(
      involved.map((each, i) => [
        each,
        drivers[i].map((driver, slot) =>
          driver instanceof Curve ? driver.sample(at) : (driver ?? hierarchy.rest[each][slot]),
        ),
      ]),
    );
    const poses = at.map((_, key) =>
      hierarchy.transformsOf(model, (each) =>
        (samples.get(each) ?? []).map((own) => (typeof own === 'number' ? own : own[key])),
      ),
    );
    const times = Float32Array.from(at, (time) => time - this.start);
    return poses[0].flatMap(([node], i) =>
      TRS_PATHS.map((path) => {
        const width = poses[0][i][1][path].length;
        const values = new Float32Array(width * poses.length);
        for (const [key, pose] of poses.entries()) values.set(pose[i][1][path], width * key);
        return this.track(node, path, times, values);
      }),
    );
  }

  private morphTracks(node: number, channels: readonly ShapeChannel[]): Track[] {
    const drivers = channels.map(({ channel }) => this.drivers.get(channel)?.[0]);
    if (drivers.every((driver, i) => driver === undefined || driver === channels[i].rest)) return [];
    const at = this.sampleTimes(curvesIn(drivers), sum(channels.map(({ shapes }) => shapes.length)));
    const samples = drivers.map((driver, i) =>
      driver instanceof Curve ? driver.sample(at) : at.map(() => driver ?? channels[i].rest),
    );
    const values = at.flatMap((_, key) => channels.flatMap(({ stops }, i) => shapeWeights(stops, samples[i][key])));
    return [
      this.track(
        node,
        'weights',
        Float32Array.from(at, (time) => time - this.start),
        Float32Array.from(values),
      ),
    ];
  }

  bake(): Track[] {
    const { hierarchy, shapes } = this.targets;
    return [
      ...range(hierarchy.models.length).flatMap((model) => this.transformTracks(model)),
      ...[...shapes].flatMap(([node, channels]) => this.morphTracks(node, channels)),
    ];
  }
}

/**
 * The first layer of each stack that has keys, as linear tracks. Times are in seconds from the start of the stack. A
 * clip is baked when its duration or tracks are first read, so that a file with hundreds opens quickly.
 * @example const clips = readClips({ hierarchy, shapes, asFirst: false });
 */
export function readClips(targets: ClipTargets): Clip[] {
  const { objects } = targets.hierarchy;
  const stacks = objects.all.filter(({ kind }) => kind === 'AnimationStack');
  const names = uniqueNames(
    stacks.map(({ name }) => name),
    'clip',
  );
  const hasKeys = ({ channel }: { channel: FbxObject }): boolean =>
    objects.childrenOf(channel, 'AnimationCurve').some(({ record }) => numbersIn(record, 'KeyTime').length > 0);
  return stacks.flatMap((stack, index): Clip[] => {
    if (!channelsOf(targets, stack).some(hasKeys)) return [];
    let baked: Omit<Clip, 'name'> | undefined;
    const bake = (): Omit<Clip, 'name'> => {
      if (!baked) {
        const baker = new Baker(targets, stack);
        baked = { duration: baker.end - baker.start, tracks: baker.bake() };
      }
      return baked;
    };
    return [
      {
        name: names[index],
        get duration(): number {
          return bake().duration;
        },
        get tracks(): readonly Track[] {
          return bake().tracks;
        },
      },
    ];
  });
}
