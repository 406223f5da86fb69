// Puts helper joints into a skeleton, and makes the twist bones that it has follow the wrist.

import type { Rig } from '../../anatomy/rig.ts';
import { clamp, groupBy, maxBy } from '../../core/numbers.ts';
import {
  axisOf,
  compose,
  conjugate,
  degreesOf,
  IDENTITY,
  invert,
  multiply,
  multiplyRotations,
  rotationBetween,
  transformPoint,
} from '../../core/transform.ts';
import { direction, dot, normalize, parameterAlong, scale, XYZ } from '../../core/vector.ts';
import { sampleTrack } from '../../poses/clips.ts';
import type { Pose } from '../../poses/pose.ts';
import { type Character, type Joint, type SceneNode, worldMatrices } from '../../rig/character.ts';
import { asTransformOf, constraintsOf, runConstraints } from '../../rig/constraints.ts';
import { helperConstraint, helperName, isHelperName } from '../../rig/helper-names.ts';
import { isWrist, type Site, twistBonesBefore } from './sites.ts';

/** A site with the joints that serve it, in the order of its percentages. */
export interface HelpedSite extends Site {
  readonly helpers: readonly number[];
}

/**
 * A character with the helpers of some sites as new leaves, which hold no weight yet.
 * @example const { character, helped } = withHelperJoints(hero, rig, sites);
 */
export function withHelperJoints(
  character: Character,
  rig: Rig,
  sites: readonly Site[],
): { character: Character; helped: HelpedSite[] } {
  const [nodes, joints]: [SceneNode[], Joint[]] = [[...character.nodes], [...character.joints]];
  const world = worldMatrices(character.nodes);
  const helped = sites.map((site) => {
    const [source, parent] = [joints[site.joint], rig.parents[site.joint]];
    const above = joints[parent];
    const local = asTransformOf(nodes[source.node], multiply(invert(world[above.node]), world[source.node]));
    const helpers = site.percentages.map((percentage) => {
      const along = transformPoint(invert(above.bind), rig.bones[site.joint].head);
      const transform =
        site.motion === 'bend'
          ? local
          : {
              translation: scale(along, percentage / 100),
              rotation: rotationBetween(XYZ[1], along),
              scale: [1, 1, 1] as const,
            };
      const name = helperName(source.name, site.motion, percentage);
      const node =
        nodes.push({
          name,
          parent: above.node,
          ...transform,
          constraint: helperConstraint(source.node, site.motion, percentage),
        }) - 1;
      return joints.push({ name, parent, node, bind: multiply(above.bind, compose(transform)) }) - 1;
    });
    return { ...site, helpers };
  });
  // Where the nodes do not stand in the bind pose, a helper is bound where its constraint puts it in that pose.
  const turned = runConstraints(
    constraintsOf({ nodes, joints }),
    joints.map(() => IDENTITY),
  );
  for (const helper of helped.flatMap(({ helpers }) => helpers))
    joints[helper] = { ...joints[helper], bind: multiply(turned[helper], joints[helper].bind) };
  return { character: { ...character, nodes, joints }, helped };
}

/**
 * The sites whose helpers a character has already.
 * @example const isHelped = helpedSitesOf(character).length > 0;
 */
export function helpedSitesOf({ nodes, joints }: Character): HelpedSite[] {
  const helpers = joints.flatMap(({ name, node }, index) => {
    const { constraint } = nodes[node];
    const joint = joints.findIndex((each) => each.node === constraint?.source);
    return constraint && joint >= 0 && isHelperName(name) ? { index, joint, constraint } : [];
  });
  return [
    ...groupBy(
      helpers.sort((a, b) => a.constraint.weight - b.constraint.weight),
      ({ joint }) => joint,
    ),
  ].map(([joint, members]) => ({
    joint,
    motion: members[0].constraint.kind === 'roll' ? 'twist' : 'bend',
    percentages: members.map(({ constraint }) => Math.round(100 * constraint.weight)),
    helpers: members.map(({ index }) => index),
  }));
}

function isTurnedByClips({ clips, nodes }: Character, node: number): boolean {
  const undo = conjugate(nodes[node].rotation);
  return clips.some(({ tracks }) =>
    tracks.some(
      (track) =>
        track.node === node &&
        track.path === 'rotation' &&
        track.times.some((time) => degreesOf(multiplyRotations(undo, sampleTrack(track, time))) > 2),
    ),
  );
}

/**
 * Gives a roll constraint to the forearms' twist bones that nothing turns: no clip, no constraint and no chain. Each takes
 * as much of the wrist's twist as it lies along the forearm.
 * @example const { character, helped } = withTwistBonesDriven(hero, rig);
 */
export function withTwistBonesDriven(character: Character, rig: Rig): { character: Character; helped: HelpedSite[] } {
  const { joints } = character;
  const nodes = [...character.nodes];
  const helped = rig.bones
    .filter(({ index }) => isWrist(rig, index))
    .flatMap(({ index: joint, parent, head }): HelpedSite[] => {
      const elbow = rig.bones[parent].head;
      const driven = twistBonesBefore(rig, joint)
        .map((bone) => {
          const { node, bind } = joints[bone];
          const alignment = (axis: number): number =>
            Math.abs(dot(normalize(axisOf(bind, axis)), direction(elbow, head)));
          const axis = maxBy([0, 1, 2], alignment) as number;
          const isSibling = [node, joints[joint].node].every((each) => nodes[each].parent === joints[parent].node);
          const fits =
            isSibling && alignment(axis) > 0.98 && !nodes[node].constraint && !isTurnedByClips(character, node);
          return {
            bone,
            node,
            axis,
            fits,
            percentage: Math.round(100 * clamp(parameterAlong(rig.bones[bone].head, elbow, head), 0.25, 0.9)),
          };
        })
        .sort((a, b) => a.percentage - b.percentage);
      if (driven.length === 0 || !driven.every(({ fits }) => fits)) return [];
      for (const { node, axis, percentage } of driven)
        nodes[node] = {
          ...nodes[node],
          constraint: { kind: 'roll', source: joints[joint].node, axis: XYZ[axis], weight: percentage / 100 },
        };
      return [
        {
          joint,
          motion: 'twist',
          percentages: driven.map(({ percentage }) => percentage),
          helpers: driven.map(({ bone }) => bone),
        },
      ];
    });
  // The joints are copied too, so that no analysis of the old constraints is taken for this character's.
  return { character: helped.length > 0 ? { ...character, nodes, joints: [...joints] } : character, helped };
}

/**
 * The same poses for a skeleton that has gained leaves and constraints.
 * @example const extended = extendPoses(poses, helpedRig);
 */
export function extendPoses(poses: readonly Pose[], { bones, constraints }: Rig): Pose[] {
  return poses.map((pose) => ({
    ...pose,
    matrices: runConstraints(
      constraints,
      bones.map(({ index, parent }) => pose.matrices[index] ?? pose.matrices[parent]),
    ),
  }));
}
