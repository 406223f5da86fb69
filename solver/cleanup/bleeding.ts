import type { Analysis } from '../../anatomy/analysis.ts';
import { isDigit, type Role } from '../../anatomy/names.ts';
import { mainRole } from '../../anatomy/rig.ts';
import { smoothstep } from '../../core/numbers.ts';
import { distanceToSegment, pointAt } from '../../core/vector.ts';
import type { Character } from '../../rig/character.ts';
import type { EditScope } from './edit-scope.ts';

/** The strengths of `fix-bleeding`, weakest first. */
export const STRENGTHS = ['light', 'moderate', 'aggressive'] as const;

/** The fraction of bleeding weight that a moderate fix removes. */
const REDUCTION: Partial<Record<Role, number>> = {
  'upper-arm': 0.55,
  thigh: 0.55,
  forearm: 0.7,
  shin: 0.7,
  hand: 0.7,
  foot: 0.7,
};
const [FINGER_REDUCTION, OTHER_REDUCTION] = [0.9, 0.3];
const reductionOf = (role: Role): number => (isDigit(role) ? FINGER_REDUCTION : (REDUCTION[role] ?? OTHER_REDUCTION));

/** Each strength removes as much as this many moderate fixes would. */
const EXPONENTS: Record<(typeof STRENGTHS)[number], number> = { light: 0.5, moderate: 1, aggressive: 2.5 };

/**
 * How much a weight counts as bleeding: from 0 to 1 as the vertex lies one to two limb radii farther from that bone
 * than from its own.
 */
function bleedTest({ surface, rig, segmentation }: Analysis): (vertex: number, joint: number) => number {
  const { depth, radius } = segmentation;
  return (vertex: number, joint: number): number => {
    const { head, tail } = rig.bones[joint];
    return smoothstep(
      1,
      2,
      (distanceToSegment(pointAt(surface.positions, vertex), head, tail) - depth[vertex]) / radius[joint],
    );
  };
}

/** The weight that one bone has on vertices far from it. */
export interface Bleeding {
  readonly bone: string;
  readonly vertices: number;
  /** The fraction of the bone's area-weighted total that bleeds. */
  readonly share: number;
  readonly largest: number;
}

/**
 * The bones in scope whose weights bleed, the worst first.
 * @example const [worst] = findBleeding(new EditScope(analysis, {}));
 */
export function findBleeding(scope: EditScope): Bleeding[] {
  const { surface, rig } = scope.analysis;
  const { inScope, chosen, skinnedMeshes } = scope;
  const { offsets, joints, values } = scope.analysis.weights;
  const bleeds = bleedTest(scope.analysis);
  const tallies = rig.bones.map(() => ({ vertices: 0, far: 0, all: 0, largest: 0 }));
  for (let v = 0; v < surface.vertexCount; v++) {
    for (let i = offsets[v]; inScope[v] && i < offsets[v + 1] && skinnedMeshes.includes(surface.meshOf[v]); i++) {
      const tally = tallies[joints[i]];
      tally.all += values[i] * surface.areas[v];
      if (values[i] < 0.01 || bleeds(v, joints[i]) < 0.5) continue;
      tally.vertices++;
      tally.far += values[i] * surface.areas[v];
      tally.largest = Math.max(tally.largest, values[i]);
    }
  }
  const found = tallies.flatMap(({ vertices, far, all, largest }, joint) =>
    vertices > 0 && chosen?.[joint] !== false
      ? [{ bone: rig.bones[joint].name, vertices, share: far / (all || 1), largest }]
      : [],
  );
  return found.sort((a, b) => b.share - a.share);
}

/**
 * Reduces weights that are far from their bones.
 * @example const fixed = fixBleeding(scope, { strength: 'moderate' });
 */
export function fixBleeding(scope: EditScope, { strength }: { strength: (typeof STRENGTHS)[number] }): Character {
  const { rig } = scope.analysis;
  const bleeds = bleedTest(scope.analysis);
  const { owner } = scope.analysis.segmentation;
  const exponent = EXPONENTS[strength];
  const reduction = rig.bones.map(({ index }) => 1 - (1 - reductionOf(mainRole(rig, index))) ** exponent);
  return scope.edit(
    (row, v) => {
      const near = row.normalize().total((joint) => bleeds(v, joint) < 1);
      row.map((value, joint) => value * (1 - reduction[joint] * bleeds(v, joint)));
      // If every influence is far, renormalising would undo the reduction, so the vertex's own bone takes the rest.
      if (near === 0 && row.count > 0) row.add(owner[v], 1 - row.total());
    },
    { byBone: true },
  );
}
