import { findHeldProps } from '../../anatomy/held-props.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { pickWeights, replaceWeights } from '../../rig/weight-sets.ts';
import { mapWeights, type Weights } from '../../rig/weights.ts';

/**
 * Gives a prop that is fused to a hand to that hand alone, so that it does not bend.
 * @example const held = holdProps(rigged, fitted);
 */
export function holdProps({ surface, rig }: RiggedSurface, start: Weights): Weights {
  return findHeldProps(surface, rig).reduce((weights, { hand, vertices, fractions }) => {
    const rows = mapWeights(pickWeights(weights, vertices), (row, i) =>
      row.map((value) => value * (1 - fractions[i])).add(hand, fractions[i]),
    );
    return replaceWeights(weights, vertices, rows);
  }, start);
}
