import { Analysis } from '../../anatomy/analysis.ts';
import {
  completeMarkers,
  frameOfMarkers,
  listMarkers,
  type Markers,
  mapMarkers,
  type WholeMarkers,
} from '../../anatomy/markers.ts';
import { DIGITS } from '../../anatomy/names.ts';
import type { BodyFrame } from '../../anatomy/rig.ts';
import { inputError } from '../../core/errors.ts';
import { parseOptions } from '../../core/options.ts';
import { invert, multiply, transformPoint } from '../../core/transform.ts';
import { lerp } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { adoptSkeleton, notesOnReplacing } from '../../rig/adopt-skeleton.ts';
import type { Character, Joint } from '../../rig/character.ts';
import { boneFrame } from './axes.ts';
import { bodyToWorld } from './body.ts';
import { type BodyVolume, sketchBones } from './bones.ts';
import { boneName, type NameStyle, type Part } from './naming.ts';
import { SKELETON_OPTIONS, type SkeletonOptions } from './options.ts';
import { RigTarget } from './rig-target.ts';
import { isSolid } from './sections.ts';
import type { BoneSketch } from './sketch.ts';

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

function requireOnBody({ mesh, bvh, voxels }: BodyVolume, markers: WholeMarkers): void {
  const far = FARTHEST_MARKER * boundsOf(mesh.positions).size;
  const stray = listMarkers(markers).find(({ point }) => !isSolid(voxels, point) && !bvh.nearest(point, { far }));
  if (stray)
    throw inputError(
      'not-applicable',
      `The marker "${stray.side ? `${stray.side}.` : ''}${stray.name}" is far from the mesh. Markers are in the mesh's own units and axes, as glTF has them.`,
    );
}

function notesOnPlacement({ mesh, floor }: BodyVolume, { up }: BodyFrame): string[] {
  const height = boundsOf(mesh.positions).high[1] - floor;
  return [
    ...(up[1] > 0.99
      ? []
      : [
          'It does not stand along +Y, as glTF has it, and was left that way. Engines will show it lying down or upside down.',
        ]),
    ...(height > 0.1 && height < 30
      ? []
      : [`It is ${Number(height.toPrecision(3))} m tall, and was left that way. Check the units of its export.`]),
  ];
}

/**
 * Gives a character a humanoid skeleton in place of any that it has. The bones have the axes of their style.
 * @example const rigged = buildSkeleton(character, guessMarkers(character).markers, { names: 'unreal' });
 */
export function buildSkeleton(
  character: Character,
  given: Markers,
  options: SkeletonOptions = {},
  target: RigTarget = new RigTarget(new Analysis(character)),
): Character {
  const { names, twist, fingers } = parseOptions(SKELETON_OPTIONS, options);
  const markers = completeMarkers(given);
  const frame = frameOfMarkers(markers);
  const toWorld = bodyToWorld(frame);
  const volume = target.volumeIn(frame);
  const placed = mapMarkers(markers, (point) => transformPoint(invert(toWorld), point));
  requireOnBody(volume, placed);
  const plain = sketchBones(volume, placed).filter(
    ({ part }) => fingers !== false || !DIGITS.some((digit) => part.startsWith(digit)),
  );
  const [x, , z] = plain[0].head;
  const root: BoneSketch = {
    part: 'root',
    parent: undefined,
    head: [x, volume.floor, z],
    tail: plain[0].head,
    bends: [0, 0, 1],
  };
  const rooted = names === 'unreal' ? [root, { ...plain[0], parent: root.part }, ...plain.slice(1)] : plain;
  const bones = twist ? withTwistBones(rooted, names) : rooted;
  const joints = bones.map(
    (bone): Joint => ({
      name: boneName(names, bone.part, bone.side),
      parent: bones.findIndex(({ part, side = bone.side }) => part === bone.parent && side === bone.side),
      bind: multiply(toWorld, boneFrame(names, bone, bones)),
      node: -1,
    }),
  );
  return {
    ...adoptSkeleton(character, { name: character.name, joints }),
    notes: [...notesOnPlacement(volume, frame), ...notesOnReplacing(character)],
  };
}
