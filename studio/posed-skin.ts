import { type Matrix, multiply, translation } from '../core/transform.ts';
import { add, cross, normalize, ORIGIN, pointAt, scale, subtract, type Vec3 } from '../core/vector.ts';
import { linearPart } from '../formats/transform-attributes.ts';
import { Bvh, type Hit, type RayQuery } from '../geometry/bvh.ts';
import { vertexNormals } from '../geometry/normals.ts';
import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import { paintWeights } from '../renders/paints.ts';
import type { Skinning } from '../rig/character.ts';
import { skinOnce } from '../rig/skinning.ts';
import type { Surface } from '../rig/surface.ts';
import type { Weights } from '../rig/weights.ts';

/**
 * The viewport's vertex buffers, skinned on the CPU, with a BVH for picking. Positions are in metres from the centre of
 * the rest pose's bounding box.
 * @example const skin = new PosedSkin(analysis.surface);
 */
export class PosedSkin {
  readonly points: Float32Array;
  readonly normals: Float32Array;
  readonly colours: Uint8Array;
  /** The index buffer of the visible meshes. */
  triangles: Uint32Array;
  /** The weights that the points were skinned with. */
  weights: Weights | undefined;
  private readonly unmorphed: Float32Array;
  private rest: Float32Array;
  private matrices: readonly Matrix[] = [];
  private skinning: Skinning = 'linear';
  /** The surface's index of each visible triangle. */
  private shown: Uint32Array | undefined;
  private bvh: Bvh | undefined;
  private needsRefit: boolean = false;

  constructor(readonly surface: Surface) {
    this.rest = Float32Array.from(surface.positions, (value, i) => value - surface.bounds.centre[i % 3]);
    this.unmorphed = this.rest;
    this.points = this.rest.slice();
    this.normals = surface.normals.slice();
    this.colours = new Uint8Array(this.rest.length);
    this.triangles = surface.triangles;
  }

  /** Skins every vertex with world-space skinning matrices, and recomputes the normals. `morph` moves them first. */
  pose(weights: Weights, matrices: readonly Matrix[], skinning: Skinning, morph?: Float64Array): void {
    this.weights = weights;
    this.rest = morph ? this.unmorphed.map((value, i) => value + morph[i]) : this.unmorphed;
    const { centre } = this.surface.bounds;
    this.matrices = matrices.map((matrix) => multiply(translation(scale(centre, -1)), matrix, translation(centre)));
    this.skinning = skinning;
    this.points.set(skinOnce(this.rest, weights, this.matrices, skinning));
    this.normals.set(vertexNormals({ positions: this.points, triangles: this.surface.triangles }));
    this.needsRefit = true;
  }

  /**
   * Skins some vertices again during a brush stroke. `rows` has their new weights, in the same order. With `bone`, they
   * are coloured by its weight. The BVH is not refitted.
   */
  repaint(vertices: readonly number[], rows: Weights, bone?: number): void {
    const rest = new Float32Array(3 * vertices.length);
    for (let i = 0; i < rest.length; i++) rest[i] = this.rest[3 * vertices[Math.floor(i / 3)] + (i % 3)];
    const points = skinOnce(rest, rows, this.matrices, this.skinning);
    const colours = bone === undefined ? undefined : paintWeights(rows, bone);
    for (let i = 0; i < points.length; i++) {
      const at = 3 * vertices[Math.floor(i / 3)] + (i % 3);
      this.points[at] = points[i];
      if (colours) this.colours[at] = colours[i];
    }
    for (const vertex of vertices) this.normals.set(normalAt(this.surface, this.points, vertex), 3 * vertex);
  }

  /** Takes note that `repaint` has brought the points to some new weights, so that nothing need be skinned again. */
  adopt(weights: Weights): void {
    this.weights = weights;
    this.needsRefit = true;
  }

  /** Directions at rest as the pose turns them. `weights` has a row for each. */
  turn(directions: Float32Array, weights: Weights): Float32Array {
    return skinOnce(directions, weights, this.matrices.map(linearPart), this.skinning);
  }

  /** Hides the meshes with these indices, and shows all others. */
  hide(meshes: readonly number[]): void {
    const { triangles, meshOf, triangleAreas } = this.surface;
    this.shown = Uint32Array.from(triangleAreas.keys()).filter((t) => !meshes.includes(meshOf[triangles[3 * t]]));
    const { shown } = this;
    this.triangles = new Uint32Array(3 * shown.length).map((_, i) => triangles[3 * shown[Math.floor(i / 3)] + (i % 3)]);
    this.bvh = undefined;
  }

  /** The nearest hit of a ray on the visible meshes. Its `triangle` indexes the whole surface. */
  cast(from: Vec3, toward: Vec3, query?: RayQuery): Hit | undefined {
    if (this.needsRefit) this.bvh?.refit(this.points);
    this.needsRefit = false;
    this.bvh ??= new Bvh({ positions: this.points, triangles: this.triangles });
    const hit = this.bvh.cast(from, toward, query);
    return hit && { ...hit, triangle: this.shown?.[hit.triangle] ?? hit.triangle };
  }
}

/** The area-weighted normal of one vertex. */
function normalAt({ topology, triangles }: WeldedMesh, points: Float32Array, vertex: number): Vec3 {
  let total = ORIGIN;
  for (let i = topology.offsets[vertex]; i < topology.offsets[vertex + 1]; i++) {
    for (let side = 0; side < 2; side++) {
      const corner = topology.edgeCorners[2 * topology.neighbourEdges[i] + side];
      // Each triangle has one edge that starts at the vertex.
      if (corner < 0 || triangles[corner] !== vertex) continue;
      const first = corner - (corner % 3);
      const a = pointAt(points, triangles[first]);
      total = add(
        total,
        cross(subtract(pointAt(points, triangles[first + 1]), a), subtract(pointAt(points, triangles[first + 2]), a)),
      );
    }
  }
  return normalize(total, [0, 1, 0]);
}
