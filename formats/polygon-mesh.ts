import { triangulatePolygon } from '../geometry/polygon.ts';
import { selectPoints } from '../geometry/welded-mesh.ts';
import { vertexAttribute } from '../rig/attributes.ts';
import type { Mesh } from '../rig/character.ts';
import { damaged, requireWithin } from './limits.ts';

/** A corner of a polygon: the index of its point, its UV with V upward, and its normal. */
export interface Corner {
  readonly point: number;
  readonly uv?: readonly number[] | undefined;
  readonly normal?: readonly number[] | undefined;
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
  private readonly known: Map<string, number> = new Map();
  private readonly uvs: number[] = [];
  private readonly normals: number[] = [];
  private readonly triangles: number[] = [];
  private readonly materials: number[] = [];
  private readonly has: { uvs: boolean; normals: boolean } = { uvs: false, normals: false };

  constructor(private readonly points: ArrayLike<number>) {}

  addVertex({ point, uv, normal }: Corner): number {
    if (!(Number.isInteger(point) && point >= 0 && 3 * point + 2 < this.points.length))
      throw damaged(`a face uses vertex ${point + 1}, which the file does not have`);
    const key = `${point} ${uv} ${normal}`;
    if (!this.known.has(key)) {
      this.known.set(key, this.pointOf.push(point) - 1);
      requireWithin('vertices', this.pointOf.length);
      // glTF counts V downward.
      this.uvs.push(uv?.[0] || 0, 1 - (uv?.[1] || 0));
      this.normals.push(normal?.[0] || 0, normal?.[1] || 0, normal?.[2] || 0);
      this.has.uvs ||= uv !== undefined;
      this.has.normals ||= normal !== undefined;
    }
    return this.known.get(key) as number;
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
    const firstOf = new Map(this.pointOf.map((point, vertex): [number, number] => [point, vertex]).reverse());
    return {
      positions: selectPoints(this.points, this.pointOf),
      firstCopies: Uint32Array.from(this.pointOf, (point) => firstOf.get(point) as number),
      triangles: Uint32Array.from(this.triangles),
      triangleMaterials: Uint16Array.from(this.materials),
      attributes: {
        ...(this.has.normals && { NORMAL: vertexAttribute(Float32Array.from(this.normals), 3) }),
        ...(this.has.uvs && { TEXCOORD_0: vertexAttribute(Float32Array.from(this.uvs), 2) }),
      },
    };
  }
}
