// Spring bones for chains of hair and cloth: VRMC_springBone in VRM 1.0, and secondaryAnimation in VRM 0.x.

import type { GLTF } from '@gltf-transform/core';
import type { Analysis } from '../../anatomy/analysis.ts';
import { measureGirth } from '../../anatomy/free-limbs.ts';
import { looseKindOf } from '../../anatomy/loose-bones.ts';
import { range } from '../../core/numbers.ts';
import { invert, transformPoint } from '../../core/transform.ts';
import { distance, distanceToSegment, lerp, type Vec3 } from '../../core/vector.ts';
import { childrenOf, type Joint } from '../../rig/character.ts';

/** Hair keeps its style, while cloth is heavier and settles sooner. */
const SETTINGS = {
  hair: { stiffness: 0.9, gravityPower: 0.05, dragForce: 0.4 },
  cloth: { stiffness: 0.6, gravityPower: 0.1, dragForce: 0.5 },
} as const;
/** The thickness of a strand, as a fraction of the character's size. */
const HIT_RADIUS = 0.006;

/** A chain from its root to the joint that marks its tip. */
interface Spring {
  readonly kind: keyof typeof SETTINGS;
  readonly joints: readonly number[];
}

/** A capsule round a bone, with its ends in the bone's own space and its radius in metres. */
interface Collider {
  readonly bone: number;
  readonly ends: readonly [Vec3, Vec3];
  readonly radius: number;
}

/** What of the file's VRM data is added to. */
interface SpringData {
  VRM?: { secondaryAnimation?: { boneGroups?: object[]; colliderGroups?: object[] } };
  VRMC_springBone?: { specVersion: string; colliders?: object[]; colliderGroups?: object[]; springs?: object[] };
}

function findSprings({ character, rig }: Analysis, takes: (joint: Joint) => boolean): Spring[] {
  const { joints, nodes } = character;
  const children = childrenOf(joints.map(({ parent }) => parent));
  const kinds = joints.map((joint, index) =>
    takes(joint) && !nodes[joint.node].constraint ? looseKindOf(rig.bones[index]) : undefined,
  );
  // A spring may not branch, so the bone that several strands hang from stays still.
  const swings = (joint: number): boolean => kinds[joint] !== undefined && children[joint].length === 1;
  return kinds.flatMap((kind, root) => {
    if (!kind || !swings(root) || swings(joints[root].parent)) return [];
    const chain = [root];
    for (const joint of chain) if (swings(joint)) chain.push(children[joint][0]);
    return [{ kind, joints: chain }];
  });
}

/** Capsules in the body, each thin enough that no strand starts inside it. */
function findColliders(analysis: Analysis, springs: readonly Spring[], hitRadius: number): Collider[] {
  const { character, rig } = analysis;
  const [{ hips, spine, head, arms, legs }] = rig.humanoids;
  const girth = measureGirth(analysis);
  const moving = springs.flatMap(({ joints }) => joints.slice(1).map((joint) => rig.bones[joint].head));
  const body = [
    hips,
    ...spine,
    head ?? [],
    ...arms.map(({ upper }) => upper),
    ...legs.flatMap(({ upper, lower }) => [upper, lower]),
  ];
  return body.flat().flatMap((bone): Collider[] => {
    const { head: start, tail: end } = rig.bones[bone];
    const [from, to] = bone === head ? [lerp(start, end, 0.4), lerp(start, end, 0.5)] : [start, end];
    const room = Math.min(...moving.map((point) => distanceToSegment(point, from, to))) - hitRadius;
    const radius = Math.min(girth(bone, 0.5), room);
    const toLocal = invert(character.joints[bone].bind);
    return radius > 0 ? [{ bone, radius, ends: [transformPoint(toLocal, from), transformPoint(toLocal, to)] }] : [];
  });
}

/**
 * Adds a spring, and colliders in the body, for each chain of hair or cloth among the joints that `takes` accepts. The
 * file must be a VRM, and keeps the springs that it has. Returns how many were added.
 * @example const count = addSpringBones(json, analysis, ({ node }) => node, () => true);
 */
export function addSpringBones(
  json: GLTF.IGLTF,
  analysis: Analysis,
  nodeOf: (joint: Joint) => number,
  takes: (joint: Joint) => boolean,
): number {
  const { character, rig } = analysis;
  const springs = rig.humanoids.length > 0 ? findSprings(analysis, takes) : [];
  if (springs.length === 0) return 0;
  const hitRadius = HIT_RADIUS * rig.size;
  const colliders = findColliders(analysis, springs, hitRadius);
  const nodeAt = (joint: number): number => nodeOf(character.joints[joint]);
  const nameOf = ({ joints }: Spring): string => character.joints[joints[0]].name;
  const data = json.extensions as SpringData;
  if (data.VRM) {
    const { boneGroups = [], colliderGroups = [] } = data.VRM.secondaryAnimation ?? {};
    // VRM 0.x has only spheres, whose offsets are in Unity's axes, and it spells "stiffiness" so.
    const spheres = colliders.map(({ bone, ends, radius }) => {
      const count = Math.min(6, Math.ceil(distance(rig.bones[bone].head, rig.bones[bone].tail) / radius));
      const centres = range(count).map((i) => lerp(...ends, (i + 0.5) / count));
      return { node: nodeAt(bone), colliders: centres.map(([x, y, z]) => ({ offset: { x, y, z: -z }, radius })) };
    });
    const groups = springs.map((spring) => {
      const { stiffness, ...others } = SETTINGS[spring.kind];
      return {
        comment: nameOf(spring),
        stiffiness: stiffness,
        ...others,
        gravityDir: { x: 0, y: -1, z: 0 },
        center: -1,
        hitRadius,
        bones: [nodeAt(spring.joints[0])],
        colliderGroups: spheres.map((_, i) => colliderGroups.length + i),
      };
    });
    data.VRM.secondaryAnimation = {
      boneGroups: [...boneGroups, ...groups],
      colliderGroups: [...colliderGroups, ...spheres],
    };
    return springs.length;
  }
  const old = { specVersion: '1.0', colliders: [], colliderGroups: [], springs: [], ...data.VRMC_springBone };
  const capsules = colliders.map(({ bone, ends: [offset, tail], radius }) => ({
    node: nodeAt(bone),
    shape: { capsule: { offset, tail, radius } },
  }));
  const group = { name: 'body', colliders: capsules.map((_, i) => old.colliders.length + i) };
  const added = springs.map((spring) => ({
    name: nameOf(spring),
    joints: spring.joints.map((joint) => ({
      node: nodeAt(joint),
      hitRadius,
      ...SETTINGS[spring.kind],
      gravityDir: [0, -1, 0],
    })),
    colliderGroups: capsules.length > 0 ? [old.colliderGroups.length] : undefined,
  }));
  data.VRMC_springBone = {
    ...(data.VRMC_springBone ?? { specVersion: old.specVersion }),
    ...(capsules.length > 0 && {
      colliders: [...old.colliders, ...capsules],
      colliderGroups: [...old.colliderGroups, group],
    }),
    springs: [...old.springs, ...added],
  };
  json.extensionsUsed = [...new Set([...(json.extensionsUsed ?? []), 'VRMC_springBone'])];
  return springs.length;
}
