// What `separate` leaves torn: on generated meshes that are rigged with it, and on a hand whose fingers are fused.

import { basename } from 'node:path';
import type { Analysis } from '../anatomy/analysis.ts';
import { carriedBy } from '../anatomy/rig.ts';
import { readCharacter } from '../commands/io/character-files.ts';
import { separate } from '../commands/mesh-edits.ts';
import { rig } from '../commands/rig.ts';
import { decodeCharacter } from '../formats/decode.ts';
import { writeGlb } from '../formats/gltf/write.ts';
import { measureFingerBleed } from '../metrics/findings/fingers.ts';
import { type Judgement, judge } from '../metrics/judge.ts';
import { applyPose } from '../metrics/posed.ts';
import { measureStretch } from '../metrics/stretch.ts';
import type { Pose } from '../poses/pose.ts';
import type { Character } from '../rig/character.ts';
import { corpusFiles, printTable } from './corpus.ts';

/** The check of a character as it is read back from a file. */
async function judgeWritten(character: Character): Promise<Judgement> {
  const refuse = (): Promise<never> => Promise.reject(new Error('A .glb has no other files.'));
  return judge(await decodeCharacter('written.glb', await writeGlb(character), refuse), { clips: false });
}

const posesOf = ({ measuredSets }: Judgement): Pose[] => measuredSets.flatMap(({ poses }) => poses);

/** The edges that tear in at least one of some poses. */
const countTorn = (analysis: Analysis, poses: readonly Pose[]): number =>
  new Set(poses.flatMap((pose) => measureStretch(applyPose(analysis, pose)).torn)).size;

const errorsOf = ({ findings }: Judgement): string =>
  [...new Set(findings.flatMap(({ severity, code }) => (severity === 'error' ? code : [])))].join(', ') || 'none';

/** `onRigged` gets each rigged mesh, for a look at it. */
export async function benchGenerated(
  pattern: string = 'generated/*',
  onRigged?: (file: string, rigged: Character) => Promise<void>,
): Promise<void> {
  const rows: (string | number)[][] = [];
  for (const file of corpusFiles(pattern)) {
    const rigged = await rig(await readCharacter(file), { upright: true, separate: true });
    const judged = await judgeWritten(rigged);
    const [torn, { edgeCount }] = [countTorn(judged.analysis, posesOf(judged)), judged.analysis.surface.topology];
    rows.push([
      basename(file),
      rigged.body,
      edgeCount,
      torn,
      `${((100 * torn) / edgeCount).toFixed(3)}%`,
      errorsOf(judged),
    ]);
    await onRigged?.(file, rigged);
  }
  printTable(['mesh', 'body plan', 'edges', 'torn in any pose', 'share', 'errors of `check`'], rows);
}

export async function benchFusedFingers(): Promise<void> {
  const rows: (string | number)[][] = [];
  for (const file of corpusFiles('characters/fused.glb')) {
    const given = await readCharacter(file);
    for (const [stage, character] of [
      ['as it comes', given],
      ['after `separate`', await separate(given)],
    ] as const) {
      const judged = await judgeWritten(character);
      const { analysis } = judged;
      const inFingers = carriedBy(
        analysis.rig,
        ...analysis.rig.hands.flatMap(({ digits }) => digits.map(({ bones }) => bones[0])),
      );
      const handPoses = posesOf(judged).filter(
        ({ stressed }) => stressed.length > 0 && stressed.every((bone) => inFingers[bone]),
      );
      const bleed = `${(100 * measureFingerBleed(analysis)).toFixed(2)}%`;
      rows.push([stage, handPoses.length, countTorn(analysis, handPoses), bleed, errorsOf(judged)]);
    }
  }
  printTable(['fused.glb', 'hand poses', 'edges torn in them', 'finger bleed', 'errors of `check`'], rows);
}
