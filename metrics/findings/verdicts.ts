// From observations to the few findings that a rigger reads.

import type { Analysis } from '../../anatomy/analysis.ts';
import { maxBy } from '../../core/numbers.ts';
import { transformPoint } from '../../core/transform.ts';
import { distance, pointAt, type Vec3 } from '../../core/vector.ts';
import type { Pose } from '../../poses/pose.ts';
import type { FindingCode, Limit, MeasuredCode } from './kinds.ts';
import { FIX, FIX_ALL, kindOf, MEASURED_CODES, remedyOf } from './kinds.ts';
import type { Observation } from './observation.ts';

export type Severity = 'error' | 'warning';

/** A number alone is the limit for an error. */
export type Limits = Partial<Record<MeasuredCode, Limit | number>>;

/** `*` in a name stands for any text. What is left out matches everything. */
export interface Scope {
  readonly pose?: string | undefined;
  readonly bone?: string | undefined;
  readonly mesh?: string | undefined;
}

export interface Rules {
  readonly limits?: Limits | undefined;
  /** Later ones win. */
  readonly overrides?: readonly (Scope & { readonly limits: Limits })[] | undefined;
  readonly accepted?: readonly (Scope & { readonly code: MeasuredCode; readonly reason: string })[] | undefined;
}

export interface Finding {
  code: FindingCode;
  severity: Severity;
  pose: string;
  mesh: string;
  bones: string[];
  message: string;
  cause: string;
  remedy: string;
  /** The remedy, where it is a command that can be pasted. */
  command?: string;
  /** What was measured, and the limit that it passed. */
  value?: number;
  limit?: number;
  /** In the bind pose, in metres. */
  place?: { centre: Vec3; radius: number };
  /** The other poses in which it shows. */
  alsoIn?: string[];
  /** The codes of what follows from it at the same place. */
  symptoms?: FindingCode[];
  /** The reason for which the config accepts it. */
  accepted?: string;
}

/** An observation that passed a limit. */
export interface Verdict extends Observation {
  readonly severity: Severity;
  readonly limit: number;
  readonly pose: string;
  readonly accepted: string | undefined;
}

export function matchesPattern(pattern: string, name: string): boolean {
  return new RegExp(
    `^${pattern
      .split('*')
      .map((part) => part.replace(/[^\w\s]/g, '\\$&'))
      .join('.*')}$`,
    's',
  ).test(name);
}

function meshOf({ character, surface }: Analysis, { mesh, vertices }: Observation): string {
  return character.meshes[mesh ?? surface.meshOf[vertices[0]]]?.name ?? '';
}

/** A fault in the weights is shown in the pose that pulls its place farthest from where it belongs. */
function tellingPose(
  { surface, segmentation }: Analysis,
  { vertices, bones, code }: Observation,
  poses: readonly Pose[],
): string {
  if (vertices.length === 0 || bones.length === 0) return 'rest';
  const point = pointAt(surface.positions, vertices[0]);
  const [bone, other = segmentation.owner[vertices[0]]] = bones;
  const pull = ({ matrices, stressed }: Pose): number => {
    const gap = distance(
      transformPoint(matrices[bone], point),
      bone === other && code === 'unweighted' ? point : transformPoint(matrices[other], point),
    );
    return Math.round((1000 * gap) / surface.size) + (stressed.includes(bone) ? 0.5 : 0);
  };
  return maxBy(poses, pull)?.name ?? 'rest';
}

export function applyRules(
  analysis: Analysis,
  observations: readonly Observation[],
  poses: readonly Pose[],
  rules: Rules,
): Verdict[] {
  const lowest = (code: MeasuredCode): number => {
    const all = [kindOf(code), rules.limits?.[code], ...(rules.overrides ?? []).map(({ limits }) => limits[code])];
    return Math.min(
      ...all.flatMap((limit) =>
        typeof limit === 'number' ? [limit] : [limit?.warning ?? Infinity, limit?.error ?? Infinity],
      ),
    );
  };
  const floors = new Map(MEASURED_CODES.map((code) => [code, lowest(code)]));
  return observations.flatMap((observation): Verdict[] => {
    const { code, value } = observation;
    if (value <= (floors.get(code) as number)) return [];
    const pose = observation.pose ?? tellingPose(analysis, observation, poses);
    const applies = (scope: Scope): boolean =>
      matchesPattern(scope.pose ?? '*', pose) &&
      matchesPattern(scope.mesh ?? '*', meshOf(analysis, observation)) &&
      (scope.bone === undefined ||
        observation.bones.some((bone) => matchesPattern(scope.bone as string, analysis.rig.bones[bone].name)));
    let limit: Limit = kindOf(code);
    for (const limits of [
      rules.limits,
      ...(rules.overrides ?? []).filter(applies).map((override) => override.limits),
    ]) {
      const given = limits?.[code];
      limit = { ...limit, ...(typeof given === 'number' ? { error: given } : given) };
    }
    if (observation.harmless) limit = { warning: limit.warning ?? limit.error ?? null };
    const severity = (['error', 'warning'] as const).find((level) => value > (limit[level] ?? Infinity));
    const accepted = rules.accepted?.find((entry) => entry.code === code && applies(entry))?.reason;
    return severity ? [{ ...observation, pose, severity, limit: limit[severity] as number, accepted }] : [];
  });
}

/** Quotes a name for a command line, so that a remedy can be pasted whatever a file calls its bones. */
export function quoted(name: string): string {
  return /^[\w./:@+-]+$/.test(name) && !name.startsWith('-') ? name : `'${name.replaceAll("'", `'\\''`)}'`;
}

function toFinding(analysis: Analysis, [worst, ...others]: readonly Verdict[], symptoms: readonly Verdict[]): Finding {
  const { surface, rig, character } = analysis;
  const kind = kindOf(worst.code);
  const mesh = meshOf(analysis, worst);
  const bones = [...new Set([worst, ...others].flatMap((verdict) => verdict.bones))].map(
    (bone) => rig.bones[bone].name,
  );
  const elsewhere = new Set(
    others.map((other) => other.bones[0]).filter((bone) => bone !== undefined && !worst.bones.includes(bone)),
  );
  const names = [...elsewhere].map((bone) => rig.bones[bone].name);
  const also =
    names.length === 0
      ? ''
      : ` Also at ${names.slice(0, 3).join(', ')}${names.length > 3 ? ` and ${names.length - 3} more` : ''}.`;
  const centre = worst.vertices.length > 0 ? pointAt(surface.positions, worst.vertices[0]) : undefined;
  const spread = worst.vertices
    .map((v) => distance(pointAt(surface.positions, v), centre as Vec3))
    .filter((gap) => gap < 0.15 * surface.size);
  const part = worst.code === 'rigid-bend' ? analysis.shellNames[surface.shellOf[worst.vertices[0]]] : mesh;
  const fill: Record<string, string> = {
    FILE: character.name,
    MESH: part,
    BONE: bones[0] ?? '',
    LIMIT: String(Math.min(8, worst.limit)),
  };
  const unbound = worst.code === 'unweighted' && worst.bones.length === 0;
  // Unless it is told to, `fix` leaves warnings alone.
  const fitting = worst.severity === 'warning' && kind.command === FIX ? FIX_ALL : kind.command;
  const fillIn = (text: string | undefined): string | undefined =>
    text?.replace(/FILE|MESH|BONE|LIMIT/g, (word) => quoted(fill[word]));
  const command = fillIn(unbound ? 'skinproof bind FILE -o FILE' : fitting);
  return {
    code: worst.code,
    severity: worst.severity,
    pose: worst.pose,
    mesh,
    bones,
    message: worst.message + also + (kind.category === 'budget' ? ` The limit is ${worst.limit}.` : ''),
    cause: unbound ? 'The mesh has no skin, and no bone carries it.' : kind.cause,
    remedy: remedyOf({ command, advice: fillIn(kind.advice) }),
    command,
    value: worst.value,
    limit: worst.limit,
    place: centre && { centre, radius: spread.reduce((a, b) => Math.max(a, b), 0.01 * surface.size) },
    alsoIn: [...new Set(others.map((other) => other.pose))].filter((pose) => pose !== worst.pose),
    symptoms: [...new Set(symptoms.map((symptom) => symptom.code))],
    accepted: worst.accepted,
  };
}

/** Folds symptoms into the errors that cause them, then joins what shares a code; errors that are apart stay apart. */
export function groupVerdicts(analysis: Analysis, verdicts: readonly Verdict[]): Finding[] {
  const { bones } = analysis.rig;
  const causes = verdicts.filter(
    ({ code, severity, accepted }) =>
      severity === 'error' &&
      !accepted &&
      ['invalid', 'cause'].includes(kindOf(code).category) &&
      code !== 'finger-bleed',
  );
  const places = causes.map(({ vertices }) => new Set(vertices));
  const causeOf = (verdict: Verdict): Verdict | undefined =>
    kindOf(verdict.code).category === 'symptom' && !verdict.accepted
      ? causes.find((_, i) => 4 * verdict.vertices.filter((v) => places[i].has(v)).length >= verdict.vertices.length)
      : undefined;
  const followers = new Map(verdicts.map((verdict) => [verdict, causeOf(verdict)]));
  const groups = new Map<string, Verdict[]>();
  for (const verdict of [...verdicts].filter((each) => !followers.get(each)).sort((a, b) => b.value - a.value)) {
    const bone = bones[verdict.bones[0]];
    const apart =
      verdict.severity === 'error' && kindOf(verdict.code).listedByBone ? Math.min(bone?.index, bone?.twin) : '';
    const key = JSON.stringify([verdict.code, verdict.severity, verdict.accepted, apart, verdict.mesh]);
    groups.set(key, [...(groups.get(key) ?? []), verdict]);
  }
  const rank = ([{ severity, code, accepted }]: readonly Verdict[]): number =>
    (accepted ? 200 : severity === 'error' ? 0 : 100) + MEASURED_CODES.indexOf(code);
  return [...groups.values()]
    .sort((a, b) => rank(a) - rank(b))
    .map((group) =>
      toFinding(
        analysis,
        group,
        verdicts.filter((verdict) => group.includes(followers.get(verdict) as Verdict)),
      ),
    );
}
