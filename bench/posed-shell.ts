// Turns an authored humanoid into what a generator makes: arms down, and everything fused into one shell.

import { Analysis } from '../anatomy/analysis.ts';
import type { PoseAngles } from '../anatomy/plans/pose-angles.ts';
import { IDENTITY, multiply, transformPoints } from '../core/transform.ts';
import { fillHidden, voxelise } from '../geometry/voxels.ts';
import { planPoses } from '../poses/plan.ts';
import type { Character } from '../rig/character.ts';
import { Skinner } from '../rig/skinning.ts';
import { assemble } from '../samples/assemble.ts';
import { surfaceNets } from '../samples/blobs.ts';
import { bodyOf } from '../solver/autorig/body.ts';

/** Arms that hang 10° from the body, which is against it on most. */
export const ARMS_DOWN: PoseAngles = { name: 'hanging', both: { arm: { raise: 10 } } };

/** The character with a pose as its bind pose. */
export function inPose(character: Character, pose: PoseAngles): Character {
  const { rig } = new Analysis(character);
  const [{ matrices }] = planPoses(character, rig, { poses: [pose.name], ownPoses: [pose] }).sets[0].poses();
  return {
    ...character,
    joints: character.joints.map((joint, index) => ({ ...joint, bind: multiply(matrices[index], joint.bind) })),
    meshes: character.meshes.map((mesh) => ({
      ...mesh,
      positions: mesh.weights
        ? Float64Array.from(new Skinner(mesh.positions, mesh.weights, matrices.length).pose(matrices))
        : transformPoints(matrices[mesh.parentJoint ?? -1] ?? IDENTITY, mesh.positions),
    })),
  };
}

/** The body as one bare shell, remeshed from `resolution` voxels along its longest side. */
export function remeshed(character: Character, resolution: number = 160): Character {
  const { solid, strides, centreOf } = fillHidden(voxelise(bodyOf(new Analysis(character)), resolution));
  const shape = surfaceNets(
    Float32Array.from(solid, (inside) => (inside ? -0.2 : 1)),
    strides,
    centreOf,
  );
  return assemble(character.name, [], [{ name: 'Body', shape, colour: [0.6, 0.6, 0.6] }]);
}
