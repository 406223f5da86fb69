// Weights as plain data, to keep beside a mesh or to edit with other tools.

import { verticesOfMesh } from '../../anatomy/parts.ts';
import { boneNamed } from '../../anatomy/rig.ts';
import { inputError } from '../../core/errors.ts';
import type { Character } from '../../rig/character.ts';
import { Influences, type Weights } from '../../rig/weights.ts';
import { meshNamed } from '../bind/bind.ts';
import type { EditScope } from './edit-scope.ts';

/** The weights of a character as JSON, by mesh and unwelded vertex. */
export interface WeightTable {
  readonly version: 1;
  readonly bones: readonly string[];
  /** For each vertex, pairs of an index into `bones` and a weight; null for a vertex that is left out. */
  readonly meshes: readonly {
    readonly name: string;
    readonly weights: readonly (readonly (readonly [number, number])[] | null)[];
  }[];
}

/**
 * The weights in scope, as a table.
 * @example const text = JSON.stringify(exportTable(scope));
 */
export function exportTable(scope: EditScope): WeightTable {
  const { character, surface } = scope.analysis;
  const { inScope, chosen } = scope;
  const row = new Influences();
  const meshes = scope.skinnedMeshes.map((index) => ({
    name: character.meshes[index].name,
    weights: Array.from(verticesOfMesh(surface, index), (vertex, copy) => {
      row.clear().addVertex(character.meshes[index].weights as Weights, copy);
      const listed = inScope[vertex] && (!chosen || row.total((joint) => chosen[joint]) > 0);
      return listed
        ? row.joints
            .slice(0, row.count)
            .map((joint, i): [number, number] => [joint, Number(row.values[i].toPrecision(9))])
        : null;
    }),
  }));
  return { version: 1, bones: character.joints.map(({ name }) => name), meshes };
}

function requireTable(table: WeightTable | undefined): WeightTable {
  if (table === undefined)
    throw inputError('invalid-option', (option) => `import needs weights to read. Give them with ${option('table')}.`);
  if ((table?.version as number) > 1)
    throw inputError(
      'invalid-file',
      `The weights have version ${table.version}, from a newer skinproof. Upgrade skinproof.`,
    );
  const isPair = (pair: unknown): boolean =>
    Array.isArray(pair) && typeof table.bones[pair[0]] === 'string' && pair[1] >= 0 && Number.isFinite(pair[1]);
  const isMesh = (mesh: WeightTable['meshes'][number]): boolean =>
    typeof mesh?.name === 'string' &&
    Array.isArray(mesh.weights) &&
    mesh.weights.every((pairs) => pairs === null || (Array.isArray(pairs) && pairs.every(isPair)));
  if (Array.isArray(table?.bones) && Array.isArray(table.meshes) && table.meshes.every(isMesh)) return table;
  throw inputError(
    'invalid-file',
    'The weights are not in the form that "skinproof weights export" writes. Export them again.',
  );
}

/**
 * Validates a table, and applies it to the meshes of the same names and vertex counts.
 * @example const edited = importTable(scope, JSON.parse(text));
 */
export function importTable(scope: EditScope, given: WeightTable | undefined): Character {
  const { character, surface } = scope.analysis;
  const table = requireTable(given);
  const byMesh = new Map(
    table.meshes.map(({ name, weights }) => {
      const index = meshNamed(character, name);
      const count = verticesOfMesh(surface, index).length;
      if (weights.length !== count)
        throw inputError(
          'invalid-file',
          `The weights are for ${weights.length} vertices, and "${name}" has ${count}. Use "skinproof transfer" for a mesh that has changed.`,
        );
      return [index, weights];
    }),
  );
  const joints: number[] = [];
  return scope.edit(
    (row, _vertex, mesh, copy) => {
      const pairs = byMesh.get(mesh)?.[copy];
      row.clear();
      for (const [bone, value] of pairs ?? []) {
        joints[bone] ??= boneNamed(character.joints, table.bones[bone]);
        row.add(joints[bone], value);
      }
    },
    {
      binds: true,
      limit:
        scope.options.maxInfluences ??
        table.meshes.reduce(
          (most, { weights }) => weights.reduce((own, pairs) => Math.max(own, pairs?.length ?? 0), most),
          scope.limit,
        ),
    },
  );
}
