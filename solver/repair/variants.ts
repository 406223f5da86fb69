import { findVariants, type VariantOptions, wear, wornSets } from '../../anatomy/variants.ts';
import type { Work } from '../../core/work.ts';
import type { Finding } from '../../metrics/findings/verdicts.ts';
import type { Character } from '../../rig/character.ts';
import { listChanges } from '../cleanup/edit-scope.ts';
import { type RepairedCharacter, type RepairOptions, repair } from './repair.ts';

/**
 * Repairs each level of detail and outfit as it is worn. A mesh changes only with the first set that it is worn in.
 * @example const { after } = await repairVariants(hero, {}, {});
 */
export async function repairVariants(
  character: Character,
  options: RepairOptions & VariantOptions,
  work: Work,
): Promise<RepairedCharacter> {
  const sets = wornSets(character, findVariants(character, options)).filter(({ added }) =>
    added.some((mesh) => character.meshes[mesh].weights),
  );
  if (sets.length === 0 || sets[0].meshes.length === character.meshes.length) return repair(character, options, work);
  const meshes = [...character.meshes];
  const [before, after, notes]: [Finding[], Finding[], string[]] = [[], [], []];
  for (const set of sets) {
    const mended = await repair(...wear({ ...character, meshes }, set, options), work);
    for (const mesh of set.added) meshes[mesh] = mended.meshes[set.meshes.indexOf(mesh)];
    const isOwn = ({ mesh }: Finding): boolean => set.added.some((index) => meshes[index].name === mesh);
    before.push(...mended.before.filter(isOwn));
    after.push(...mended.after.filter(isOwn));
    notes.push(...mended.notes);
  }
  const repaired = { ...character, meshes };
  return { ...repaired, notes: [...new Set(notes)], changes: listChanges(character, repaired), before, after };
}
