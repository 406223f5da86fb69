// Splits edges of the welded surface in the meshes that it was welded from, alike in every copy along a seam.

import { distanceBetween } from '../../core/vector.ts';
import type { Character } from '../../rig/character.ts';
import type { Surface } from '../../rig/surface.ts';
import { MeshEditor, type NewVertex } from './mesh-editor.ts';

/** Where to split the edge between two welded vertices. */
export interface EdgeSplit {
  readonly from: number;
  readonly to: number;
  /** One fraction of the way from `from` to `to`, or two rising ones, between which the surface is taken out. */
  readonly fractions: readonly number[];
  readonly reweigh?: NewVertex['reweigh'];
}

/** A stored triangle that was split. */
export interface SplitTriangle {
  readonly editor: MeshEditor;
  readonly triangle: number;
  /** Its corners as welded vertices, in its own winding. */
  readonly welded: readonly number[];
  /** For each of its split edges, the new vertex at each fraction. */
  readonly vertices: ReadonlyMap<EdgeSplit, readonly number[]>;
}

/**
 * What a welded triangle is known by, whatever its winding.
 * @example const stored = split.get(triangleKey(surface.triangles.subarray(0, 3)));
 */
export function triangleKey(corners: ArrayLike<number>): string {
  return Uint32Array.from(corners).sort().join();
}

/** The pieces of a triangle. A place on an edge is the new vertices there, in the order of the winding. */
function piecesOf(positions: Float64Array, corners: number[], places: (readonly number[] | undefined)[]): number[] {
  // Turned so that the first edge is split and, unless all are, the second is not.
  const turn = Math.max(
    0,
    places.findIndex((place, i) => place && !places[(i + 1) % 3]),
  );
  const [a, b, c] = [0, 1, 2].map((i) => corners[(turn + i) % 3]);
  const [ab, bc, ca] = [0, 1, 2].map((i) => places[(turn + i) % 3]) as [number[], number[]?, number[]?];
  const last = (place: readonly number[]): number => place[place.length - 1];
  if (!ca) return [a, ab[0], c, last(ab), b, c];
  const tip = [a, ab[0], last(ca)];
  if (bc) return [...tip, b, bc[0], last(ab), c, ca[0], last(bc), last(ab), bc[0], ca[0]];
  return distanceBetween(positions, a, b) < distanceBetween(positions, a, c)
    ? [...tip, last(ab), b, ca[0], b, c, ca[0]]
    : [...tip, last(ab), b, c, last(ab), c, ca[0]];
}

/**
 * Splits edges, and returns an editor for each mesh and the triangles that were split, by `triangleKey`. Where two edges
 * of a triangle are split, a new edge joins the two places.
 * @example const meshes = splitEdges(character, surface, splits).editors.map((editor) => editor.finish());
 */
export function splitEdges(
  { meshes }: Character,
  surface: Surface,
  splits: readonly EdgeSplit[],
): { editors: MeshEditor[]; triangles: Map<string, SplitTriangle> } {
  const keyOf = (a: number, b: number): number => Math.min(a, b) * surface.vertexCount + Math.max(a, b);
  const splitAt = new Map(splits.map((split) => [keyOf(split.from, split.to), split]));
  const touched = new Uint8Array(surface.vertexCount);
  for (const { from, to } of splits) touched[from] = touched[to] = 1;
  const triangles = new Map<string, SplitTriangle>();
  const editors = meshes.map((mesh, index) => {
    const editor = new MeshEditor(mesh);
    const weldedOf = surface.weldedOf.subarray(surface.meshStart[index]);
    const isTouched = (corner: number): number => touched[weldedOf[mesh.triangles[corner]]];
    for (let at = 0; at < mesh.triangles.length; at += 3) {
      if (isTouched(at) + isTouched(at + 1) + isTouched(at + 2) < 2) continue;
      const welded = [0, 1, 2].map((i) => weldedOf[mesh.triangles[at + i]]);
      const corners = [...editor.mesh.triangles.subarray(at, at + 3)];
      const vertices = new Map<EdgeSplit, number[]>();
      const places = welded.map((start, i) => {
        const key = keyOf(start, welded[(i + 1) % 3]);
        const split = splitAt.get(key);
        if (!split) return undefined;
        const [from, to] = (split.from === start ? [i, i + 1] : [i + 1, i]).map((corner) => corners[corner % 3]);
        const added = split.fractions.map((fraction, side) =>
          editor.addOnEdge(from, to, fraction, `${key}/${side}`, split.reweigh),
        );
        vertices.set(split, added);
        return split.from === start ? added : [...added].reverse();
      });
      if (vertices.size === 0) continue;
      editor.replaceTriangle(at / 3, piecesOf(editor.mesh.positions, corners, places));
      if (!triangles.has(triangleKey(welded)))
        triangles.set(triangleKey(welded), { editor, triangle: at / 3, welded, vertices });
    }
    return editor;
  });
  return { editors, triangles };
}
