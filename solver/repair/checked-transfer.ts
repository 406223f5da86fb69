// A transfer, held to the check's own measures of the weights.

import { judge } from '../../metrics/judge.ts';
import type { Character } from '../../rig/character.ts';
import { type TransferOptions, type TransferredCharacter, transferWeights } from '../transfer/transfer.ts';
import { AT_REST, findSuspects, findUnbound, notesOnFaults } from './proof.ts';

/**
 * Transfers weights, and checks the meshes that may not follow their bones, or with `verify` all that took weights. Errors
 * are noted, and a mesh that does not follow is marked in its outcome.
 * @example const { outcomes, notes } = transferAndCheck(body, coat);
 */
export function transferAndCheck(
  source: Character,
  target: Character,
  options: TransferOptions = {},
): TransferredCharacter {
  const result = transferWeights(source, target, options);
  if (options.verify === false) return result;
  const nameOf = (mesh: number): string => result.meshes[mesh].name;
  const taken = [...result.meshes.keys()].filter((index) => result.outcomes.some(({ mesh }) => mesh === nameOf(index)));
  const suspects = findSuspects(result, taken).map(nameOf);
  const checked = options.verify ? taken.map(nameOf) : suspects;
  if (checked.length === 0) return result;
  const judgement = judge(result, AT_REST);
  // A garment without its body is measured against its own small size, so it must be a suspect too.
  const unbound = findUnbound(judgement, suspects);
  return {
    ...result,
    outcomes: result.outcomes.map((entry) => (unbound.includes(entry.mesh) ? { ...entry, follows: false } : entry)),
    notes: [...result.notes, ...notesOnFaults('transfer', judgement, checked)],
  };
}
