import { Analysis } from '../../anatomy/analysis.ts';
import { completeChains, frameOfCreature, mapChains } from '../../anatomy/chain-markers.ts';
import {
  type AnyMarkers,
  completeMarkers,
  frameOfMarkers,
  listMarkers,
  mapMarkers,
  type WholeMarkers,
} from '../../anatomy/markers.ts';
import { DIGITS } from '../../anatomy/names.ts';
import type { BodyFrame } from '../../anatomy/rig.ts';
import { inputError } from '../../core/errors.ts';
import { parseOptions } from '../../core/options.ts';
import { invert, multiply, transformPoint } from '../../core/transform.ts';
import { distance, lerp, type Vec3 } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { adoptSkeleton, notesOnReplacing } from '../../rig/adopt-skeleton.ts';
import { type Character, type Joint, uniqueNames } from '../../rig/character.ts';
import { boneFrame } from './axes.ts';
import { bodyToWorld, flipped } from './body.ts';
import { type BodyVolume, sketchBones } from './bones.ts';
import { type PlacedBone, withChains } from './chain-bones.ts';
import { boneName, type NameStyle, type Part } from './naming.ts';
import { SKELETON_OPTIONS, type SkeletonOptions } from './options.ts';
import { RigTarget } from './rig-target.ts';
import { isSolid } from './sections.ts';
import { type BoneSketch, FORWARD } from './sketch.ts';

/** A marker outside the body by more than this fraction of its size is refused. */
const FARTHEST_MARKER = 0.05;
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
      ? [own, { ...bone, part, parent: bone.part, head: lerp(bone.head, bone.tail, atRoot ? 0.02 : 0.5) }]
      : [own];
  });
}

function requireOnBody({ mesh, bvh, voxels }: BodyVolume, markers: readonly (readonly [string, Vec3])[]): void {
  const far = FARTHEST_MARKER * boundsOf(mesh.positions).size;
  const stray = markers.find(([, point]) => !isSolid(voxels, point) && !bvh.nearest(point, { far }));
  if (stray)
    throw inputError(
      'not-applicable',
      `The marker "${stray[0]}" is far from the mesh. Markers are in the mesh's own units and axes, as glTF has them.`,
    );
}

function sketchHumanoid(volume: BodyVolume, markers: WholeMarkers, options: SkeletonOptions): BoneSketch[] {
  const { names, twist, fingers } = parseOptions(SKELETON_OPTIONS, options);
  const plain = sketchBones(volume, markers).filter(
    ({ part }) => fingers !== false || !DIGITS.some((digit) => part.startsWith(digit)),
  );
  const [x, , z] = plain[0].head;
  const root: BoneSketch = {
    part: 'root',
    parent: undefined,
    head: [x, volume.floor, z],
    tail: plain[0].head,
    bends: FORWARD,
  };
  const rooted = names === 'unreal' ? [root, { ...plain[0], parent: root.part }, ...plain.slice(1)] : plain;
  return twist ? withTwistBones(rooted, names) : rooted;
}

function placeHumanoid(bones: readonly BoneSketch[], style: NameStyle): PlacedBone[] {
  return bones.map((bone) => ({
    name: boneName(style, bone.part, bone.side),
    parent: bones.findIndex(({ part, side = bone.side }) => part === bone.parent && side === bone.side),
    head: bone.head,
    tail: bone.tail,
    frame: boneFrame(style, bone, bones),
    region: bone.part === 'head' ? 'head' : /^(pelvis|spine)/.test(bone.part) ? 'trunk' : 'limb',
  }));
}

/** A character with a new skeleton, and what that was built from. */
export interface Skeleton {
  readonly character: Character;
  readonly frame: BodyFrame;
  /** The heights of the body's lowest and highest points, in body space. */
  readonly floor: number;
  readonly top: number;
  /** A humanoid's bones in body space, which are its first joints. A creature has none. */
  readonly humanoid: readonly BoneSketch[];
}

/**
 * Builds the skeleton that some markers describe, in place of any that the character has. Markers far from the mesh
 * are refused, unless they are guessed: the user then needs the skeleton and its picture to correct them.
 * @example const { character: built, frame } = skeletonFrom(mesh, markers, {}, target);
 */
export function skeletonFrom(
  character: Character,
  given: AnyMarkers,
  options: SkeletonOptions,
  target: RigTarget,
  isGuessed: boolean = false,
): Skeleton {
  const { names } = parseOptions(SKELETON_OPTIONS, options);
  const markers = given.chin && completeMarkers(given);
  const frame = given.chin ? frameOfMarkers(markers as WholeMarkers) : frameOfCreature(given);
  const toWorld = bodyToWorld(frame);
  const toBody = (point: Vec3): Vec3 => transformPoint(invert(toWorld), point);
  const placed = markers && mapMarkers(markers, toBody);
  const chains = mapChains(completeChains(given.chains ?? {}, frame), toBody);
  const mirrors = (name: 'wrist' | 'ankle'): boolean =>
    placed !== undefined &&
    distance(placed.left[name], flipped(placed.right[name])) < 0.1 * distance(placed.neck, placed.spineRoot);
  const volume = target.volumeIn(frame, mirrors('wrist') && mirrors('ankle') && !given.chains);
  if (!isGuessed)
    requireOnBody(volume, [
      ...listMarkers(placed ?? {}).map(({ name, side, point }) => [side ? `${side}.${name}` : name, point] as const),
      ...Object.entries(chains).flatMap(([name, points]) =>
        points.map((point, i) => [`chains.${name}.${i}`, point] as const),
      ),
    ]);
  const humanoid = placed ? sketchHumanoid(volume, placed, options) : [];
  const bones = withChains(placeHumanoid(humanoid, names), chains, placed && names);
  const unique = uniqueNames(
    bones.map(({ name }) => name),
    'bone',
  );
  const joints = bones.map(
    ({ parent, frame: own }, i): Joint => ({ name: unique[i], parent, bind: multiply(toWorld, own), node: -1 }),
  );
  const built = { ...adoptSkeleton(character, { name: character.name, joints }), notes: notesOnReplacing(character) };
  return { character: built, frame, floor: volume.floor, top: boundsOf(volume.mesh.positions).high[1], humanoid };
}

/**
 * What engines will get wrong about the way that a character stands and its size. `isTurned` says that it is stood upright.
 * @example const notes = notesOnPlacement(skeleton, false);
 */
export function notesOnPlacement({ frame, floor, top, humanoid }: Skeleton, isTurned: boolean): string[] {
  const height = top - floor;
  return [
    ...(frame.up[1] > 0.99 || isTurned
      ? []
      : [
          'It does not stand along +Y, as glTF has it, so engines will show it lying down or upside down. "rig --upright" turns it.',
        ]),
    ...((height > 0.1 && height < 30) || humanoid.length === 0
      ? []
      : [`It is ${Number(height.toPrecision(3))} m tall, and was left that way. Check the units of its export.`]),
  ];
}

/**
 * Gives a character a skeleton in place of any that it has. A humanoid's bones have the axes of their style.
 * @example const rigged = buildSkeleton(character, guessMarkers(character).markers, { names: 'unreal' });
 */
export function buildSkeleton(
  character: Character,
  given: AnyMarkers,
  options: SkeletonOptions = {},
  target: RigTarget = new RigTarget(new Analysis(character)),
): Character {
  const skeleton = skeletonFrom(character, given, options, target);
  return { ...skeleton.character, notes: [...notesOnPlacement(skeleton, false), ...skeleton.character.notes] };
}
