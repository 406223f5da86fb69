// Whether a repair is kept.

import { groupBy } from '../../core/numbers.ts';
import { distance, pointAt } from '../../core/vector.ts';
import type { MeasuredCode } from '../../metrics/findings/kinds.ts';
import { kindOf } from '../../metrics/findings/kinds.ts';
import type { Severity, Verdict } from '../../metrics/findings/limits.ts';
import type { Judgement } from '../../metrics/judge.ts';
import { displacementOf } from '../../metrics/misweights.ts';

/** A finding that stays has improved when it falls to this fraction, and another has grown when it rises by this one. */
const IMPROVED = 0.7;

const GROWN = 1.02;

/** Chooses the verdicts that a repair is about. */
export type Concern = (verdict: Verdict) => boolean;

/** For each code, the sum over its bones of the worst value in any pose. */
function burdens(verdicts: readonly Verdict[], only?: Verdict['severity']): Map<MeasuredCode, number> {
  const worst = new Map<string, Verdict>();
  for (const verdict of verdicts.filter(({ accepted, severity }) => !accepted && (!only || severity === only))) {
    const key = `${verdict.code} ${verdict.bones[0]} ${verdict.mesh}`;
    if (verdict.value > (worst.get(key)?.value ?? 0)) worst.set(key, verdict);
  }
  const totals = new Map<MeasuredCode, number>();
  for (const { code, value } of worst.values()) totals.set(code, (totals.get(code) ?? 0) + value);
  return totals;
}

/**
 * Whether a finding has fallen far enough.
 * @example hasImproved(before.verdicts, after.verdicts, target, () => true);
 */
export function hasImproved(
  before: readonly Verdict[],
  after: readonly Verdict[],
  { code, severity }: Verdict,
  concerns: Concern,
): boolean {
  const burden = (verdicts: readonly Verdict[]): number =>
    burdens(verdicts.filter(concerns), severity === 'error' ? severity : undefined).get(code) ?? 0;
  return burden(after) <= IMPROVED * burden(before);
}

/** The skin at a fault must really move otherwise: a finding can also vanish because the fault has taken another shape. */
function changesMotion(before: Judgement, after: Judgement, targets: readonly Verdict[]): boolean {
  const { surface } = before.analysis;
  const poses = before.measuredSets.flatMap((set) => set.poses);
  let [wanted, moved] = [0, 0];
  for (const [name, verdicts] of groupBy(targets, ({ pose }) => pose)) {
    const pose = poses.find((each) => each.name === name);
    if (!pose) continue;
    const [from, to] = [before.analysis.pose(pose), after.analysis.pose(pose)];
    for (const misweight of verdicts.flatMap(({ misweights = [] }) => misweights)) {
      const { vertex } = misweight;
      const displacement = displacementOf(surface, misweight, pose.matrices);
      wanted += surface.areas[vertex] * displacement;
      moved += surface.areas[vertex] * Math.min(displacement, distance(pointAt(from, vertex), pointAt(to, vertex)));
    }
  }
  return moved >= (1 - IMPROVED) * wanted;
}

/** Stretch and collapse are least where nothing moves, so a repair must not buy them with lost motion. */
function losesMotion(before: Judgement, after: Judgement): boolean {
  const lagOf = ({ measuredSets }: Judgement): number =>
    measuredSets.flatMap(({ figures }) => Object.values(figures)).reduce((most, { lag }) => Math.max(most, lag), 0);
  return lagOf(after) > 1.1 * lagOf(before) + 5e-4;
}

/**
 * Whether a repair mends its targets, and makes nothing else worse.
 * @example if (isBetter(current, tried, targets, () => true)) current = tried;
 */
export function isBetter(before: Judgement, after: Judgement, targets: readonly Verdict[], concerns: Concern): boolean {
  const [{ code, severity }] = targets;
  const noneGrew = (only?: Severity): boolean => {
    const was = burdens(before.verdicts, only);
    return [...burdens(after.verdicts, only)].every(
      ([other, value]) => other === code || value <= (was.get(other) ?? 0) * GROWN,
    );
  };
  // Skin that is broken or on the wrong bone cannot show its milder faults, so mending it may bring warnings to light.
  const uncovers = severity === 'error' && ['invalid', 'cause'].includes(kindOf(code).category);
  return (
    hasImproved(before.verdicts, after.verdicts, targets[0], concerns) &&
    noneGrew('error') &&
    (uncovers || (noneGrew() && !losesMotion(before, after))) &&
    // The welded mesh that is posed has no seams.
    (code === 'seam-split' || changesMotion(before, after, targets))
  );
}
