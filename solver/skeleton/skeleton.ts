import { boundsOf } from '../../geometry/bounds.ts';
import type { Patch } from '../../geometry/patch.ts';
import { cross, direction, mix, squareTo } from '../../geometry/vector.ts';
import { adoptSkeleton, notesOnReplacing } from '../../rig/adopt-skeleton.ts';
import type { Character, Joint } from '../../rig/character.ts';
import { InputError } from '../../rig/input-error.ts';
import { DIGITS } from '../../rig/names.ts';
import { remembered } from '../../rig/remembered.ts';
import type { BodyFrame } from '../../rig/rig.ts';
import { treeOf } from '../../rig/surface.ts';
import { fromAxes, invert, multiply, transformPoint } from '../../rig/transform.ts';
import { resolveSettings } from '../settings.ts';
import { bodyOf, bodyToWorld, inBodySpace, withoutOneSided } from './body.ts';
import { type Flesh, fleshOf, sketchBones } from './bones.ts';
import {
  completeMarkers,
  frameOfMarkers,
  listMarkers,
  type Markers,
  mapMarkers,
  type WholeMarkers,
} from './markers.ts';
import { boneName, type NameStyle, type Part } from './naming.ts';
import { SKELETON_SETTINGS, type SkeletonOptions } from './options.ts';
import type { BoneSketch } from './sketch.ts';

/** A marker farther than this share of the size from the skin, on either side of it, is not on this character. */
const FARTHEST_MARKER = 0.22;
const TWISTED = ['upperArm', 'forearm', 'thigh', 'shin'] as const;

/** Rigify splits each bone in two; the others hang a twist bone beside the chain. */
function withTwistBones(bones: readonly BoneSketch[], style: NameStyle): BoneSketch[] {
  const twistOf = (part: Part | undefined): Part | undefined =>
    TWISTED.filter((own) => own === part).map((own) => `${own}Twist` as const)[0];
  return bones.flatMap((bone) => {
    const [part, own] = [
      twistOf(bone.part),
      { ...bone, parent: (style === 'rigify' && twistOf(bone.parent)) || bone.parent },
    ];
    const atRoot = style !== 'rigify' && (bone.part === 'upperArm' || bone.part === 'thigh');
    return part
      ? [own, { ...bone, part, parent: bone.part, head: mix(bone.head, bone.tail, atRoot ? 0.02 : 0.5) }]
      : [own];
  });
}

function requireOnBody(character: Character, markers: WholeMarkers): void {
  const body = bodyOf(character);
  const far = FARTHEST_MARKER * boundsOf(body.positions).size;
  const stray = listMarkers(markers).find(({ point }) => !treeOf(body).nearest(point, { far }));
  if (stray)
    throw new InputError(
      `The marker "${stray.side ? `${stray.side}.` : ''}${stray.name}" is far from the mesh. Markers are in metres, with Y up, as in glTF.`,
    );
}

/** Dragging a marker builds many skeletons in one body. */
const lastFlesh = remembered((_body: Patch): { frame?: string; flesh?: Flesh } => ({}));

function fleshIn(body: Patch, frame: BodyFrame): Flesh {
  const [last, key] = [lastFlesh(body), JSON.stringify(frame)];
  if (!last.flesh || last.frame !== key)
    last.flesh = fleshOf(inBodySpace(withoutOneSided(body, { normal: frame.left, centre: frame.centre }), frame));
  last.frame = key;
  return last.flesh;
}

/** Gives a character a humanoid skeleton in place of any that it has. Each bone has Y along it, and bends about X. */
export function buildSkeleton(character: Character, given: Markers, options: SkeletonOptions = {}): Character {
  const { names, twist, fingers } = resolveSettings(SKELETON_SETTINGS, options);
  const markers = completeMarkers(given);
  requireOnBody(character, markers);
  const frame = frameOfMarkers(markers);
  const toWorld = bodyToWorld(frame);
  const flesh = fleshIn(bodyOf(character), frame);
  const plain = sketchBones(
    flesh,
    mapMarkers(markers, (point) => transformPoint(invert(toWorld), point)),
  ).filter(({ part }) => fingers !== false || !DIGITS.some((digit) => part.startsWith(digit)));
  const [x, , z] = plain[0].head;
  const root: BoneSketch = {
    part: 'root',
    parent: undefined,
    head: [x, flesh.floor, z],
    tail: plain[0].head,
    bends: [0, 0, 1],
  };
  const rooted = names === 'unreal' ? [root, { ...plain[0], parent: root.part }, ...plain.slice(1)] : plain;
  const bones = twist ? withTwistBones(rooted, names) : rooted;
  const joints = bones.map(({ part, side, parent, head, tail, bends }): Joint => {
    const along = direction(head, tail, [0, 1, 0]);
    const toward = squareTo(along, bends);
    return {
      name: boneName(names, part, side),
      parent: bones.findIndex((other) => other.part === parent && (other.side ?? side) === side),
      bind: multiply(toWorld, fromAxes(cross(along, toward), along, toward, head)),
      node: -1,
    };
  });
  return { ...adoptSkeleton(character, { name: character.name, joints }), notes: notesOnReplacing(character) };
}
