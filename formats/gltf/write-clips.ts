import type { GLTF } from '@gltf-transform/core';
import { inputError } from '../../core/errors.ts';
import { decompose } from '../../core/transform.ts';
import type { Character, Clip, Track } from '../../rig/character.ts';
import { sameData, sameValues } from '../changes.ts';
import { requireTrackFits } from '../validate.ts';
import { type GltfEditor, nodeFields } from './editor.ts';
import type { GltfSource } from './read.ts';
import { targetOf } from './read-clips.ts';

/** A channel together with its sampler. */
interface Channel {
  readonly channel: Omit<GLTF.IAnimationChannel, 'sampler'>;
  readonly sampler: GLTF.IAnimationSampler;
}

function drives({ node, path }: Track, channel: Channel['channel']): boolean {
  const target = targetOf(channel);
  return target?.node === node && target.path === path;
}

function addChannels(editor: GltfEditor, tracks: readonly Track[]): Channel[] {
  const inputs = new Map<Float32Array, number>();
  return tracks.map(({ node, path, times, values, interpolation }) => {
    if (!inputs.has(times))
      inputs.set(
        times,
        editor.addAccessor(Float32Array.from(times), 'SCALAR', { min: [times[0]], max: [times[times.length - 1]] }),
      );
    const type = path === 'rotation' ? 'VEC4' : path === 'weights' ? 'SCALAR' : 'VEC3';
    const output = editor.addAccessor(Float32Array.from(values), type);
    // An animated node may not have a matrix.
    const definition = editor.json.nodes?.[node];
    if (definition?.matrix) Object.assign(definition, nodeFields(decompose(definition.matrix)), { matrix: undefined });
    return {
      channel: { target: { node, path } },
      sampler: { input: inputs.get(times) as number, output, interpolation },
    };
  });
}

function animationOf(channels: readonly Channel[]): GLTF.IAnimation {
  return {
    samplers: channels.map(({ sampler }) => sampler),
    channels: channels.map(({ channel: { target, ...rest } }, sampler) => ({ ...rest, sampler, target })),
  };
}

/**
 * Writes the tracks of a clip, and returns its animation.
 * @example json.animations = clips.map((clip) => addClip(editor, clip));
 */
export function addClip(editor: GltfEditor, { name, tracks }: Clip): GLTF.IAnimation {
  return { name, ...animationOf(addChannels(editor, tracks)) };
}

/** The node whose morph weights a channel drives, directly or through `KHR_animation_pointer`. */
function morphedNode(channel: Channel['channel']): number | undefined {
  const target = targetOf(channel);
  return target?.path === 'weights' ? target.node : undefined;
}

/**
 * Makes the file's animations those of the character. One that is unchanged is kept as it is, and one that is edited
 * keeps its unchanged channels and those that the model does not read. Returns whether anything changed.
 * @example writeClips(editor, character, source);
 */
export function writeClips(editor: GltfEditor, character: Character, { original, file }: GltfSource): boolean {
  const { json } = editor;
  const stored = json.animations ?? [];
  const morphCount = ({ nodes, meshes }: GLTF.IGLTF, node: number): number =>
    meshes?.[nodes?.[node]?.mesh ?? -1]?.primitives[0]?.targets?.length ?? 0;
  const lostMesh = (node: number = -1): boolean =>
    file.json.nodes?.[node]?.mesh !== undefined && json.nodes?.[node].mesh === undefined;
  const unclaimed = new Set(original.clips.keys());
  const animations = character.clips.flatMap((clip): GLTF.IAnimation[] => {
    const index =
      [...unclaimed].find((i) => original.clips[i].tracks === clip.tracks) ??
      [...unclaimed].find((i) => original.clips[i].name === clip.name) ??
      -1;
    unclaimed.delete(index);
    const [before, animation]: [Clip | undefined, GLTF.IAnimation | undefined] = [original.clips[index], stored[index]];
    if (!animation && clip.tracks.length === 0)
      throw inputError('invalid-character', `The clip "${clip.name}" has no tracks. Remove it from the list.`);
    const tracks = clip.tracks.filter(({ node, path }) => path !== 'weights' || !lostMesh(node));
    const oldTracks = new Set(before?.tracks);
    const isStored = (track: Track): boolean =>
      (oldTracks.has(track) || [...oldTracks].some((old) => old.node === track.node && sameData(old, track))) &&
      (track.path !== 'weights' || morphCount(json, track.node) === morphCount(file.json, track.node));
    const [kept, fresh] = [tracks.filter(isStored), tracks.filter((track) => !isStored(track))];
    for (const track of fresh) {
      requireTrackFits(character, clip.name, track, morphCount(json, track.node));
      if (tracks.filter(({ node, path }) => node === track.node && path === track.path).length > 1)
        throw inputError(
          'invalid-character',
          `The clip "${clip.name}" has two ${track.path} tracks for node ${track.node}.`,
        );
    }
    const channels = (animation?.channels ?? []).filter(
      (channel) =>
        !lostMesh(morphedNode(channel)) &&
        (kept.some((track) => drives(track, channel)) || !before?.tracks.some((track) => drives(track, channel))),
    );
    const named = clip.name === before?.name ? animation : { ...animation, name: clip.name };
    if (fresh.length === 0 && channels.length === animation?.channels.length) return [named];
    const all = [
      ...channels.map((channel) => ({ channel, sampler: animation.samplers[channel.sampler] })),
      ...addChannels(editor, fresh),
    ];
    return all.length > 0 ? [{ ...named, ...animationOf(all) }] : [];
  });
  if (sameValues(animations, stored)) return false;
  json.animations = animations.length > 0 ? animations : undefined;
  return true;
}
