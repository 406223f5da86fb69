// Weight on skin that belongs to another part of the body.

import { type Allowance, allowancesOf } from '../../anatomy/allowances.ts';
import type { Analysis } from '../../anatomy/analysis.ts';
import { hasSymmetricSkeleton, pointOpposite } from '../../anatomy/mirror-map.ts';
import { typeAt } from '../../anatomy/parts.ts';
import { jointsBetween } from '../../anatomy/rig.ts';
import { indicesWhere, sum } from '../../core/numbers.ts';
import { dot, pointAt, subtract } from '../../core/vector.ts';
import { percent } from '../../core/wording.ts';
import { weightOfSet } from '../../rig/weights.ts';
import { findIslands, type Island, isOpposite } from './islands.ts';
import type { MeasuredCode } from './kinds.ts';
import type { Observation } from './observation.ts';

/** Farther than this share of the size, an island is a stray whatever part it lies on. */
const REMOTE = 0.13;
/** On a symmetric body, a limb may hold this much more of a vertex than its twin holds of the place opposite. */
const BEYOND_TWIN = 0.2;

function codeOfIsland(analysis: Analysis, allowances: readonly Allowance[], island: Island): MeasuredCode | undefined {
  const { rig, segmentation } = analysis;
  const [bone, owner] = [rig.bones[island.bone], rig.bones[segmentation.owner[island.vertices[0]]]];
  const digits = rig.digitOf;
  const opposite = isOpposite(analysis, bone, island.vertices[0]);
  if (opposite && jointsBetween(rig, bone.twin, owner.index) <= 4) return 'cross-limb';
  // Between the fingers of one hand, finger bleed is the measure.
  if (digits[bone.index] >= 0 && digits[owner.index] >= 0 && !opposite && island.remoteness < REMOTE) return undefined;
  const rule = allowances.find(({ members, guarded }) => members[bone.index] && guarded[owner.index]);
  if (rule && island.remoteness < REMOTE && jointsBetween(rig, rule.bone, bone.index) === 0) return rule.kind;
  const loose = [bone, owner].some(({ role }) => ['other', 'hair', 'face', 'tail'].includes(role));
  const isNeighbour = loose || jointsBetween(rig, bone.index, owner.index) <= 2;
  return isNeighbour && island.remoteness < 0.12 ? undefined : 'stray-influence';
}

function describe(
  analysis: Analysis,
  code: MeasuredCode,
  bone: number,
  vertices: readonly number[],
  value: number,
): Observation {
  const { bones } = analysis.rig;
  const owner = analysis.segmentation.owner[vertices[0]];
  const message = `${bones[bone].name} holds ${percent(analysis.areaFraction(vertices))} of the surface on the skin of ${bones[owner].name}.`;
  return { code, value, bones: [bone, owner], vertices, message };
}

/** Separate pieces that move as one with a limb, such as a pauldron, a holster or long hair, are meant to. */
function wholeShells({ surface, weights }: Analysis, { members }: Allowance): boolean[] {
  const held = surface.shells.map(() => 0);
  for (let v = 0; v < surface.vertexCount; v++)
    held[surface.shellOf[v]] += surface.areas[v] * weightOfSet(weights, v, members);
  return held.map((area, shell) => area > 0.8 * surface.shells[shell].area);
}

function observeAllowance(analysis: Analysis, allowance: Allowance): Observation[] {
  const { surface, segmentation, weights, judged, types, rig } = analysis;
  const { kind, members, guarded, bone } = allowance;
  const whole = wholeShells(analysis, allowance);
  const reachesHome = new Set(
    indicesWhere(surface.vertexCount, (v) => members[segmentation.owner[v]]).map((v) => surface.shellOf[v]),
  );
  const exempt = (v: number): boolean =>
    (whole[surface.shellOf[v]] && reachesHome.has(surface.shellOf[v])) ||
    (kind === 'collar-drag' && typeAt(types, v) === 'hair');
  const nearRoot = members.map(
    (member, index) =>
      member && (kind === 'cross-limb' || kind === 'collar-drag' || jointsBetween(rig, bone, index) === 0),
  );
  const twins = rig.bones.map(({ twin }) => nearRoot[twin]);
  const comparable = (kind === 'torso-pull' || kind === 'hip-drag') && hasSymmetricSkeleton(rig);
  const twinShare = (v: number): number => {
    // On top of the shoulder, a plate on one side is reason enough for the two to differ.
    const onTop =
      kind === 'torso-pull' && dot(subtract(pointAt(surface.positions, v), rig.bones[bone].head), rig.frame.up) > 0;
    const hit = comparable && !onTop ? pointOpposite(surface, rig, v) : undefined;
    if (!hit) return 1;
    const [a, b, c] = [...surface.triangles.subarray(3 * hit.triangle, 3 * hit.triangle + 3)].map((corner) =>
      weightOfSet(weights, corner, twins),
    );
    // Where the two sides are cut differently, one blend may sit an edge further along, so the highest corner counts.
    return Math.max(...[a, b, c].filter((_, corner) => [1 - hit.u - hit.v, hit.u, hit.v][corner] > 0.02));
  };
  const excess = new Map<number, number>();
  for (let v = 0; v < surface.vertexCount; v++) {
    const share = judged[v] && guarded[segmentation.owner[v]] ? weightOfSet(weights, v, nearRoot) : 0;
    const over =
      share > 0.05 && !exempt(v)
        ? share - Math.min(allowance.at(v), share > BEYOND_TWIN ? twinShare(v) + BEYOND_TWIN : 1)
        : 0;
    if (over > 0) excess.set(v, over);
  }
  if (excess.size === 0) return [];
  const vertices = [...excess].sort(([, a], [, b]) => b - a).map(([v]) => v);
  return [
    describe(
      analysis,
      kind,
      bone,
      vertices,
      sum([...excess].map(([v, over]) => over * surface.areas[v])) / analysis.area,
    ),
  ];
}

export function observeMisplaced(analysis: Analysis): Observation[] {
  const allowances = allowancesOf(analysis);
  const groups = new Map<string, { code: MeasuredCode; islands: Island[] }>();
  for (const island of findIslands(analysis).sort((a, b) => b.amount - a.amount)) {
    const code = codeOfIsland(analysis, allowances, island);
    if (!code) continue;
    const group = groups.get(`${code} ${island.bone}`) ?? { code, islands: [] };
    group.islands.push(island);
    groups.set(`${code} ${island.bone}`, group);
  }
  const islands = [...groups.values()].map(({ code, islands: list }) =>
    describe(
      analysis,
      code,
      list[0].bone,
      list.flatMap((island) => island.vertices),
      sum(list.map((island) => island.amount)),
    ),
  );
  return [...islands, ...allowances.flatMap((allowance) => observeAllowance(analysis, allowance))];
}
