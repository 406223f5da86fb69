// From observations to the few findings that a rigger reads.

import type { Analysis } from '../../anatomy/analysis.ts';
import { groupBy } from '../../core/numbers.ts';
import { distance, pointAt, type Vec3 } from '../../core/vector.ts';
import { listed } from '../../core/wording.ts';
import type { FindingCode } from './kinds.ts';
import { FIX, FIX_ALL, kindOf, MEASURED_CODES, remedyOf } from './kinds.ts';
import type { Severity, Verdict } from './limits.ts';
import { meshOf } from './limits.ts';

/** Something that is wrong with a character: where it shows, its likely cause and its remedy. */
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
  /** The largest distance by which it moves the skin in any pose, as a fraction of the character's size. */
  displacement?: number;
  /** In the bind pose, in metres. */
  place?: { centre: Vec3; radius: number };
  /** The other poses in which it shows. */
  alsoIn?: string[];
  /** The codes of what follows from it at the same place. */
  symptoms?: FindingCode[];
  /** The reason for which the config accepts it. */
  accepted?: string;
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
  const also = names.length === 0 ? '' : ` Also at ${listed(names, 3)}.`;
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
    displacement: others.reduce((most, { displacement }) => Math.max(most, displacement), worst.displacement),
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
  const leaders = verdicts.filter((each) => !followers.get(each)).sort((a, b) => b.value - a.value);
  const groups = groupBy(leaders, (verdict) => {
    const bone = bones[verdict.bones[0]];
    const apart =
      verdict.severity === 'error' && kindOf(verdict.code).listedByBone ? Math.min(bone?.index, bone?.twin) : '';
    return JSON.stringify([verdict.code, verdict.severity, verdict.accepted, apart, verdict.mesh]);
  });
  const symptoms = verdicts.filter((each) => followers.get(each));
  const rank = ([{ severity, code, accepted }]: readonly Verdict[]): number =>
    (accepted ? 200 : severity === 'error' ? 0 : 100) + MEASURED_CODES.indexOf(code);
  return [...groups.values()]
    .sort((a, b) => rank(a) - rank(b))
    .map((group) =>
      toFinding(
        analysis,
        group,
        symptoms.filter((verdict) => group.includes(followers.get(verdict) as Verdict)),
      ),
    );
}

/**
 * The findings of a list that another list lacks: none there has the same code and severity at one of the same bones.
 * @example const mended = findingsNotIn(before, after);
 */
export function findingsNotIn(findings: readonly Finding[], others: readonly Finding[]): Finding[] {
  const isSame = (a: Finding, b: Finding): boolean =>
    a.code === b.code &&
    a.severity === b.severity &&
    (a.bones.length === 0 || b.bones.length === 0 || a.bones.some((bone) => b.bones.includes(bone)));
  return findings.filter((finding) => !others.some((other) => isSame(finding, other)));
}
