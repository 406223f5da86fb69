import type { Character, Mesh } from '../rig/character.ts';
import type { Surface } from '../rig/surface.ts';
import { pickWeights, replaceWeights } from '../rig/weight-sets.ts';
import type { Weights } from '../rig/weights.ts';
import type { Stroke } from '../solver/paint/stroke.ts';

/**
 * The character after a stroke, with its welded weights. The vertices that were not painted are copied in bulk, and a
 * mesh with none that were stays the same object.
 * @example const { character, weights } = finishStroke(stroke, hero, surface);
 */
export function finishStroke(
  stroke: Stroke,
  before: Character,
  surface: Surface,
): { character: Character; weights: Weights } {
  const { vertices } = stroke;
  const rows = stroke.weightsOf(vertices);
  const rowOf = new Int32Array(surface.vertexCount).fill(-1);
  for (const [row, vertex] of vertices.entries()) rowOf[vertex] = row;
  const meshes = before.meshes.map((mesh, index): Mesh => {
    const [start, end] = [surface.meshStart[index], surface.meshStart[index + 1]];
    const [copies, picked] = [[] as number[], [] as number[]];
    for (let copy = start; copy < end; copy++) {
      if (rowOf[surface.weldedOf[copy]] < 0) continue;
      copies.push(copy - start);
      picked.push(rowOf[surface.weldedOf[copy]]);
    }
    return mesh.weights && copies.length > 0
      ? { ...mesh, weights: replaceWeights(mesh.weights, copies, pickWeights(rows, picked)) }
      : mesh;
  });
  return { character: { ...before, meshes }, weights: stroke.finish() };
}
