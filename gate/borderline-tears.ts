// An edge is torn or it is not, so the rounding of an export can tip one that lies at the threshold.

import { clamp } from '../core/numbers.ts';
import type { Judgement } from '../metrics/judge.ts';
import { applyPose } from '../metrics/posed.ts';
import { tornAreaAt } from '../metrics/stretch.ts';
import type { Baseline } from './baseline.ts';

/** Positions of 14 bits and weights of 8 change the stretch of a short edge by up to about this fraction. */
const ROUNDING = 0.02;

/**
 * The figures of an export, in which the edges at the threshold of tearing count whichever way is nearer to the
 * baseline. Every other edge counts as it was measured.
 * @example changedFigures(expected.poses, settleBorderlineTears(expected.poses, actual.poses, judgement));
 */
export function settleBorderlineTears(
  before: Baseline['poses'],
  after: Baseline['poses'],
  { analysis, measuredSets }: Judgement,
): Baseline['poses'] {
  const settled = { ...after };
  for (const { set, poses, figures } of measuredSets)
    for (const name of Object.keys(figures)) {
      const [was, is] = [before[name]?.tornArea, after[name].tornArea];
      if (was === undefined || was === is) continue;
      // A clip's figure is the largest of its frames.
      const frames = set.kind === 'clip' ? poses : poses.filter((pose) => pose.name === name);
      const strictness = is > was ? 1 + ROUNDING : 1 - ROUNDING;
      const bound = Math.max(...frames.map((pose) => tornAreaAt(applyPose(analysis, pose), strictness)));
      settled[name] = { ...after[name], tornArea: clamp(was, Math.min(is, bound), Math.max(is, bound)) };
    }
  return settled;
}
