// The picture of helper joints.

import { Analysis } from '../anatomy/analysis.ts';
import { boneNamed } from '../anatomy/rig.ts';
import { helpers } from '../commands/helpers.ts';
import { writeAtomically } from '../commands/io/disk.ts';
import { transformPoint } from '../core/transform.ts';
import { direction, type Vec3 } from '../core/vector.ts';
import { planPoses } from '../poses/plan.ts';
import { type Pose, PoseBuilder } from '../poses/pose.ts';
import { lookAt } from '../renders/cameras.ts';
import { tileImages } from '../renders/image.ts';
import { encodePng } from '../renders/png.ts';
import { drawPose } from '../renders/shots.ts';
import type { Character } from '../rig/character.ts';

/** A pose, the joint to look at, where to look from, and the width of the view in metres. */
const SHOTS: readonly [string, string, Vec3, number][] = [
  ['elbow-curl', 'forearm.L', [0.1, 1, 0], 0.36],
  ['overhead', 'upper_arm.L', [0.3, 0, 1], 0.5],
  ['squat', 'thigh.L', [1, 0, -0.15], 0.95],
  ['wrung', 'hand.L', [0, 1, 0.3], 0.4],
];

function poseOf({ character, rig }: Analysis, name: string): Pose {
  if (name !== 'wrung') return planPoses(character, rig, { poses: [name] }).sets[0].poses()[0];
  const { index, parent, head } = rig.bones[boneNamed(rig.bones, 'hand.L')];
  const builder = new PoseBuilder(rig);
  builder.turnAbout(index, direction(rig.bones[parent].head, head), 150);
  return builder.toPose(name);
}

/** An elbow, a shoulder, a squat and a wrung wrist of the sample's body: without helpers above, and with them below. */
export async function pictureHelpers(hero: Character): Promise<void> {
  const body = { ...hero, meshes: hero.meshes.filter(({ name }) => name === 'Body') };
  const tiles = [body, await helpers(body)].flatMap((character) => {
    const analysis = new Analysis(character);
    return SHOTS.flatMap(([name, joint, from, span]) => {
      const pose = poseOf(analysis, name);
      const { index, head } = analysis.rig.bones[boneNamed(character.joints, joint)];
      const camera = lookAt(
        transformPoint(pose.matrices[index], head),
        from,
        from[1] === 1 ? [0, 0, -1] : [0, 1, 0],
        span,
      );
      return drawPose(analysis, pose, [camera], 260, undefined, true);
    });
  });
  await writeAtomically('docs/pictures/helpers.png', encodePng(tileImages(tiles, SHOTS.length)));
}
