// Fits every body plan in every stance, and keeps the best.

import type { CreatureBody } from '../../anatomy/chain-markers.ts';
import type { BodyFrame } from '../../anatomy/rig.ts';
import { groupBy, maxBy, sum } from '../../core/numbers.ts';
import { type CreatureFit, fitCreatures } from './fit-creature.ts';
import { fitHumanoid, withArmsFromChest } from './fit-humanoid.ts';
import { stancesOf, turnedRound } from './frames.ts';
import { type Shape, ShapeView } from './shape.ts';

/** A plan that a skeleton can be built to. */
export type Body = 'humanoid' | CreatureBody;

/** The score of the generic plan, which any other must beat. */
const GENERIC_SCORE = 0.3;
/** An animal that faces against the convention of its up axis is this much less likely. */
const TURNED = 0.9;

/** A plan in a stance. */
export interface Candidate {
  readonly body: Body;
  readonly frame: BodyFrame;
  /** How well it fits, times the likelihood of the stance. */
  readonly score: number;
  readonly creature?: CreatureFit;
}

/**
 * The best candidate of each plan that fits at all, the best first.
 * @example const [{ body, frame }] = rankPlans(shapeOf(mesh));
 */
export function rankPlans(shape: Shape): Candidate[] {
  const stances = stancesOf(shape);
  const level = stances.find(({ frame }) => frame.up[1] > 0.5) ?? stances[0];
  const candidates: Candidate[] = [{ body: 'generic', frame: level.frame, score: GENERIC_SCORE }];
  for (const { frame, likelihood } of stances) {
    const views = [frame, turnedRound(frame)].map((facing) => new ShapeView(shape, facing));
    const first = fitHumanoid(views[0]);
    // The second search for arms is slow, and worth it only where a body stands on clear legs.
    const { score } = first.score > GENERIC_SCORE / likelihood && first.score < 0.9 ? withArmsFromChest(first) : first;
    candidates.push({ body: 'humanoid', frame, score: likelihood * score });
    for (const view of views)
      for (const creature of fitCreatures(view)) {
        const facing = view === views[0] ? 1 : TURNED;
        candidates.push({
          body: creature.body,
          frame: view.frame,
          score: likelihood * facing * creature.score,
          creature,
        });
      }
  }
  return [...groupBy(candidates, ({ body }) => body).values()]
    .map((rivals) => maxBy(rivals, ({ score }) => score) as Candidate)
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
}

/**
 * How far one plan stands out from the others, from 0 to 1: its share of the cubed scores.
 * @example const confidence = confidenceIn(ranked[0], ranked);
 */
export function confidenceIn({ score }: Candidate, ranked: readonly Candidate[]): number {
  return score ** 3 / sum(ranked.map((other) => other.score ** 3));
}
