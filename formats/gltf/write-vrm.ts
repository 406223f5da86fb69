// VRM 1.0: binary glTF with a humanoid map, whose nodes stand in a T-pose and face +Z.

import { Analysis } from '../../anatomy/analysis.ts';
import { type Humanoid, hasEnd, type Rig } from '../../anatomy/rig.ts';
import { inputError } from '../../core/errors.ts';
import { degreesOf, determinant, IDENTITY, multiply, NO_ROTATION, translation } from '../../core/transform.ts';
import { XYZ } from '../../core/vector.ts';
import { counted, listed } from '../../core/wording.ts';
import { frameTimes, jointTransforms, requireFiniteTimes, tracksOfFrames } from '../../poses/baking.ts';
import { matricesAt } from '../../poses/clips.ts';
import { matricesOfTurns, neutralTurns, toeOf } from '../../poses/retarget/neutral-pose.ts';
import { Soles } from '../../poses/retarget/soles.ts';
import { type Character, lineage, type SceneNode } from '../../rig/character.ts';
import { runConstraints } from '../../rig/constraints.ts';
import { stemOf } from '../file-names.ts';
import type { OnNote } from '../notes.ts';
import { openGltf, packGlb } from './container.ts';
import { GltfSource } from './read.ts';
import { writeGlb } from './write.ts';
import { addSpringBones } from './write-springs.ts';

const REQUIRED_BONES = [
  'hips',
  'spine',
  'head',
  ...['left', 'right'].flatMap((side) =>
    ['UpperArm', 'LowerArm', 'Hand', 'UpperLeg', 'LowerLeg', 'Foot'].map((part) => side + part),
  ),
];

/** Limbs within this many degrees of a T-pose are left as they were modelled. */
const NEARLY_T_POSE = 10;

/** The bone for each name of VRM's humanoid that the rig has. */
function humanBonesOf(rig: Rig, { hips, spine, neck, head, arms, legs }: Humanoid): Map<string, number> {
  const { bones, hands, faces } = rig;
  const map = new Map<string, number>();
  const name = (prefix: string, parts: readonly string[], chain: readonly (number | undefined)[]): void => {
    for (const [i, bone] of chain.slice(0, parts.length).entries())
      if (bone !== undefined) map.set(prefix + parts[i], bone);
  };
  name('', ['hips', 'neck', 'head'], [hips, neck[0], head]);
  name(
    '',
    ['spine', 'chest', 'upperChest'],
    spine.length > 3 ? [spine[0], spine[spine.length >> 1], spine.at(-1)] : spine,
  );
  for (const { side, girdle, upper, lower, end } of arms) {
    name(side, ['Shoulder', 'UpperArm', 'LowerArm', 'Hand'], [girdle, upper, lower, end === lower ? undefined : end]);
    for (const digit of hands.find(({ wrist }) => wrist === end)?.digits ?? [])
      name(
        `${side}${digit.name[0].toUpperCase()}${digit.name.slice(1)}`,
        digit.name === 'thumb' ? ['Metacarpal', 'Proximal', 'Distal'] : ['Proximal', 'Intermediate', 'Distal'],
        digit.bones,
      );
  }
  for (const leg of legs) {
    const toe = toeOf(rig, leg);
    name(
      leg.side,
      ['UpperLeg', 'LowerLeg', 'Foot', 'Toes'],
      [leg.upper, leg.lower, hasEnd(leg) ? leg.end : undefined, bones[toe ?? -1]?.deforms ? toe : undefined],
    );
  }
  for (const eye of faces[0]?.eyes ?? []) if (bones[eye].side) name(bones[eye].side, ['Eye'], [eye]);
  name('', ['jaw'], [faces[0]?.jaw?.bones.find((bone) => bones[bone].role === 'jaw')]);
  return map;
}

/** VRM wants each mapped bone under the one that carries it in the body, where a Biped has its thighs under the spine. */
function withHumanoidParents(character: Character, rig: Rig, mapped: ReadonlySet<number>): Character {
  const [nodes, joints] = [[...character.nodes], [...character.joints]];
  for (const bone of rig.order.filter((each) => mapped.has(each))) {
    const above = (parents: readonly number[]): number | undefined =>
      lineage(parents, parents[bone]).find((each) => mapped.has(each));
    const parent = above(rig.parents);
    if (parent === undefined || parent === above(joints.map((joint) => joint.parent))) continue;
    const { node } = joints[bone];
    const moving = joints.flatMap((joint, index) =>
      index === bone ||
      (nodes[joint.node].constraint?.source === node && nodes[joint.node].parent === nodes[node].parent)
        ? index
        : [],
    );
    for (const index of moving) {
      joints[index] = { ...joints[index], parent };
      nodes[joints[index].node] = { ...nodes[joints[index].node], parent: joints[parent].node };
    }
  }
  return joints.every((joint, index) => joint === character.joints[index])
    ? character
    : { ...character, nodes, joints };
}

/** The character with its nodes as VRM wants them at rest. The bind pose stays, and the clips show what they did. */
function asAvatar(analysis: Analysis, mapped: ReadonlySet<number>, onNote: OnNote): Character {
  const { character, rig } = analysis;
  const [{ arms, legs, hips }] = rig.humanoids;
  const neutral = neutralTurns(rig, { left: XYZ[0], up: XYZ[1], forward: XYZ[2] });
  const isTurned = [hips, ...[...arms, ...legs].flatMap(({ upper, lower }) => [upper, lower])].some(
    (bone) => degreesOf(neutral[bone]) > NEARLY_T_POSE,
  );
  const standing = matricesOfTurns(rig, isTurned ? neutral : neutral.map(() => NO_ROTATION));
  const height = new Soles(analysis, neutral, XYZ[1]).lowest(standing);
  const drop = Math.abs(height) > 0.02 * rig.size ? translation([0, -height, 0]) : IDENTITY;
  const matrices = runConstraints(
    rig.constraints,
    standing.map((matrix) => multiply(drop, matrix)),
  );
  if (isTurned || drop !== IDENTITY)
    onNote(
      'The skeleton is stored in a T-pose on the ground, facing +Z, as VRM requires. The mesh and its bind pose are unchanged.',
    );
  const linked = withHumanoidParents(character, rig, mapped);
  if (linked !== character) onNote('Some bones are given the parents that the VRM humanoid requires.');
  const nodes: SceneNode[] = [...linked.nodes];
  for (const [joint, transform] of jointTransforms(linked, matrices).entries())
    nodes[linked.joints[joint].node] = { ...nodes[linked.joints[joint].node], ...transform };
  const avatar = { ...linked, nodes };
  const jointNodes = new Set(
    character.joints.flatMap(({ node }) =>
      lineage(
        nodes.map(({ parent }) => parent),
        node,
      ),
    ),
  );
  const clips = character.clips.map((clip) => {
    if (!clip.tracks.some(({ node }) => jointNodes.has(node))) return clip;
    requireFiniteTimes(character, clip);
    const times = frameTimes(clip.tracks, clip.duration, jointNodes.size);
    const frames = [...times].map((time) => matricesAt(character, clip, time));
    const others = clip.tracks.filter(({ node, path }) => path === 'weights' || !jointNodes.has(node));
    return {
      name: clip.name,
      duration: clip.duration,
      tracks: [...tracksOfFrames(avatar, times, frames, (joint) => joint === hips), ...others],
    };
  });
  return { ...avatar, clips };
}

function openGlb(glb: Uint8Array): ReturnType<typeof openGltf> {
  return openGltf(glb, () => Promise.reject(new Error('A .glb has no other buffer.')));
}

function noteSprings(count: number, onNote: OnNote): void {
  if (count > 0) onNote(`Spring bones are written for ${counted(count, 'chain')} of hair or cloth.`);
}

/** A VRM with its own data, and springs for the chains that have been added to it. */
async function rewriteVrm(character: Character, source: GltfSource, onNote: OnNote): Promise<Uint8Array> {
  const glb = await writeGlb(character, onNote);
  const isNew = ({ node }: { node: number }): boolean => node >= source.original.nodes.length;
  if (!character.joints.some(isNew)) return glb;
  const { json, buffers } = await openGlb(glb);
  noteSprings(
    addSpringBones(json, new Analysis(character), ({ node }) => node, isNew),
    onNote,
  );
  return packGlb(json, buffers[0] ?? new Uint8Array());
}

/**
 * A character as a VRM. One that was read from a VRM keeps that file's version and data, and any other becomes VRM 1.0.
 * It throws an `InputError` for a character that is no complete humanoid.
 * @example const bytes = await writeVrm(hero, console.warn);
 */
export async function writeVrm(character: Character, onNote: OnNote = (): void => {}): Promise<Uint8Array> {
  const { source, joints, retiredNodes = [] } = character;
  const { VRM, VRMC_vrm } = (source instanceof GltfSource && source.file.json.extensions) || {};
  if ((VRM || VRMC_vrm) && retiredNodes.length === 0) return rewriteVrm(character, source as GltfSource, onNote);
  const refuse = (why: string): Error =>
    inputError('not-applicable', `A VRM must be a humanoid, and ${why}. Write it as .glb instead.`);
  if (joints.length === 0) throw refuse('this has no skeleton');
  const analysis = new Analysis(character);
  const { rig } = analysis;
  if (rig.humanoids.length === 0) throw refuse(`this skeleton reads as ${rig.plan}`);
  const humanBones = humanBonesOf(rig, rig.humanoids[0]);
  const missing = REQUIRED_BONES.filter((name) => !humanBones.has(name));
  if (missing.length > 0) throw refuse(`this skeleton has no ${listed(missing)}`);
  if ([...humanBones.values()].some((bone) => determinant(joints[bone].bind) < 0))
    throw refuse('its bones may not be mirrored by a negative scale');

  const glb = await writeGlb(asAvatar(analysis, new Set(humanBones.values()), onNote), onNote);
  const { json, buffers } = await openGlb(glb);
  // Taking an old skeleton out renumbers the nodes, and leaves the new one last.
  const nodeOf = ({ name, node }: Character['joints'][number]): number =>
    retiredNodes.length > 0
      ? (json.nodes ?? []).findLastIndex((each) => each.name === name && each.mesh === undefined)
      : node;
  json.extensionsUsed = [...new Set([...(json.extensionsUsed ?? []), 'VRMC_vrm'])];
  json.extensions = {
    ...json.extensions,
    VRMC_vrm: {
      specVersion: '1.0',
      meta: {
        name: stemOf(character.name) || 'avatar',
        authors: ['unknown'],
        licenseUrl: 'https://vrm.dev/licenses/1.0/',
        copyrightInformation: json.asset.copyright,
      },
      humanoid: {
        humanBones: Object.fromEntries([...humanBones].map(([name, bone]) => [name, { node: nodeOf(joints[bone]) }])),
      },
    },
  };
  noteSprings(
    addSpringBones(json, analysis, nodeOf, () => true),
    onNote,
  );
  onNote(
    'The VRM names no author, and has the default licence, which lets only its author use it. Set both in a VRM editor.',
  );
  return packGlb(json, buffers[0] ?? new Uint8Array());
}
