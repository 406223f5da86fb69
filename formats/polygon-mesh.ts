import { triangulatePolygon } from '../geometry/polygon.ts';
import { selectPoints } from '../geometry/welded-mesh.ts';
import { vertexAttribute } from '../rig/attributes.ts';
import type { Mesh } from '../rig/character.ts';
import { sameValues } from './changes.ts';
import { damaged, requireWithin } from './limits.ts';

/** A corner of a polygon: the index of its point, its UV with V upward, and its normal. */
export interface Corner {
  readonly point: number;
  readonly uv?: readonly number[] | undefined;
  readonly normal?: readonly number[] | undefined;
}

const DOUBLE = new Float64Array(1);
const WORDS = new Int32Array(DOUBLE.buffer);

function hashOf(seed: number, values: readonly number[] | undefined): number {
  let hash = seed;
  for (let i = 0; values && i < values.length; i++) {
    DOUBLE[0] = values[i] || 0;
    hash = Math.imul(Math.imul(hash ^ WORDS[0], 0x9e3779b1) ^ WORDS[1], 0x85ebca6b);
    hash ^= hash >>> 15;
  }
  return hash;
}

function isSame(a: readonly number[] | undefined, b: readonly number[] | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && sameValues(a, b));
}

/**
 * Turns polygons whose corners have their own UVs and normals, as FBX and OBJ have them, into indexed triangles.
 * @example new PolygonMesh(points).addPolygon([{ point: 0 }, { point: 1 }, { point: 2 }], 0);
 */
export class PolygonMesh {
  /** The file's point for each vertex. */
  readonly pointOf: number[] = [];
  /** For each triangle corner, its index among all the polygon corners that were added. */
  readonly sourceCorners: number[] = [];
  private cornerCount: number = 0;
  /** The corner that made each vertex. */
  private readonly corners: Corner[] = [];
  /** A hash table with chaining: the last vertex of each hash, and for each vertex the one before it. */
  private readonly lastOfHash: Map<number, number> = new Map();
  private readonly previous: number[] = [];
  private readonly triangles: number[] = [];
  private readonly materials: number[] = [];

  constructor(private readonly points: ArrayLike<number>) {}

  addVertex(corner: Corner): number {
    const { point, uv, normal } = corner;
    if (!(Number.isInteger(point) && point >= 0 && 3 * point + 2 < this.points.length))
      throw damaged(`a face uses vertex ${point + 1}, which the file does not have`);
    const hash = hashOf(hashOf(point, uv), normal) >> 1;
    const last = this.lastOfHash.get(hash) ?? -1;
    for (let vertex = last; vertex >= 0; vertex = this.previous[vertex]) {
      const known = this.corners[vertex];
      if (known.point === point && isSame(known.uv, uv) && isSame(known.normal, normal)) return vertex;
    }
    const vertex = this.corners.push(corner) - 1;
    requireWithin('vertices', vertex + 1);
    this.pointOf.push(point);
    this.previous.push(last);
    this.lastOfHash.set(hash, vertex);
    return vertex;
  }

  addPolygon(corners: readonly Corner[], material: number): void {
    const vertices = corners.map((corner) => this.addVertex(corner));
    const points = corners.map(({ point }) => point);
    for (const corner of triangulatePolygon(this.points, points)) {
      this.triangles.push(vertices[corner]);
      this.sourceCorners.push(this.cornerCount + corner);
    }
    this.cornerCount += corners.length;
    while (3 * this.materials.length < this.triangles.length) this.materials.push(material);
    requireWithin('triangles', this.materials.length);
  }

  finish(): Pick<Mesh, 'positions' | 'triangles' | 'triangleMaterials' | 'attributes' | 'firstCopies'> {
    const { corners } = this;
    const [uvs, normals] = [new Float32Array(2 * corners.length), new Float32Array(3 * corners.length)];
    const firstCopies = new Uint32Array(corners.length);
    const firstOf = new Map<number, number>();
    corners.forEach(({ point, uv, normal }, vertex) => {
      if (!firstOf.has(point)) firstOf.set(point, vertex);
      firstCopies[vertex] = firstOf.get(point) as number;
      uvs[2 * vertex] = uv?.[0] || 0;
      // glTF counts V downward.
      uvs[2 * vertex + 1] = 1 - (uv?.[1] || 0);
      for (let axis = 0; axis < 3; axis++) normals[3 * vertex + axis] = normal?.[axis] || 0;
    });
    return {
      positions: selectPoints(this.points, this.pointOf),
      firstCopies,
      triangles: Uint32Array.from(this.triangles),
      triangleMaterials: Uint16Array.from(this.materials),
      attributes: {
        ...(corners.some(({ normal }) => normal) && { NORMAL: vertexAttribute(normals, 3) }),
        ...(corners.some(({ uv }) => uv) && { TEXCOORD_0: vertexAttribute(uvs, 2) }),
      },
    };
  }
}
