// Cuts fused limbs and fingers apart, and weights the skin round the cuts.

import type { Analysis } from '../../anatomy/analysis.ts';
import { type FreeLimb, findFreeLimbs } from '../../anatomy/free-limbs.ts';
import type { Rig } from '../../anatomy/rig.ts';
import { requireChoice } from '../../core/choices.ts';
import type { Work } from '../../core/work.ts';
import { planPoses } from '../../poses/plan.ts';
import type { RangeOptions } from '../../poses/ranges.ts';
import type { Character } from '../../rig/character.ts';
import { scatterWeights } from '../../rig/surface.ts';
import { weightDistance } from '../../rig/weights.ts';
import { bindCharacter } from '../bind/bind.ts';
import type { BindOptions } from '../bind/options.ts';
import { cutFusedLimbs, type MadeCut } from './cut-limbs.ts';
import { type Easing, easeStretch } from './ease-stretch.ts';
import { settleWebs } from './finger-webs.ts';
import { influenceLimit } from './influence-limit.ts';
import { blendRoundCuts } from './reweigh.ts';

/** One cut that `separate` made. */
export interface Cut {
  /** The limb or finger that was freed, such as "left arm". */
  readonly limb: string;
  /** Its first bone, and the bone that it was joined to. */
  readonly bone: string;
  readonly from: string;
  /** How far the two were joined along the limb, in metres. */
  readonly length: number;
}

/** What `separateLimbs` works by. The rest is for the bind round the cuts. */
export interface SeparateSettings
  extends Pick<BindOptions, 'bones' | 'roles' | 'meshTypes' | 'ranges' | 'budgets' | 'maxInfluences'> {
  readonly only?: readonly string[] | undefined;
}

const GROUPS = { arm: 'arms', leg: 'legs', digit: 'fingers' } as const;

function limbTest(rig: Rig, only: readonly string[] | undefined): (limb: FreeLimb) => boolean {
  const firstBone = ({ bones }: FreeLimb): string => rig.bones[bones[0]].name;
  for (const name of only ?? [])
    requireChoice('limb', name, [...Object.values(GROUPS), ...findFreeLimbs(rig).map(firstBone)]);
  return (limb: FreeLimb): boolean => !only || only.includes(GROUPS[limb.kind]) || only.includes(firstBone(limb));
}

/**
 * Finishes new weights on a separated mesh: the webs between cut fingers go to the palm, and edges that a pose would
 * overstretch are eased. Where there is nothing to do, the very character is returned.
 * @example const settled = settleWeights(analysis.with(bound), cuts, 4);
 */
export function settleWeights(
  analysis: Analysis,
  cuts: readonly Cut[],
  limit: number,
  ranges?: RangeOptions,
  easing?: Easing,
): Character {
  const { character, surface, rig, weights } = analysis;
  const isCut = (bone: number): boolean => cuts.some((cut) => cut.bone === rig.bones[bone].name);
  const hands = rig.hands.filter(({ digits }) => digits.some(({ bones }) => isCut(bones[0])));
  const webbed = hands.reduce((before, hand) => settleWebs(analysis, before, hand, limit), weights);
  const poses = planPoses(character, rig, { ranges, clips: false }).sets.flatMap((set) => set.poses());
  const settled = limit > 1 ? easeStretch(analysis, webbed, poses, limit, easing) : webbed;
  if (settled === weights) return character;
  const touched = (v: number): boolean => weightDistance(weights, v, settled, v) > 1e-5;
  return scatterWeights(character, surface, settled, (mesh) => mesh.weights !== undefined, touched);
}

function describeCut({ bones }: Rig, { limb, partner, length }: MadeCut): Cut {
  return { limb: limb.name, bone: bones[limb.bones[0]].name, from: bones[partner].name, length };
}

/**
 * Cuts fused limbs and fingers apart and closes both sides. Meshes that have weights get new ones round the cuts.
 * @example const { character, cuts } = await separateLimbs(new Analysis(hero), { only: ['fingers'] });
 */
export async function separateLimbs(
  given: Analysis,
  settings: SeparateSettings = {},
  work: Work = {},
): Promise<{ character: Character; cuts: Cut[] }> {
  const { analysis, made } = cutFusedLimbs(given, limbTest(given.rig, settings.only), work);
  const { character } = analysis;
  const cuts = made.filter(({ inLining }) => !inLining).map((cut) => describeCut(given.rig, cut));
  const include = character.meshes.flatMap(({ name, weights }) => (weights ? [name] : []));
  if (made.length === 0 || include.length === 0) return { character, cuts };

  const { bones, roles, meshTypes, ranges } = settings;
  const limit = influenceLimit(given, settings);
  const options = { bones, roles, meshTypes, ranges, include, maxInfluences: limit, overwrite: true };
  const rebound = analysis.with(await bindCharacter(character, options, work, analysis));
  const fresh = analysis.with(settleWeights(rebound, cuts, limit, ranges)).weights;
  const blended = blendRoundCuts(analysis, given.character, made, fresh, limit);
  return { character: blended, cuts };
}
