// What the check's own measures say of weights that were just made.

import { pointAt } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { spreadIndices } from '../../geometry/overlap.ts';
import { SegmentSet } from '../../geometry/segment-set.ts';
import { kindOf, type MeasuredCode } from '../../metrics/findings/kinds.ts';
import { meshOf, type Verdict } from '../../metrics/findings/limits.ts';
import type { Finding } from '../../metrics/findings/verdicts.ts';
import type { Judgement, JudgeOptions } from '../../metrics/judge.ts';
import { type Character, vertexCountOf } from '../../rig/character.ts';
import { linksOf } from '../../rig/links.ts';
import { dominantJoint } from '../../rig/weights.ts';

/** A mesh that lags by more than this fraction of the character's size is not bound in any useful sense. */
const UNBOUND_FROM = 0.1;
const SAMPLES = 48;

/** Faults in the weights show without posing, which would take longer than making them. */
export const AT_REST = { poses: [], clips: false, skipWarningCodes: true } as const satisfies JudgeOptions;

const isFault = ({ code, severity, accepted }: Pick<Finding | Verdict, 'code' | 'severity' | 'accepted'>): boolean =>
  severity === 'error' && accepted === undefined && kindOf(code as MeasuredCode).category === 'cause';

/**
 * Those of some meshes of which a part is held by a bone far beyond its nearest. It takes a few samples, so that a quick
 * method pays for the check only where something may be wrong.
 * @example if (findSuspects(bound, [0, 1]).length > 0) judge(bound, AT_REST);
 */
export function findSuspects({ joints, meshes }: Character, chosen: readonly number[]): number[] {
  const links = linksOf(joints);
  const segments = new SegmentSet(links);
  const slack = UNBOUND_FROM * boundsOf(links.flatMap(({ tail }) => tail)).size;
  return chosen.filter((index) => {
    const { positions, weights } = meshes[index];
    const samples = spreadIndices(vertexCountOf(meshes[index]), SAMPLES);
    const astray = samples.filter((v) => {
      const [point, holder] = [pointAt(positions, v), weights ? dominantJoint(weights, v) : -1];
      // A large head or a fat trunk is far from all bones, and its own need not be the nearest.
      const reach = 2 * segments.measure(point) + slack;
      return !segments.within(reach).some((link) => link === holder || joints[link].parent === holder);
    });
    return astray.length > 0.1 * samples.length;
  });
}

/**
 * The errors in the weights of some meshes, which are given by name.
 * @example const faults = faultsOf(judge(bound, AT_REST), ['Body']);
 */
export function faultsOf({ analysis, verdicts }: Judgement, meshes: readonly string[]): Verdict[] {
  return verdicts.filter((verdict) => isFault(verdict) && meshes.includes(meshOf(analysis, verdict)));
}

/**
 * The names of those of some meshes that do not follow their bones.
 * @example findUnbound(judge(bound, AT_REST), ['Body']); // []
 */
export function findUnbound(judgement: Judgement, meshes: readonly string[]): string[] {
  return faultsOf(judgement, meshes)
    .filter(({ code, displacement }) => code === 'lagging-skin' && displacement > UNBOUND_FROM)
    .map((verdict) => meshOf(judgement.analysis, verdict));
}

/**
 * A note for each error that an operation left in some meshes.
 * @example const notes = notesOnFaults('bind', judgement, ['Body']);
 */
export function notesOnFaults(operation: string, { findings }: Judgement, meshes: readonly string[]): string[] {
  return findings
    .filter((finding) => isFault(finding) && meshes.includes(finding.mesh))
    .map(({ code, message }) => `The ${operation} left an error, ${code}: ${message}`);
}
