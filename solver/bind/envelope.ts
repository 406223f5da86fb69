import { deformingBones } from '../../anatomy/rig.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { pointAt } from '../../core/vector.ts';
import { SegmentSet } from '../../geometry/segment-set.ts';
import { buildWeights, type Weights } from '../../rig/weights.ts';
import { fillFromNearest } from '../shared/sampling.ts';

/** A bone's weight reaches zero where its capsule is this many of its radii farther away than the nearest capsule. */
const FALLOFF = 0.6;

/**
 * Envelope weights: falloff from a capsule round each bone, with the measured radius of its limb. It cannot fail.
 * @example const weights = envelopeWeights(rigged);
 */
export function envelopeWeights(rigged: RiggedSurface): Weights {
  const { surface, rig } = rigged;
  const bones = deformingBones(rig);
  const { radius, area } = rigged.segmentation;
  const radii = bones.map(({ index }) => (area[index] > 0 ? radius[index] : 0) + 1e-4 * rig.size);
  const segments = new SegmentSet(bones);
  return buildWeights(surface.vertexCount, (row, vertex) => {
    const near = segments.within(3 * segments.measure(pointAt(surface.positions, vertex)));
    const outside = near.map((slot) => segments.distanceTo(slot) - 0.6 * radii[slot]);
    const least = Math.min(...outside);
    near.forEach((slot, i) => {
      const fade = Math.min(
        1,
        3 - segments.distanceTo(slot) / Math.min(...near.map((other) => segments.distanceTo(other))),
      );
      row.add(
        bones[slot].index,
        Math.max(0, 1 - (outside[i] - least) / (FALLOFF * radii[slot])) ** 2 * Math.max(fade, 1e-6),
      );
    });
    row.dropZeros().normalize();
  });
}

/**
 * Fills unweighted vertices from the closest weighted surface, or else from the envelopes.
 * @example const complete = withoutGaps(rigged, weights);
 */
export function withoutGaps(rigged: RiggedSurface, weights: Weights): Weights {
  const { surface } = rigged;
  let envelope: Weights | undefined;
  return fillFromNearest(surface, weights, (row, v) => {
    envelope ??= envelopeWeights(rigged);
    row.addVertex(envelope, v);
  });
}
