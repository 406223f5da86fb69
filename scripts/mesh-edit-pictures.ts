// The picture of the mesh edits.

import { Analysis } from '../anatomy/analysis.ts';
import { writeAtomically } from '../commands/io/disk.ts';
import { chains, refine, separate } from '../commands/mesh-edits.ts';
import { bind } from '../commands/solve.ts';
import { planPoses } from '../poses/plan.ts';
import { type Camera, lookAt, overview } from '../renders/cameras.ts';
import { type Image, tileImages } from '../renders/image.ts';
import { encodePng } from '../renders/png.ts';
import { drawPose } from '../renders/shots.ts';
import type { Character } from '../rig/character.ts';
import { coarseLegsSample } from '../samples/coarse-legs.ts';
import { fusedBodySample } from '../samples/fused-body.ts';
import { fusedHandSample } from '../samples/fused-hand.ts';
import { looseClothesSample } from '../samples/loose-clothes.ts';

/** A character in a pose, or at rest if it cannot take that pose. */
function draw(character: Character, name: string, camera?: Camera): Image {
  const analysis = new Analysis(character);
  const poses = planPoses(character, analysis.rig, {}).sets.flatMap((set) => set.poses());
  const pose = poses.find((each) => each.name === name) ?? poses[0];
  return drawPose(analysis, pose, [camera ?? overview(analysis.rig, pose)], 260, undefined, true)[0];
}

/** Fused limbs, fused fingers, coarse knees and loose clothes: as they come above, and after their edit below. */
export async function pictureMeshEdits(): Promise<void> {
  const shots: [Character, (character: Character) => Promise<Character>, string, Camera?][] = [
    [fusedBodySample({ arms: 'akimbo' }), separate, 'overhead'],
    [fusedHandSample(), separate, 'point'],
    [coarseLegsSample(), refine, 'stride', lookAt([0, 0.55, 0.1], [1, 0, 0], [0, 1, 0], 1.2)],
    [looseClothesSample(), chains, 'swing', lookAt([0, 0.92, 0], [1, 0.1, 0.45], [0, 1, 0], 2)],
  ];
  const [above, below]: Image[][] = [[], []];
  for (const [sample, edit, pose, camera] of shots) {
    const bound = await bind(sample, { verify: false });
    above.push(draw(bound, pose, camera));
    below.push(draw(await edit(bound), pose, camera));
  }
  await writeAtomically('docs/pictures/mesh-edits.png', encodePng(tileImages([...above, ...below], shots.length)));
}
