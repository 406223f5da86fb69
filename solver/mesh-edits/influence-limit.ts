import type { Analysis } from '../../anatomy/analysis.ts';
import { MAX_INFLUENCES, maxInfluenceCount } from '../../rig/weights.ts';
import type { BindOptions } from '../bind/options.ts';

/**
 * The most influences that an edit gives a vertex: what was asked for, or else what the character has, within its budget.
 * @example const limit = influenceLimit(analysis, { budgets: { influences: 2 } });
 */
export function influenceLimit(
  { weights }: Analysis,
  { maxInfluences, budgets }: Pick<BindOptions, 'maxInfluences' | 'budgets'>,
): number {
  const usual = Math.max(MAX_INFLUENCES.initial, maxInfluenceCount(weights));
  return maxInfluences ?? Math.min(budgets?.influences ?? Infinity, MAX_INFLUENCES.max, usual);
}
