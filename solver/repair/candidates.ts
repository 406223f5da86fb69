// Other ways to bind a piece that the first way got wrong.

import { FACE_ROLES } from '../../anatomy/names.ts';
import type { MeshType } from '../../anatomy/parts.ts';
import { sum } from '../../core/numbers.ts';
import { listed } from '../../core/wording.ts';
import type { Verdict } from '../../metrics/findings/limits.ts';
import type { Judgement } from '../../metrics/judge.ts';
import type { Character } from '../../rig/character.ts';
import { gatherWeights, scatterWeights } from '../../rig/surface.ts';
import { Influences, mapWeights } from '../../rig/weights.ts';
import type { BindValues } from '../bind/options.ts';
import { restoreBones } from '../shared/smoothing.ts';
import { faultsOf } from './proof.ts';

/** A fault that moves the skin by less than this fraction of the character's size is not worth another bind. */
const GROSS = 0.05;
/** A candidate wins when the faults fall to this fraction. */
const IMPROVED = 0.5;

/** How to bind again with other settings, and how to judge the result. */
export interface Trials {
  readonly bind: (changes: Partial<BindValues>) => Promise<Character>;
  readonly judge: (candidate: Character) => Promise<Judgement>;
  readonly meshTypes: BindValues['meshTypes'];
  /** The names of the meshes that may change. */
  readonly meshes: readonly string[];
}

/**
 * Binds the shells that have gross faults in other ways: read as cloth, by plain heat, and through voxels. It keeps on them
 * whatever measures much better, and says so.
 * @example const { best, notes } = await tryCandidates(judge(bound, AT_REST), trials);
 */
export async function tryCandidates(first: Judgement, trials: Trials): Promise<{ best: Judgement; notes: string[] }> {
  const { surface, shellNames, types, rig } = first.analysis;
  const isFace = (joint: number): boolean => FACE_ROLES.includes(rig.bones[joint].role);
  const before = new Influences();
  const burdenOf = (judgement: Judgement): number =>
    sum(faultsOf(judgement, trials.meshes).map(({ displacement }) => displacement));
  const faultyShells = (judgement: Judgement): Set<number> =>
    new Set(
      faultsOf(judgement, trials.meshes)
        .filter(({ displacement }: Verdict) => displacement > GROSS)
        .flatMap(({ vertices }) => Array.from(vertices, (v) => surface.shellOf[v])),
    );
  // What the user stated is not read again.
  const readAs = (type: MeshType, shells: ReadonlySet<number>): Partial<BindValues> | undefined => {
    const doubtful = [...shells].filter((shell) => types.ofVertex[surface.shells[shell].firstVertex] !== 0);
    const guessed = Object.fromEntries(doubtful.map((shell) => [shellNames[shell], type]));
    return doubtful.length > 0 ? { meshTypes: { ...guessed, ...trials.meshTypes } } : undefined;
  };
  const candidates: [string, (shells: ReadonlySet<number>) => Partial<BindValues> | undefined][] = [
    ['as clothing', (shells) => readAs('clothing', shells)],
    ['by heat', () => ({ method: 'heat' })],
    ['through voxels', () => ({ method: 'voxel', voxelResolution: 128 })],
  ];
  let best = first;
  const notes: string[] = [];
  for (const [how, changesFor] of candidates) {
    const shells = faultyShells(best);
    const changes = shells.size > 0 ? changesFor(shells) : undefined;
    if (!changes) continue;
    const other = gatherWeights((await trials.bind(changes)).meshes, surface);
    const takes = (v: number): boolean => shells.has(surface.shellOf[v]);
    const { character, weights } = best.analysis;
    // The other methods know nothing of faces, so the face bones keep what they have.
    const mixed = mapWeights(
      weights,
      (row, v) =>
        takes(v) && restoreBones(row.clear().addVertex(other, v), before.clear().addVertex(weights, v), isFace),
    );
    const tried = await trials.judge(
      scatterWeights(character, surface, mixed, ({ name }) => trials.meshes.includes(name), takes),
    );
    if (burdenOf(tried) > IMPROVED * burdenOf(best)) continue;
    best = tried;
    notes.push(`Bound ${listed([...shells].map((shell) => shellNames[shell]))} again ${how}, which measured better.`);
  }
  return { best, notes };
}
