import { Analysis } from '../anatomy/analysis.ts';
import { deformingBones } from '../anatomy/rig.ts';
import { range, sum } from '../core/numbers.ts';
import { distance, distanceToSegment, lerp } from '../core/vector.ts';
import type { Character } from '../rig/character.ts';

const SAMPLES = 8;

/**
 * The mean distance from the bones of each skeleton to those of the other, by length along them, as a share of the
 * longest side of the mesh: the symmetric bone-to-bone Chamfer distance.
 */
export function boneDistance(authored: Character, built: Character): number {
  const analyses = [authored, built].map((character) => new Analysis(character));
  const skeletons = analyses.map(({ rig }) => deformingBones(rig));
  const means = skeletons.map((bones, own) => {
    const lengths = bones.map(({ head, tail }) => distance(head, tail));
    const gaps = bones.map(({ head, tail }) =>
      sum(
        range(SAMPLES)
          .map((step) => lerp(head, tail, (step + 0.5) / SAMPLES))
          .map((point) =>
            Math.min(...skeletons[1 - own].map((other) => distanceToSegment(point, other.head, other.tail))),
          ),
      ),
    );
    return sum(gaps.map((gap, bone) => (gap / SAMPLES) * lengths[bone])) / sum(lengths);
  });
  return sum(means) / 2 / analyses[0].surface.size;
}
