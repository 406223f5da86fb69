import type { Analysis } from '../../anatomy/analysis.ts';
import { groupBy, sum } from '../../core/numbers.ts';
import { counted } from '../../core/wording.ts';
import type { Misweight } from '../misweights.ts';
import type { WeightSurvey } from '../weight-survey.ts';
import type { Observation } from './observation.ts';

/** A bone with less of the surface than this has too few vertices for a mean. */
const LEAST_AREA = 0.004;
/** So many spikes on a bone's skin may be the peaks of small bones that lie under it. */
const SPARED_SPIKES = 2;

/**
 * Speckle, as the mean height of the spikes over the skin of each bone.
 * @example const noisy = observeNoise(analysis, survey).filter(({ value }) => value > 0.01);
 */
export function observeNoise(analysis: Analysis, { bumps }: WeightSurvey): Observation[] {
  const { surface, rig, segmentation } = analysis;
  const amountOf = ({ vertex, weight }: Misweight): number => weight * surface.areas[vertex];
  return [...groupBy(bumps, ({ owner }) => rig.bones[owner].main)].flatMap(([bone, spikes]): Observation[] => {
    const area = sum(rig.bones.map(({ index, main }) => (main === bone ? segmentation.area[index] : 0)));
    if (area < LEAST_AREA * analysis.area || spikes.length <= SPARED_SPIKES) return [];
    const misweights = spikes.toSorted((a, b) => amountOf(b) - amountOf(a));
    return [
      {
        code: 'noisy-weights',
        value: sum(misweights.slice(SPARED_SPIKES).map(amountOf)) / area,
        bones: [bone, misweights[0].holder],
        vertices: misweights.map(({ vertex }) => vertex),
        misweights,
        message: `${counted(spikes.length, 'vertex', 'vertices')} on ${rig.bones[bone].name} stand out from their neighbours, so the skin turns bumpy.`,
      },
    ];
  });
}
