// Cuts fused limbs and fingers apart.

import type { Analysis } from '../../anatomy/analysis.ts';
import { type FreeLimb, findFreeLimbs } from '../../anatomy/free-limbs.ts';
import { type Fusion, findFusions, severs } from '../../anatomy/fusions.ts';
import { rigSurface } from '../../anatomy/rigged-surface.ts';
import { beginStage, type Work } from '../../core/work.ts';
import type { Surface } from '../../rig/surface.ts';
import { cutSeams } from './cut-seams.ts';

/** A limb whose neighbour was cut is looked at again in the next round. Five fingers on a hip need four. */
const MAX_ROUNDS = 6;

/** A fusion that has been cut. */
export interface MadeCut extends Pick<Fusion, 'limb' | 'partner' | 'length' | 'radius' | 'inLining'> {
  /** The old vertices on both sides of it, each as its mesh and its number there, which later cuts do not change. */
  readonly beside: readonly (readonly [mesh: number, vertex: number])[];
}

function madeCut({ meshOf, firstCopy, meshStart }: Surface, fusion: Fusion): MadeCut {
  const vertices = fusion.seam.flatMap(({ inner, outer }) => [inner, outer]);
  return { ...fusion, beside: vertices.map((v) => [meshOf[v], firstCopy[v] - meshStart[meshOf[v]]]) };
}

/** The fusions that can be cut at once, and the limbs that must wait because one of those cuts may have freed them. */
function chooseRound(surface: Surface, fusions: readonly Fusion[]): { chosen: Fusion[]; waiting: FreeLimb[] } {
  const [chosen, waiting, taken] = [[] as Fusion[], new Set<FreeLimb>(), new Uint8Array(surface.vertexCount)];
  // The longest first: of two fingers, its seam has found more of their contact.
  const order = [...fusions].sort(
    (a, b) => Number(a.limb.kind === 'digit') - Number(b.limb.kind === 'digit') || b.length - a.length,
  );
  for (const fusion of order) {
    const { limb, seam } = fusion;
    const repeats = chosen.some(
      (other) => other.limb !== limb && (limb.carries[other.partner] || other.limb.carries[fusion.partner]),
    );
    // Each of two loops may leave the other as the limb's last hold on the body.
    const earlier = chosen.flatMap((other) => (other.limb === limb ? other.seam : []));
    if (!fusion.endsAtWeb && earlier.length > 0 && severs(surface, seam, earlier)) continue;
    if (repeats || seam.some(({ inner, outer }) => taken[inner] || taken[outer])) waiting.add(limb);
    else {
      chosen.push(fusion);
      for (const { inner, outer } of seam) taken[inner] = taken[outer] = 1;
    }
  }
  return { chosen, waiting: [...waiting] };
}

/**
 * Cuts the meshes where the limbs that `takes` accepts are fused. The new vertices come after the old ones, and have
 * the weights of the skin round them.
 * @example const { analysis: parted, made } = cutFusedLimbs(analysis, () => true);
 */
export function cutFusedLimbs(
  given: Analysis,
  takes: (limb: FreeLimb) => boolean,
  work: Work = {},
): { analysis: Analysis; made: MadeCut[] } {
  const { rig } = given;
  const made: MadeCut[] = [];
  let [analysis, limbs] = [given, findFreeLimbs(rig).filter(takes)];
  for (let round = 0; round < MAX_ROUNDS && limbs.length > 0; round++) {
    beginStage(work, 'cutting', round / MAX_ROUNDS);
    const { character, surface } = analysis;
    const { chosen, waiting } = chooseRound(
      surface,
      findFusions(round === 0 ? given : rigSurface(surface, rig), limbs, true),
    );
    if (chosen.length > 0) analysis = analysis.with(cutSeams(character, surface, chosen));
    made.push(...chosen.map((fusion) => madeCut(surface, fusion)));
    // A cut may leave strands beside it, or uncover a contact behind it.
    limbs = [...new Set([...waiting, ...chosen.flatMap(({ limb, endsAtWeb }) => (endsAtWeb ? [] : [limb]))])];
  }
  return { analysis, made };
}
