// An upgrade must not fail a character that has not changed since its baseline was written.

import { kindOf } from '../metrics/findings/kinds.ts';
import type { Finding } from '../metrics/findings/verdicts.ts';
import type { Judgement } from '../metrics/judge.ts';

/** What a report says of a baseline that an earlier version of the measures wrote. */
export const OLDER_BASELINE_NOTE =
  'The baseline is from an earlier skinproof, and was compared by the poses and figures that it has. Run "skinproof update" on all poses to gate the newer ones too.';

const EXCUSE =
  'The character still matches a baseline from before this was checked. It counts once the baseline is updated.';

/**
 * Marks as accepted each finding that the earlier version of the measures would not have given, or not as severely.
 * @example excuseNewFindings(judge(hero).findings, judge(hero, { measuresVersion: 1 }));
 */
export function excuseNewFindings(findings: readonly Finding[], earlier: Judgement): Finding[] {
  const { measuresVersion } = earlier.analysis.rig;
  const wasFound = (finding: Finding): boolean =>
    earlier.verdicts.some(
      ({ code, severity, accepted }) =>
        code === finding.code &&
        !accepted &&
        (kindOf(code).since ?? 1) <= measuresVersion &&
        (severity === 'error' || finding.severity === 'warning'),
    );
  return findings.map((finding) =>
    finding.accepted === undefined && !wasFound(finding) ? { ...finding, accepted: EXCUSE } : finding,
  );
}
