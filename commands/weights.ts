import { Analysis } from '../anatomy/analysis.ts';
import { verticesOfMesh } from '../anatomy/parts.ts';
import { requireOptions, requireWeightOptions } from '../config/operation-options.ts';
import { indicesWhere } from '../core/numbers.ts';
import { overview } from '../renders/cameras.ts';
import { tileImages } from '../renders/image.ts';
import { paintWeights } from '../renders/paints.ts';
import { encodePng } from '../renders/png.ts';
import { drawPose } from '../renders/shots.ts';
import { restPose } from '../renders/views.ts';
import type { Character } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';
import { faultAt } from '../rig/weight-faults.ts';
import { type Bleeding, findBleeding } from '../solver/cleanup/bleeding.ts';
import type { ScopeOptions } from '../solver/cleanup/edit-scope.ts';
import { EditScope } from '../solver/cleanup/edit-scope.ts';
import type { EditedCharacter, OperationName, OperationOptions } from '../solver/cleanup/operations.ts';
import { editWeights } from '../solver/cleanup/operations.ts';
import { exportTable, type WeightTable } from '../solver/cleanup/weight-table.ts';

const PICTURE_SIZE = 640;

function scopeOf(character: Character, options: ScopeOptions): EditScope {
  requireOptions('weights', options);
  return new EditScope(new Analysis(requireCharacter(character), { roles: options.roles }), options);
}

/**
 * Runs one operation on the weights that a character has.
 * @example const tidy = weights(hero, 'limit', { maxInfluences: 2 });
 */
export function weights<Name extends OperationName>(
  character: Character,
  operation: Name,
  options?: OperationOptions<Name>,
): EditedCharacter {
  requireWeightOptions(operation, options ?? {});
  return editWeights(requireCharacter(character), operation, options);
}

/**
 * The indices of the vertices that have no weight, by mesh. With `bones`, only those on the skin of these bones.
 * @example for (const { mesh, vertices } of unweighted(hero)) console.log(mesh, vertices.length);
 */
export function unweighted(character: Character, options: ScopeOptions = {}): { mesh: string; vertices: number[] }[] {
  const scope = scopeOf(character, options);
  const counts = (vertex: number): boolean =>
    scope.inScope[vertex] === 1 && (!scope.chosen || scope.chosen[scope.analysis.segmentation.owner[vertex]]);
  return character.meshes.flatMap(({ name, weights, parentJoint }, index) => {
    const welded = verticesOfMesh(scope.analysis.surface, index);
    const vertices = indicesWhere(
      welded.length,
      (v) => (weights ? faultAt(weights, v) === 'no weight' : parentJoint === undefined) && counts(welded[v]),
    );
    return vertices.length > 0 ? [{ mesh: name, vertices }] : [];
  });
}

/**
 * A PNG of the character from the front and the back, black where it has no weight.
 * @example await writeFile('unweighted.png', pictureUnweighted(hero));
 */
export function pictureUnweighted(character: Character): Uint8Array {
  const analysis = new Analysis(character);
  const rest = restPose(analysis);
  const cameras = [overview(analysis.rig, rest), overview(analysis.rig, rest, 'back')];
  const views = drawPose(analysis, rest, cameras, PICTURE_SIZE, paintWeights(analysis.weights, -1), true);
  return encodePng(tileImages(views, views.length));
}

/**
 * The bones that influence vertices far from themselves, the worst first.
 * @example const names = bleeding(hero).map(({ bone }) => bone);
 */
export function bleeding(character: Character, options: ScopeOptions = {}): Bleeding[] {
  return findBleeding(scopeOf(character, options));
}

/**
 * The weights as a JSON-serialisable table, which the `import` operation reads back.
 * @example const restored = weights(edited, 'import', { table: exportWeights(hero) });
 */
export function exportWeights(character: Character, options: ScopeOptions = {}): WeightTable {
  return exportTable(scopeOf(character, options));
}
