// What an edit did, in sentences.

import { groupBy } from '../../core/numbers.ts';
import { counted } from '../../core/wording.ts';
import type { Mesh } from '../../rig/character.ts';
import type { BoneChain } from '../chains/chains.ts';
import type { Cut } from './separate.ts';

/**
 * A line for each cut, or one that says that there was none.
 * @example const lines = describeCuts(parted.cuts);
 */
export function describeCuts(cuts: readonly Cut[]): string[] {
  const lines = cuts.map(
    ({ limb, from, length }) => `Cut the ${limb} from ${from}, over ${(100 * length).toFixed(1)} cm.`,
  );
  return lines.length > 0 ? lines : ['No fused limb or finger was found, so nothing was cut.'];
}

/**
 * What became of the base that a figure stands on, given the meshes that it was put into.
 * @example const line = describeBase([]);
 */
export function describeBase(meshes: readonly Mesh[]): string {
  return meshes.length > 0
    ? `Took it off its base, which is left unbound as ${meshes.map(({ name }) => `"${name}"`).join(', ')}.`
    : 'It stands on a base, which will move with its feet. "rig --separate" takes it off.';
}

/**
 * A line that names the joints that got edge loops.
 * @example const lines = describeLoops(smooth.refined);
 */
export function describeLoops(joints: readonly string[]): string[] {
  return [
    joints.length > 0
      ? `Added edge loops at ${joints.join(', ')}.`
      : 'The joints have enough edge loops, so none was added.',
  ];
}

/**
 * A line for each kind of chain, or one that says that there was none.
 * @example const lines = describeChains(dressed.chains);
 */
export function describeChains(chains: readonly BoneChain[]): string[] {
  const lines = [...groupBy(chains, ({ kind }) => kind)].map(
    ([kind, members]) =>
      `Added ${counted(members.length, 'chain')} for the ${kind}, with ${counted(members.flatMap(({ joints }) => joints).length, 'joint')}.`,
  );
  return lines.length > 0
    ? lines
    : ['No skirt, coat, cape or long hair without bones was found, so no chain was added.'];
}
