import { findScenery } from '../../anatomy/scenery.ts';
import { listed } from '../../core/wording.ts';
import type { Character } from '../../rig/character.ts';
import type { BoundCharacter, MeshOutcome } from './bind.ts';
import type { BindValues } from './options.ts';

/**
 * Binds a character as if the scenery of its file were not there, and puts that back unchanged. A mesh that the user names
 * is no scenery.
 * @example const bound = await withoutScenery(character, settings, (own) => bindCharacter(own));
 */
export async function withoutScenery(
  character: Character,
  { include = [], meshTypes = {} }: BindValues,
  bind: (own: Character) => Promise<BoundCharacter>,
): Promise<BoundCharacter> {
  const named = [...include, ...Object.keys(meshTypes)];
  const scenery = findScenery(character)
    .map((index) => character.meshes[index])
    .filter((mesh) => !named.some((name) => name === mesh.name || name.startsWith(`${mesh.name}/`)));
  if (scenery.length === 0) return bind(character);
  const own = character.meshes.filter((mesh) => !scenery.includes(mesh));
  const bound = await bind({ ...character, meshes: own });
  const note = `Left ${listed(scenery.map(({ name }) => name))} unbound, as scenery: a floor, or what stands on one.`;
  return {
    ...bound,
    meshes: character.meshes.map((mesh) => bound.meshes[own.indexOf(mesh)] ?? mesh),
    outcomes: character.meshes.map(
      (mesh): MeshOutcome => bound.outcomes[own.indexOf(mesh)] ?? { mesh: mesh.name, type: 'skip', outcome: 'skipped' },
    ),
    notes: [note, ...bound.notes],
  };
}
