import { fileNameFor } from '../gate/baseline.ts';
import type { PosePictures, ReportedFinding } from '../gate/report.ts';
import { best } from '../geometry/numbers.ts';
import type { Judgement } from '../metrics/judge.ts';
import { closeUps, overview } from '../renders/cameras.ts';
import { paintWeights, type Show } from '../renders/paints.ts';
import { drawMesh, drawPose } from '../renders/shots.ts';
import { paintFor, placeView, restPose } from '../renders/views.ts';
import { boneNamed } from '../rig/rig.ts';
import type { SavePicture } from './golden-folder.ts';

const SIZE = 260;
/** A rig with hundreds of single-joint poses shows only the most stretched. */
const MOST_POSES = 40;

export async function drawContactSheet({ subject, trials }: Judgement, save: SavePicture): Promise<PosePictures[]> {
  const shown = trials.map(({ poses, results }) => {
    const result = best(results, ({ metrics }) => metrics.stretchRms);
    return {
      pose: poses.find(({ name }) => name === result?.name) ?? poses[0],
      stretch: result?.metrics.stretchRms ?? 0,
    };
  });
  const least = shown.map(({ stretch }) => stretch).sort((a, b) => b - a)[MOST_POSES - 1] ?? 0;
  const sheet: PosePictures[] = [];
  const { rig } = subject;
  for (const { pose } of shown.filter(({ stretch }) => stretch >= least)) {
    const onlyHands =
      pose.stressed.length > 0 &&
      rig.hands.length > 0 &&
      pose.stressed.every((bone) => rig.hands.some(({ digits }) => digits.some(({ bones }) => bones.includes(bone))));
    const camera =
      (onlyHands || pose.name.startsWith('joint:') ? closeUps(rig, pose, 1)[0] : undefined) ?? overview(rig, pose);
    const draw = (show: Show): Promise<string> =>
      save(
        `${fileNameFor(pose.name)}-${show}`,
        drawPose(subject, pose, [camera], SIZE, paintFor(subject, pose, show), true)[0],
      );
    sheet.push({
      pose: pose.name,
      shaded: await draw('shaded'),
      stretch: await draw('stretch'),
      volume: await draw('volume'),
    });
  }
  return sheet;
}

/** A close-up of a finding in its pose, and the weights of the bone at fault at rest. */
export async function illustrate(
  { subject, trials }: Judgement,
  finding: ReportedFinding,
  name: string,
  save: SavePicture,
): Promise<ReportedFinding> {
  if (!finding.place) return finding;
  const rest = restPose(subject);
  const pose = trials.flatMap(({ poses }) => poses).find((candidate) => candidate.name === finding.pose) ?? rest;
  const mesh = subject.character.meshes.findIndex(({ name: own }) => own === finding.mesh);
  const colours = paintWeights(
    subject.weights,
    finding.bones.length > 0 ? boneNamed(subject.rig.bones, finding.bones[0]) : 0,
  );
  const pictures = {
    closeUp: await save(
      `${name}-close-up`,
      drawPose(subject, pose, [placeView(subject, pose, finding.place)], SIZE, undefined, true)[0],
    ),
    weights: await save(
      `${name}-weights`,
      drawMesh(subject, rest, placeView(subject, rest, finding.place), SIZE, mesh, colours),
    ),
  };
  return { ...finding, pictures };
}
