// Other ways to bind a piece that the first way got wrong.

import { FACE_ROLES } from '../../anatomy/names.ts';
import type { MeshType } from '../../anatomy/parts.ts';
import { sum } from '../../core/numbers.ts';
import { listed } from '../../core/wording.ts';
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
  /** Repairs faults where they lie, if that is allowed. */
  readonly mend?: (judgement: Judgement) => Promise<Judgement>;
  readonly meshTypes: BindValues['meshTypes'];
  /** The names of the meshes that may change. */
  readonly meshes: readonly string[];
}

interface Candidate {
  readonly how: string;
  readonly isFit?: boolean;
  readonly changesFor: (shells: ReadonlySet<number>) => Partial<BindValues> | undefined;
}

/**
 * Binds the shells that have gross faults in other ways: read as cloth, by plain heat, and through voxels. It keeps whatever
 * measures much better, on the skin of the bones at fault, and says so. Its result is mended.
 * @example const { best, notes } = await tryCandidates(judge(bound, AT_REST), trials);
 */
export async function tryCandidates(first: Judgement, trials: Trials): Promise<{ best: Judgement; notes: string[] }> {
  const { surface, shellNames, types, rig, segmentation } = first.analysis;
  const isFace = (joint: number): boolean => FACE_ROLES.includes(rig.bones[joint].role);
  const before = new Influences();
  const burdenOf = (judgement: Judgement): number =>
    sum(faultsOf(judgement, trials.meshes).map(({ displacement }) => displacement));
  // What the user stated is not read again.
  const readAs = (type: MeshType, shells: ReadonlySet<number>): Partial<BindValues> | undefined => {
    const doubtful = [...shells].filter((shell) => types.ofVertex[surface.shells[shell].firstVertex] !== 0);
    const guessed = Object.fromEntries(doubtful.map((shell) => [shellNames[shell], type]));
    return doubtful.length > 0 ? { meshTypes: { ...guessed, ...trials.meshTypes } } : undefined;
  };
  const candidates: Candidate[] = [
    { how: 'as clothing', isFit: true, changesFor: (shells) => readAs('clothing', shells) },
    { how: 'by heat', changesFor: () => ({ method: 'heat' }) },
    { how: 'through voxels', changesFor: () => ({ method: 'voxel', voxelResolution: 128 }) },
  ];
  let best = first;
  let mended: Judgement | undefined;
  const mendOnce = async (): Promise<Judgement> => {
    mended = best === mended ? best : ((await trials.mend?.(best)) ?? best);
    return mended;
  };
  const notes: string[] = [];
  for (const { how, isFit, changesFor } of candidates) {
    // Another method gives up the fit, so a repair comes first.
    if (!isFit) best = await mendOnce();
    const gross = faultsOf(best, trials.meshes).filter(({ displacement }) => displacement > GROSS);
    const faulty = gross.flatMap(({ vertices }) => [...vertices]);
    const shells = new Set(faulty.map((v) => surface.shellOf[v]));
    const changes = shells.size > 0 ? changesFor(shells) : undefined;
    if (!changes) continue;
    const other = gatherWeights((await trials.bind(changes)).meshes, surface);
    const takes = (v: number): boolean => shells.has(surface.shellOf[v]);
    const { character, weights } = best.analysis;
    const involved = new Set([...gross.flatMap(({ bones }) => bones), ...faulty.map((v) => segmentation.owner[v])]);
    const isInvolved = (joint: number): boolean => involved.has(joint);
    const mixed = mapWeights(weights, (row, v) => {
      if (!takes(v)) return;
      before.clear().addVertex(weights, v);
      row.clear().addVertex(other, v);
      // A fault in one arm must not cost a whole body its fit, so the candidate fades out with the bones involved.
      const blend = Math.min(1, 2 * Math.max(before.total(isInvolved), row.total(isInvolved)));
      const limit = Math.max(before.count, row.count);
      row.map((value) => blend * value).addVertex(weights, v, 1 - blend);
      if (blend > 0) row.limit(limit).normalize();
      // The other methods know nothing of faces, so the face bones keep what they have.
      restoreBones(row, before, isFace);
    });
    const tried = await trials.judge(
      scatterWeights(character, surface, mixed, ({ name }) => trials.meshes.includes(name), takes),
    );
    if (burdenOf(tried) > IMPROVED * burdenOf(best)) continue;
    best = tried;
    notes.push(`Bound ${listed([...shells].map((shell) => shellNames[shell]))} again ${how}, which measured better.`);
  }
  return { best: await mendOnce(), notes };
}
