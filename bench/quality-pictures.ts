// Close-ups of the places where weights go wrong, so that the figures can be checked by eye.

import type { Analysis } from '../anatomy/analysis.ts';
import { transformPoint } from '../core/transform.ts';
import { addScaled, scale } from '../core/vector.ts';
import type { Pose } from '../poses/pose.ts';
import { type Camera, lookAt, overview } from '../renders/cameras.ts';
import { tileImages } from '../renders/image.ts';
import { encodePng } from '../renders/png.ts';
import { drawPose } from '../renders/shots.ts';
import type { Character } from '../rig/character.ts';

/** A humanoid's hip from behind and in front, its knee and its shoulder. Any other body is shown whole. */
function viewsOf({ rig }: Analysis, poses: readonly Pose[]): [Pose, Camera][] {
  const { left, up, forward } = rig.frame;
  const [leg, arm] = [rig.humanoids[0]?.legs[0], rig.humanoids[0]?.arms[0]];
  const closeUp = (name: string, bone: number | undefined, ahead: number, span: number): [Pose, Camera][] => {
    const pose = poses.find((candidate) => candidate.name === name);
    if (!pose || bone === undefined) return [];
    const centre = transformPoint(pose.matrices[bone], rig.bones[bone].head);
    return [[pose, lookAt(centre, addScaled(scale(forward, ahead), left, 1), up, span * rig.size)]];
  };
  const closeUps = [
    ...closeUp('squat', leg?.upper, -0.5, 0.45),
    ...closeUp('stride', leg?.upper, 2, 0.45),
    ...closeUp('squat', leg?.lower, 0.4, 0.35),
    ...closeUp('overhead', arm?.upper, 5, 0.4),
  ];
  return closeUps.length > 0 ? closeUps : poses.slice(0, 4).map((pose) => [pose, overview(rig, pose)]);
}

/** A PNG with a row of views for each set of weights. */
export function sideBySide(shape: Analysis, characters: readonly Character[], poses: readonly Pose[]): Uint8Array {
  const views = viewsOf(shape, poses);
  const tiles = characters
    .map((character) => shape.with(character))
    .flatMap((analysis) => views.flatMap(([pose, camera]) => drawPose(analysis, pose, [camera], 300)));
  return encodePng(tileImages(tiles, views.length));
}
