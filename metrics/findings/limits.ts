// From observations to verdicts: which limit applies, and whether a viewer could see it.

import type { Analysis } from '../../anatomy/analysis.ts';
import { FACE_ROLES, isDigit } from '../../anatomy/names.ts';
import { groupBy } from '../../core/numbers.ts';
import type { Vec3 } from '../../core/vector.ts';
import type { Pose } from '../../poses/pose.ts';
import { isExposed } from '../exposure.ts';
import type { Misweight } from '../misweights.ts';
import { blendsAt, displacementOf } from '../misweights.ts';
import { acceptVerdicts } from './acceptance.ts';
import type { FindingKind, Limit, MeasuredCode } from './kinds.ts';
import { kindOf, MEASURED_CODES } from './kinds.ts';
import type { Observation } from './observation.ts';

/** An error fails the check, and a warning does so only on request. */
export type Severity = 'error' | 'warning';

/** A number alone is the limit for an error. */
export type Limits = Partial<Record<MeasuredCode, Limit | number>>;

/** `*` in a name stands for any text. What is left out matches everything. */
export interface Scope {
  readonly pose?: string | undefined;
  readonly bone?: string | undefined;
  readonly mesh?: string | undefined;
}

/** The user's limits and accepted findings. */
export interface Rules {
  readonly limits?: Limits | undefined;
  /** Later ones win. */
  readonly overrides?: readonly (Scope & { readonly limits: Limits })[] | undefined;
  readonly accepted?: readonly Acceptance[] | undefined;
}

/** A known finding that does not fail the check. */
export interface Acceptance extends Scope {
  readonly code: MeasuredCode;
  readonly reason: string;
  /** The largest value that is accepted. */
  readonly max?: number | undefined;
  /** The sphere that it must lie in, in the bind pose, in metres. */
  readonly place?: { readonly centre: Vec3; readonly radius: number } | undefined;
}

/** An observation that passed a limit. */
export interface Verdict extends Observation {
  readonly severity: Severity;
  readonly limit: number;
  readonly displacement: number;
  readonly pose: string;
  readonly accepted: string | undefined;
}

/**
 * Whether a whole name matches a pattern in which `*` stands for any text.
 * @example matchesPattern('thigh*', 'thigh.L'); // true
 */
export function matchesPattern(pattern: string, name: string): boolean {
  return new RegExp(
    `^${pattern
      .split('*')
      .map((part) => part.replace(/[^\w\s]/g, '\\$&'))
      .join('.*')}$`,
    's',
  ).test(name);
}

/**
 * The name of the mesh that an observation is about, or an empty string.
 * @example const name = meshOf(analysis, observation);
 */
export function meshOf({ character, surface }: Analysis, { mesh, vertices }: Observation): string {
  return character.meshes[mesh ?? surface.meshOf[vertices[0]]]?.name ?? '';
}

/** What moves the skin by less than this fraction of the size is not seen: 2 mm on a person, and half that on a face or finger. */
const VISIBLE = { body: 0.0011, detail: 0.00055 };
/** The displacement is taken over so many of an observation's worst misweights. */
const SAMPLED = 48;

/** The first items, which are the worst, and as many spread over the rest. */
function sampleOf<Item>(items: readonly Item[]): Item[] {
  const stride = Math.ceil(items.length / SAMPLED);
  return items.filter((_, i) => i < SAMPLED || i % stride === 0);
}

/** The weights by which an observation's displacement is measured. */
function misweightsOf(analysis: Analysis, { code, vertices, misweights }: Observation): Misweight[] {
  const unweighted = (vertex: number): Misweight => ({
    vertex,
    weight: 1,
    holder: -1,
    owner: analysis.segmentation.owner[vertex],
  });
  const first = vertices.slice(0, SAMPLED);
  return sampleOf(misweights ?? (code === 'unweighted' ? first.map(unweighted) : blendsAt(analysis, first)));
}

/**
 * For each observation, the pose that it moves the skin most in, and how far, as a fraction of the size. Each pose is read
 * once, as a clip's frame is made when it is read.
 */
function worstPoses(
  analysis: Analysis,
  observations: readonly Observation[],
  poses: readonly Pose[],
): Map<Observation, { pose: string; displacement: number }> {
  const { surface } = analysis;
  const entries = observations.map((observation) => ({
    observation,
    pose: observation.pose ?? 'rest',
    displacement: observation.displacement ?? 0,
    rank: -Infinity,
  }));
  const byPose = groupBy(
    entries.filter(({ observation: { pose, displacement } }) => pose === undefined || displacement === undefined),
    ({ observation }) => observation.pose,
  );
  const sampled = (name: string | undefined): [(typeof entries)[number], Misweight[]][] =>
    (byPose.get(name) ?? []).map((entry) => [entry, misweightsOf(analysis, entry.observation)]);
  const inAnyPose = sampled(undefined);
  for (const pose of poses)
    for (const [entry, sample] of [...inAnyPose, ...sampled(pose.name)]) {
      const { name, matrices, stressed } = pose;
      const displacement =
        sample.reduce((most, misweight) => Math.max(most, displacementOf(surface, misweight, matrices)), 0) /
        surface.size;
      // Rounded, so that of poses that move it alike, one that works its bone is shown.
      const rank = Math.round(1000 * displacement) + (stressed.includes(entry.observation.bones[0]) ? 0.5 : 0);
      if (rank > entry.rank) Object.assign(entry, { pose: name, rank });
      entry.displacement = entry.observation.displacement ?? Math.max(entry.displacement, displacement);
    }
  return new Map(entries.map((entry) => [entry.observation, entry]));
}

/** The user's own limits for an observation, the later over the earlier. */
function givenLimit(code: MeasuredCode, rules: Rules, applies: (scope: Scope) => boolean): Limit {
  const layers = [rules.limits, ...(rules.overrides ?? []).filter(applies).map(({ limits }) => limits)].map(
    (limits) => limits?.[code],
  );
  return Object.assign({}, ...layers.map((limit) => (typeof limit === 'number' ? { error: limit } : limit)));
}

/** What the default limits are multiplied by at a displacement. */
function limitFactor({ atDisplacement, stricterFrom = Infinity }: FindingKind, displacement: number): number {
  return atDisplacement ? atDisplacement / displacement : Math.min(1, stricterFrom / displacement);
}

function isInScope(analysis: Analysis, scope: Scope, observation: Observation, pose: string): boolean {
  return (
    matchesPattern(scope.pose ?? '*', pose) &&
    matchesPattern(scope.mesh ?? '*', meshOf(analysis, observation)) &&
    (scope.bone === undefined ||
      observation.bones.some((bone) => matchesPattern(scope.bone as string, analysis.rig.bones[bone].name)))
  );
}

/** The lowest limit that any rule could put on a code at some severities. */
function lowestLimit(code: MeasuredCode, rules: Rules, levels: readonly Severity[] = ['warning', 'error']): number {
  const all = [kindOf(code), rules.limits?.[code], ...(rules.overrides ?? []).map(({ limits }) => limits[code])];
  return Math.min(
    ...all.flatMap((limit) => (typeof limit === 'number' ? limit : levels.map((level) => limit?.[level] ?? Infinity))),
  );
}

/**
 * Whether the defaults or some rule can make an error of a code.
 * @example canBeError('asymmetry', {}); // false
 */
export function canBeError(code: MeasuredCode, rules: Rules): boolean {
  return lowestLimit(code, rules, ['error']) < Infinity;
}

/**
 * A test for the observations that could pass some limit. The others need not be kept.
 * @example const suspects = observations.filter(mayPassLimit({ limits }));
 */
export function mayPassLimit(rules: Rules): (observation: Observation) => boolean {
  const floors = new Map(MEASURED_CODES.map((code) => [code, lowestLimit(code, rules)]));
  return ({ code, value, pinch = 0 }) => {
    const kind = kindOf(code);
    return !(
      value <= (floors.get(code) as number) * (kind.atDisplacement ?? kind.stricterFrom ?? 1) &&
      pinch <= (kind.pinch?.warning ?? Infinity)
    );
  };
}

/**
 * The observations that pass a limit. A limit that the user wrote applies as it stands. A default one gives no error for
 * what no pose makes visible. `poses` are those that ran, and `allPoses` gives the default ones as well, so that a fault in
 * the weights does not go unseen when only a few poses are asked for.
 * @example const verdicts = applyRules(analysis, observations, poses, () => poses, { limits });
 */
export function applyRules(
  analysis: Analysis,
  observations: readonly Observation[],
  poses: readonly Pose[],
  allPoses: () => readonly Pose[],
  rules: Rules,
): Verdict[] {
  const { bones } = analysis.rig;
  const suspects = observations.filter(mayPassLimit(rules));
  const inWeights = suspects.filter(({ pose }) => pose === undefined);
  const inRun = worstPoses(analysis, suspects, poses);
  const inDefaults = worstPoses(analysis, inWeights, inWeights.length > 0 ? allPoses() : []);
  const verdicts = [...inRun].flatMap(([observation, worst]): Verdict[] => {
    const { code, value, pinch = 0 } = observation;
    const kind = kindOf(code);
    const { pose } = worst;
    const displacement = Math.max(worst.displacement, inDefaults.get(observation)?.displacement ?? 0);
    const given = givenLimit(code, rules, (scope) => isInScope(analysis, scope, observation, pose));
    const isDetail = observation.bones.some(
      (bone) => isDigit(bones[bone].role) || FACE_ROLES.includes(bones[bone].role),
    );
    const isSeen = (): boolean =>
      kind.visible === 0 ||
      (displacement > (kind.visible ?? VISIBLE[isDetail ? 'detail' : 'body']) &&
        (kind.category !== 'cause' || isExposed(analysis, sampleOf(observation.vertices), [...poses, ...allPoses()])));
    const passed = (level: Severity): number | undefined => {
      if (given[level] !== undefined) return value > (given[level] ?? Infinity) ? (given[level] as number) : undefined;

      const usual = (kind[level] ?? Infinity) * limitFactor(kind, displacement);
      const usualPinch = Object.keys(given).length === 0 ? (kind.pinch?.[level] ?? Infinity) : Infinity;
      const limit = value > usual ? usual : pinch > usualPinch ? usualPinch : undefined;
      return limit !== undefined && level === 'error' && !isSeen() ? undefined : limit;
    };
    const errorLimit = passed('error');
    const limit = errorLimit ?? passed('warning');
    const severity = errorLimit === undefined || observation.harmless ? 'warning' : 'error';
    return limit === undefined ? [] : [{ ...observation, pose, displacement, severity, limit, accepted: undefined }];
  });
  return acceptVerdicts(analysis, verdicts, (verdict) =>
    (rules.accepted ?? []).filter(
      (entry) => entry.code === verdict.code && isInScope(analysis, entry, verdict, verdict.pose),
    ),
  );
}
