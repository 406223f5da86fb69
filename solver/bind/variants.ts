import { findVariants } from '../../anatomy/variants.ts';
import type { Character } from '../../rig/character.ts';
import { transferWeights } from '../transfer/transfer.ts';
import type { BoundCharacter } from './bind.ts';
import { type BindOptions, parseBindOptions } from './options.ts';

/**
 * Binds a character without its variants, which would be taken for layers, and gives each the weights of the mesh that it
 * stands in for. Meshes that the options name are bound as they are.
 * @example const bound = await bindWithVariants(character, options, (worn) => bindCharacter(worn, options));
 */
export async function bindWithVariants(
  character: Character,
  options: BindOptions,
  bindWorn: (worn: Character) => Promise<BoundCharacter>,
): Promise<BoundCharacter> {
  const { overwrite, include, meshTypes = {}, maxInfluences } = parseBindOptions(options);
  const isFree = (mesh: number): boolean => {
    const { name, weights, materials } = character.meshes[mesh];
    return (
      (overwrite || !weights) && !Object.keys(meshTypes).some((key) => key.startsWith(name) || materials.includes(key))
    );
  };
  const variantOf =
    include || options.skeleton
      ? []
      : findVariants(character).map((primary, mesh) =>
          primary >= 0 && isFree(mesh) && isFree(primary) ? primary : -1,
        );
  if (variantOf.every((primary) => primary < 0)) return bindWorn(character);

  const worn = [...variantOf.keys()].filter((mesh) => variantOf[mesh] < 0);
  const bound = await bindWorn({ ...character, meshes: worn.map((mesh) => character.meshes[mesh]) });
  const results = character.meshes.map((mesh, index) => {
    const at = worn.indexOf(variantOf[index] < 0 ? index : variantOf[index]);
    const [primary, outcome] = [bound.meshes[at], bound.outcomes[at]];
    if (variantOf[index] < 0) return { mesh: primary, outcome };
    const pair = { ...bound, meshes: [primary, mesh] };
    return {
      mesh:
        outcome.outcome === 'bound'
          ? transferWeights(pair, pair, { from: [primary.name], method: 'nearest', maxInfluences }).meshes[1]
          : mesh,
      outcome: { ...outcome, mesh: mesh.name, variantOf: primary.name },
    };
  });
  return { ...bound, meshes: results.map(({ mesh }) => mesh), outcomes: results.map(({ outcome }) => outcome) };
}
