import type { GLTF } from '@gltf-transform/core';
import { groupBy, range } from '../../core/numbers.ts';
import { sampleTrack } from '../../poses/clips.ts';
import { type Clip, type Track, uniqueNames } from '../../rig/character.ts';
import { requireWithin } from '../limits.ts';

const PATHS: readonly unknown[] = ['translation', 'rotation', 'scale', 'weights'] satisfies Track['path'][];

/** What an animation channel drives. */
export interface ChannelTarget extends Pick<Track, 'node' | 'path'> {
  /** The one morph target that it drives, if not all of them. */
  readonly morph?: number | undefined;
}

/**
 * The property of a node that a channel drives, directly or through `KHR_animation_pointer`. Nothing for any other.
 * @example const isMoved = targetOf(channel)?.node === node;
 */
export function targetOf({ target }: Pick<GLTF.IAnimationChannel, 'target'>): ChannelTarget | undefined {
  if (PATHS.includes(target.path))
    return target.node === undefined ? undefined : { node: target.node, path: target.path as Track['path'] };
  const { pointer } = (target.extensions?.KHR_animation_pointer ?? {}) as { pointer?: string };
  const [, node, path, morph] = /^\/nodes\/(\d+)\/(\w+)(?:(?<=weights)\/(\d+))?$/.exec(String(pointer)) ?? [];
  return PATHS.includes(path)
    ? { node: Number(node), path: path as Track['path'], morph: morph === undefined ? undefined : Number(morph) }
    : undefined;
}

type Channel = Track & ChannelTarget;

/** One track for all morph targets of a node, from channels that each drive one. It is straight between their keys. */
function joinMorphChannels({ nodes = [], meshes = [] }: GLTF.IGLTF, node: number, own: readonly Channel[]): Track[] {
  const mesh = meshes[nodes[node].mesh ?? -1];
  const defaults = range(mesh?.primitives[0]?.targets?.length ?? 0).map(
    (morph) => (nodes[node].weights ?? mesh.weights)?.[morph] ?? 0,
  );
  if (defaults.length === 0) return [];
  const times = Float32Array.from(new Set(own.flatMap((channel) => [...channel.times]))).sort();
  requireWithin('values in a clip', times.length * defaults.length);
  const values = new Float32Array(times.length * defaults.length).map((_, i) => defaults[i % defaults.length]);
  for (const channel of own) {
    const { morph = 0 } = channel;
    if (morph < defaults.length)
      for (const [key, time] of times.entries()) [values[key * defaults.length + morph]] = sampleTrack(channel, time);
  }
  const interpolation = own.every((channel) => channel.interpolation === 'STEP') ? 'STEP' : 'LINEAR';
  return [{ node, path: 'weights', interpolation, times, values }];
}

/**
 * The animations of a file. `floats` gives the values of an accessor. Version 1 of the measures follows no pointers.
 * @example const clips = readClips(json, floats, true);
 */
export function readClips(
  json: GLTF.IGLTF,
  floats: (accessor: number) => Float32Array,
  followsPointers: boolean,
): Clip[] {
  const { animations = [], nodes = [] } = json;
  const names = uniqueNames(
    animations.map((animation) => animation.name && String(animation.name)),
    'clip',
  );
  return animations.map(({ channels, samplers }, index) => {
    const read = channels.flatMap((channel): Channel[] => {
      const target = followsPointers || PATHS.includes(channel.target.path) ? targetOf(channel) : undefined;
      if (!target || !nodes[target.node]) return [];
      const { input, output, interpolation = 'LINEAR' } = samplers[channel.sampler];
      const times = floats(input);
      const { node, path, morph } = target;
      const track = { node, path, interpolation, times, values: floats(output) };
      return times.length === 0 ? [] : [morph === undefined ? track : { ...track, morph }];
    });
    const single = read.filter(({ morph }) => morph !== undefined);
    const tracks = [
      ...read.filter(({ morph }) => morph === undefined),
      ...[...groupBy(single, ({ node }) => node)].flatMap(([node, own]) => joinMorphChannels(json, node, own)),
    ];
    return {
      name: names[index],
      duration: tracks.reduce((end, { times }) => Math.max(end, times[times.length - 1]), 0),
      tracks,
    };
  });
}
