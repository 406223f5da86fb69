import { maxBy } from '../core/numbers.ts';
import { type Bounds, boundsOf, gapBetween } from '../geometry/bounds.ts';
import { findDoubleSides } from '../geometry/double-sides.ts';
import { findMeetingRims } from '../geometry/rims.ts';
import { pickIndices } from '../geometry/topology.ts';
import { type Welding, weld } from '../geometry/weld.ts';
import type { MeshData } from '../geometry/welded-mesh.ts';
import { describeMesh, selectPoints, WeldedMesh } from '../geometry/welded-mesh.ts';
import { kernels } from '../kernels/arena.ts';
import { type Character, type Mesh, vertexCountOf } from './character.ts';
import { sumErrorAt } from './weight-faults.ts';
import { pickWeights } from './weight-sets.ts';
import { buildWeights, type Weights, WeightsBuilder, weightDistance } from './weights.ts';

/** As a fraction of the character's size. */
const WELD_TOLERANCE = 1e-5;
/** As a fraction of the size: just under a millimetre on a person. */
const RIM_TOLERANCE = 5e-4;

/**
 * All meshes of a character as one welded mesh. A "copy" is a vertex before welding, numbered across all meshes.
 * @example const welded = surface.weldedOf[surface.meshStart[mesh] + vertex];
 */
export class Surface extends WeldedMesh {
  /** The bounding box without the stray meshes: scenery, and those that lie far from the rest or dwarf it. */
  declare readonly bounds: Bounds;
  /** The longest side of `bounds`, in metres. */
  declare readonly size: number;
  declare readonly strayMeshes: readonly number[];
  /** The first copy of each mesh, and the total. */
  declare readonly meshStart: readonly number[];
  declare readonly weldedOf: Uint32Array;
  declare readonly firstCopy: Uint32Array;
  declare readonly meshOf: Uint32Array;
  /** The material of each triangle, within its mesh. */
  declare readonly triangleMaterials: Uint16Array;
}

function findStrays(meshes: readonly Mesh[], scenery: readonly number[]): number[] {
  const boxes = meshes.map((mesh) => boundsOf(mesh.positions));
  const largest = maxBy(meshes.keys(), (index) => (scenery.includes(index) ? 0 : meshes[index].positions.length)) ?? 0;
  const strays = new Set(meshes.keys());
  let body = boxes[largest];
  for (let grew = true; grew; ) {
    grew = false;
    for (const index of strays) {
      const box = boxes[index];
      if (
        scenery.includes(index) ||
        box.size > 12 * body.size ||
        gapBetween(body, box) > 0.3 * Math.max(body.size, Math.min(box.size, 3 * body.size))
      )
        continue;
      body = boundsOf(body.low, body.high, box.low, box.high);
      grew = strays.delete(index);
    }
  }
  return [...strays];
}

/**
 * Welds the meshes of a character. With `joinsRims`, also where the rims of two meshes or shells nearly meet, and
 * the two sides of double-sided cloth. `Analysis.surface` caches the result.
 * @example const surface = weldMeshes(character.meshes);
 */
export function weldMeshes(
  meshes: readonly Mesh[],
  joinsRims: boolean = true,
  scenery: readonly number[] = [],
): Surface {
  const meshStart = [0];
  for (const mesh of meshes) meshStart.push(meshStart[meshStart.length - 1] + vertexCountOf(mesh));
  const positions = new Float64Array(3 * meshStart[meshes.length]);
  const triangles = new Uint32Array(meshes.reduce((count, mesh) => count + mesh.triangles.length, 0));
  const materials = new Uint16Array(triangles.length / 3);
  const meshOfCopy = new Uint32Array(meshStart[meshes.length]);
  let corner = 0;
  meshes.forEach((mesh, index) => {
    positions.set(mesh.positions, 3 * meshStart[index]);
    materials.set(mesh.triangleMaterials, corner / 3);
    meshOfCopy.fill(index, meshStart[index], meshStart[index + 1]);
    triangles.set(index > 0 ? kernels.shiftIndices(mesh.triangles, meshStart[index]) : mesh.triangles, corner);
    corner += mesh.triangles.length;
  });
  const strayMeshes = findStrays(meshes, scenery);
  const bounds = boundsOf(...meshes.filter((_, index) => !strayMeshes.includes(index)).map((mesh) => mesh.positions));
  const known: number[] = [];
  meshes.forEach(({ firstCopies = [] }, index) => {
    for (let copy = 0; copy < firstCopies.length; copy++)
      if (firstCopies[copy] !== copy) known.push(meshStart[index] + copy, meshStart[index] + firstCopies[copy]);
  });
  const weldWith = (pairs: readonly number[]): Welding =>
    weld({ positions, triangles }, WELD_TOLERANCE * bounds.size, meshOfCopy, pairs);
  const surfaceOf = (welding: Welding): Surface => {
    const data: MeshData<Surface> = {
      ...describeMesh(selectPoints(positions, welding.firstCopy), welding.triangles),
      bounds,
      size: bounds.size,
      strayMeshes,
      meshStart,
      weldedOf: welding.weldedOf,
      firstCopy: welding.firstCopy,
      meshOf: pickIndices(meshOfCopy, welding.firstCopy),
      triangleMaterials: new Uint16Array(pickIndices(materials, welding.sourceTriangles)),
    };
    return new Surface(data);
  };
  const welding = weldWith(known);
  const exact = surfaceOf(welding);
  if (!joinsRims) return exact;
  const pairs = [
    ...findMeetingRims(exact, exact.meshOf, RIM_TOLERANCE * bounds.size),
    ...(welding.keptApart > 0 ? findDoubleSides(exact, exact.meshOf, WELD_TOLERANCE * bounds.size) : []),
  ];
  return pairs.length > 0 ? surfaceOf(weldWith([...known, ...pairs.map((vertex) => exact.firstCopy[vertex])])) : exact;
}

/**
 * The valid weights of each welded vertex. A mesh that is parented to a joint has weight 1 on it.
 * @example const weights = gatherWeights(character.meshes, surface);
 */
export function gatherWeights(meshes: readonly Mesh[], surface: Surface): Weights {
  return buildWeights(surface.vertexCount, (row, vertex) => {
    const index = surface.meshOf[vertex];
    const { weights, parentJoint } = meshes[index];
    if (weights) row.addVertex(weights, surface.firstCopy[vertex] - surface.meshStart[index]);
    else if (parentJoint !== undefined) row.add(parentJoint, 1);
  });
}

/**
 * Writes welded weights back to the meshes that `takes` accepts. With `touched`, a vertex keeps its stored values bit
 * for bit if it is not touched, or if its new weights differ only by rounding.
 * @example const bound = scatterWeights(character, surface, weights, () => true);
 */
export function scatterWeights(
  character: Character,
  surface: Surface,
  weights: Weights,
  takes: (mesh: Mesh, index: number) => boolean,
  touched?: (vertex: number) => unknown,
): Character {
  const meshes = character.meshes.map((mesh, index): Mesh => {
    if (!takes(mesh, index)) return mesh;
    const old = mesh.weights;
    const copies = surface.weldedOf.subarray(surface.meshStart[index], surface.meshStart[index + 1]);
    if (!old || !touched) return { ...mesh, weights: pickWeights(weights, copies), parentJoint: undefined };
    const builder = new WeightsBuilder(copies.length);
    for (let v = 0; v < copies.length; v++) {
      const welded = copies[v];
      if (!touched(welded) || equalWithinRounding(old, v, weights, welded)) builder.copy(old, v);
      else builder.copy(weights, welded);
    }
    return { ...mesh, weights: builder.finish(), parentJoint: undefined };
  });
  return { ...character, meshes };
}

function equalWithinRounding(old: Weights, vertex: number, weights: Weights, welded: number): boolean {
  const count = old.offsets[vertex + 1] - old.offsets[vertex];
  return (
    count === weights.offsets[welded + 1] - weights.offsets[welded] &&
    weightDistance(old, vertex, weights, welded) < 2e-7 * count &&
    sumErrorAt(old, vertex) === 0
  );
}

/**
 * The note that tells the user of a stray mesh.
 * @example notes.push(farPieceNote(mesh.name));
 */
export function farPieceNote(mesh: string): string {
  return `${mesh} lies far from the rest of the character or dwarfs it, as a viewer shows it too. It is left out of the measures and pictures.`;
}
