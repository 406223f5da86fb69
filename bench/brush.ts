import { serialize } from 'node:v8';
import { Analysis } from '../anatomy/analysis.ts';
import { readCharacter } from '../commands/io/character-files.ts';
import { quantile, range } from '../core/numbers.ts';
import { addScaled, pointAt, scale } from '../core/vector.ts';
import type { Hit } from '../geometry/bvh.ts';
import { planPoses } from '../poses/plan.ts';
import type { Pose } from '../poses/pose.ts';
import { dominantJoint } from '../rig/weights.ts';
import { BRUSH_KINDS } from '../solver/paint/brush.ts';
import { Stroke } from '../solver/paint/stroke.ts';
import { PosedSkin } from '../studio/posed-skin.ts';
import { skinOf } from '../studio/skin.ts';
import { finishStroke } from '../studio/stroke-end.ts';
import { corpusFiles, printTable, shortName } from './corpus.ts';

/** The median seconds of the first dab of a stroke and of its end, over the body, for the slowest kind of brush. */
export interface StrokeTimes {
  /** The ray, the weights, and the positions, normals and colours of what it touched. */
  readonly dab: number;
  /** The new character and its welded weights, the copy that a worker is sent, and the next ray, which refits the BVH. */
  readonly end: number;
}

/** Times a stroke as the studio makes it, with the usual radius. */
export function timeStroke({ character, surface, rig, weights }: Analysis, pose: Pose): StrokeTimes {
  const skin = new PosedSkin(surface);
  skin.pose(weights, pose.matrices, 'linear');
  const timeAt = (kind: (typeof BRUSH_KINDS)[number], vertex: number): StrokeTimes => {
    const [bone, normal] = [dominantJoint(weights, vertex), pointAt(skin.normals, vertex)];
    const cast = (): Hit | undefined =>
      skin.cast(addScaled(pointAt(skin.points, vertex), normal, surface.size), scale(normal, -1));
    const started = performance.now();
    const brush = { kind, radius: 0.03 * surface.size, strength: 0.5, weight: 0.5, falloff: 'smooth' } as const;
    const stroke = new Stroke(surface, rig, weights, brush, {
      bone,
      locked: [],
      normalize: true,
      mirror: false,
      maxInfluences: 4,
    });
    const hit = cast();
    const changed = hit ? stroke.dab(hit) : [];
    skin.repaint(changed, stroke.weightsOf(changed), bone);
    const dabbed = performance.now();
    const finished = finishStroke(stroke, character, surface);
    skin.adopt(finished.weights);
    serialize(skinOf(finished.character));
    cast();
    return { dab: (dabbed - started) / 1000, end: (performance.now() - dabbed) / 1000 };
  };
  const places = range(41).map((step) => Math.floor(((step + 0.5) / 41) * surface.vertexCount));
  const times = BRUSH_KINDS.map((kind) => places.map((vertex) => timeAt(kind, vertex)));
  const slowest = (part: keyof StrokeTimes): number =>
    Math.max(
      ...times.map((ofKind) =>
        quantile(
          ofKind.map((time) => time[part]),
          0.5,
        ),
      ),
    );
  return { dab: slowest('dab'), end: slowest('end') };
}

/** Seconds for one dab. */
export const timeDab = (analysis: Analysis, pose: Pose): number => timeStroke(analysis, pose).dab;

/** Prints the times of a stroke on the densest character of the corpus. */
export async function benchStroke(): Promise<void> {
  const [file] = corpusFiles('characters/fused.glb');
  const analysis = new Analysis(await readCharacter(file));
  const [pose] = planPoses(analysis.character, analysis.rig, { poses: ['squat'] }).sets[0].poses();
  const { dab, end } = timeStroke(analysis, pose);
  printTable(
    ['character', 'a dab, ms', 'the end of a stroke, ms', 'in dabs'],
    [[shortName(file), 1000 * dab, 1000 * end, end / dab]],
  );
}
