import { boneNamed } from '../anatomy/rig.ts';
import { maxBy } from '../core/numbers.ts';
import { type Work, yieldToSignal } from '../core/work.ts';
import { fileNameFor } from '../gate/baseline.ts';
import type { PosePictures, ReportedFinding } from '../gate/report.ts';
import { heatMapOf } from '../metrics/findings/kinds.ts';
import type { Judgement } from '../metrics/judge.ts';
import { closeUps, overview } from '../renders/cameras.ts';
import { paintWeights, type Show } from '../renders/paints.ts';
import { drawMesh, drawPose } from '../renders/shots.ts';
import { markPlace, paintFor, placeView, restPose } from '../renders/views.ts';
import type { SavePicture } from './io/golden-folder.ts';

const SIZE = 260;
/** A rig with hundreds of single-joint poses shows only the most stretched. */
const MAX_POSES = 40;

/**
 * Draws and saves a shaded, a stretch and a volume picture of each pose set.
 * @example const pictures = await drawContactSheet(judgement, save);
 */
export async function drawContactSheet(
  { analysis, measuredSets }: Judgement,
  save: SavePicture,
  work: Work = {},
): Promise<PosePictures[]> {
  const shown = measuredSets.map(({ poses, results }) => {
    const result = maxBy(results, ({ metrics }) => metrics.stretchRms);
    return {
      pose: poses.find(({ name }) => name === result?.name) ?? poses[0],
      stretch: result?.metrics.stretchRms ?? 0,
    };
  });
  const minStretch = shown.map(({ stretch }) => stretch).sort((a, b) => b - a)[MAX_POSES - 1] ?? 0;
  const sheet: PosePictures[] = [];
  const { rig } = analysis;
  for (const { pose } of shown.filter(({ stretch }) => stretch >= minStretch)) {
    await yieldToSignal(work);
    const onlyHands =
      pose.stressed.length > 0 &&
      rig.hands.length > 0 &&
      pose.stressed.every((bone) => rig.hands.some(({ digits }) => digits.some(({ bones }) => bones.includes(bone))));
    const camera =
      (onlyHands || pose.name.startsWith('joint:') ? closeUps(rig, pose, 1)[0] : undefined) ?? overview(rig, pose);
    const draw = (show: Show): Promise<string> =>
      save(
        `${fileNameFor(pose.name)}-${show}`,
        drawPose(analysis, pose, [camera], SIZE, paintFor(analysis, pose, show), true)[0],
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

/**
 * Adds two pictures to a finding that has a place: a close-up in its pose, and its first bone's weights at rest. A ring marks the
 * place in both.
 * @example const illustrated = await illustrate(judgement, finding, 'finding-1', save);
 */
export async function illustrate(
  { analysis, measuredSets }: Judgement,
  finding: ReportedFinding,
  name: string,
  save: SavePicture,
): Promise<ReportedFinding> {
  if (!finding.place) return finding;
  const rest = restPose(analysis);
  const pose = measuredSets.flatMap(({ poses }) => poses).find((candidate) => candidate.name === finding.pose) ?? rest;
  const mesh = analysis.character.meshes.findIndex(({ name: own }) => own === finding.mesh);
  const colours = paintWeights(
    analysis.weights,
    finding.bones.length > 0 ? boneNamed(analysis.rig.bones, finding.bones[0]) : 0,
  );
  const { place } = finding;
  const [posedView, restView] = [pose, rest].map((shown) => placeView(analysis, shown, place));
  const heatMap = paintFor(analysis, pose, heatMapOf(finding.code) ?? 'shaded');
  const [closeUp] = drawPose(analysis, pose, [posedView], SIZE, heatMap, true);
  const weights = drawMesh(analysis, rest, restView, SIZE, mesh, colours);
  const pictures = {
    closeUp: await save(`${name}-close-up`, markPlace(closeUp, analysis, pose, posedView, place)),
    weights: await save(`${name}-weights`, markPlace(weights, analysis, rest, restView, place)),
  };
  return { ...finding, pictures };
}
