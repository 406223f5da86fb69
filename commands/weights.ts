import { indicesWhere } from '../geometry/numbers.ts';
import { faultAt } from '../metrics/findings/validity.ts';
import { Subject } from '../metrics/subject.ts';
import { overview } from '../renders/cameras.ts';
import { tileImages } from '../renders/image.ts';
import { paintWeights } from '../renders/paints.ts';
import { encodePng } from '../renders/png.ts';
import { drawPose } from '../renders/shots.ts';
import { restPose } from '../renders/views.ts';
import type { Character } from '../rig/character.ts';
import { verticesOfMesh } from '../rig/parts.ts';
import { territoryOf } from '../rig/territory.ts';
import { type Bleeding, findBleeding } from '../solver/cleanup/bleeding.ts';
import { exportTable, type WeightTable } from '../solver/cleanup/weight-table.ts';
import { type ScopeOptions, Workspace } from '../solver/cleanup/workspace.ts';

/** The vertices with no weight, by mesh. With `bones`, only those on the skin of these bones. */
export function unweighted(character: Character, scope: ScopeOptions = {}): { mesh: string; vertices: number[] }[] {
  const space = new Workspace(character, scope);
  const counts = (vertex: number): boolean =>
    space.inScope[vertex] === 1 && (!space.chosen || space.chosen[territoryOf(space.surface, space.rig).owner[vertex]]);
  return character.meshes.flatMap(({ name, weights, parentJoint }, index) => {
    const welded = verticesOfMesh(space.surface, index);
    const vertices = indicesWhere(
      welded.length,
      (v) => (weights ? faultAt(weights, v) === 'no weight' : parentJoint === undefined) && counts(welded[v]),
    );
    return vertices.length > 0 ? [{ mesh: name, vertices }] : [];
  });
}

/** The character from the front and the back, black where it has no weight, as a PNG. */
export function pictureUnweighted(character: Character): Uint8Array {
  const subject = new Subject(character);
  const rest = restPose(subject);
  return encodePng(
    tileImages(
      drawPose(
        subject,
        rest,
        [overview(subject.rig, rest), overview(subject.rig, rest, 'back')],
        640,
        paintWeights(subject.weights, -1),
        true,
      ),
      2,
    ),
  );
}

/** The bones that hold weight far from themselves, the worst first. */
export function bleeding(character: Character, scope: ScopeOptions = {}): Bleeding[] {
  return findBleeding(new Workspace(character, scope));
}

export function exportWeights(character: Character, scope: ScopeOptions = {}): WeightTable {
  return exportTable(new Workspace(character, scope));
}
