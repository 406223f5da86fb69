// Adds vertices and replaces triangles, and derives all that a mesh stores for the new vertices from the old ones.

import { range } from '../../core/numbers.ts';
import { normalize, perpendicularTo, pointAt, type Vec3 } from '../../core/vector.ts';
import { mapAttributes, morphTarget, type VertexAttribute } from '../../rig/attributes.ts';
import { type Mesh, vertexCountOf } from '../../rig/character.ts';
import { attributesOf } from '../../rig/look.ts';
import { splitCornerAttributes } from '../../rig/select-vertices.ts';
import { Influences, maxInfluenceCount, type Weights, WeightsBuilder } from '../../rig/weights.ts';

/** Earlier vertices, each with its coefficient. The coefficients sum to one. */
export type Blend = readonly (readonly [vertex: number, coefficient: number])[];

/** A vertex to add. */
export interface NewVertex {
  readonly position: Vec3;
  readonly blend: Blend;
  /** What the copies of one point along a seam have in common. */
  readonly point: string;
  /** For a vertex off the old surface: its normal, and the vertex whose UVs, tangent and custom attributes it takes. */
  readonly patch?: { readonly normal: Vec3; readonly source: number };
  /** Changes the weights that the blend gives it. */
  readonly reweigh?: ((row: Influences) => void) | undefined;
}

/**
 * An edit to one mesh. The old vertices keep their numbers and values, and the old triangles their order.
 * @example
 * const editor = new MeshEditor(mesh);
 * const middle = editor.addOnEdge(a, b, 0.5, 'middle');
 * editor.replaceTriangle(0, [a, middle, c, middle, b, c]);
 * const edited = editor.finish();
 */
export class MeshEditor {
  /** The mesh as it was, with every attribute stored by vertex. */
  readonly mesh: Mesh;
  readonly #given: Mesh;
  readonly #added: NewVertex[] = [];
  readonly #known = new Map<string, number>();
  readonly #replaced = new Map<number, number[]>();

  constructor(mesh: Mesh) {
    this.#given = mesh;
    this.mesh = splitCornerAttributes(mesh);
  }

  /** The vertex that was added under `key`, which `make` describes the first time. */
  add(key: string, make: () => NewVertex): number {
    if (!this.#known.has(key)) {
      const vertex = make();
      this.#known.set(key, vertexCountOf(this.mesh) + this.#added.push(vertex) - 1);
    }
    return this.#known.get(key) as number;
  }

  /** What was said of a vertex when it was added. */
  added(vertex: number): NewVertex {
    return this.#added[vertex - vertexCountOf(this.mesh)];
  }

  /** Moves the new vertices that are copies of some points. */
  move(places: ReadonlyMap<string, Vec3>): void {
    this.#added.forEach((vertex, index) => {
      this.#added[index] = { ...vertex, position: places.get(vertex.point) ?? vertex.position };
    });
  }

  /** A vertex at a fraction of the way between two old ones. */
  addOnEdge(from: number, to: number, fraction: number, point: string, reweigh?: NewVertex['reweigh']): number {
    return this.add(`${point} ${from} ${to}`, () => {
      const [a, b] = [pointAt(this.mesh.positions, from), pointAt(this.mesh.positions, to)];
      const at = (axis: number): number => a[axis] + fraction * (b[axis] - a[axis]);
      const blend: Blend = [
        [from, 1 - fraction],
        [to, fraction],
      ];
      return { position: [at(0), at(1), at(2)], blend, point, reweigh };
    });
  }

  /** Puts other triangles, of the same material, in the place of one. */
  replaceTriangle(triangle: number, corners: number[]): void {
    this.#replaced.set(triangle, corners);
  }

  /** Adds a triangle with the material of one that has been replaced. */
  addTriangle(beside: number, corners: readonly number[]): void {
    this.#replaced.get(beside)?.push(...corners);
  }

  #extend<Values extends Float32Array | Float64Array>(old: Values, size: number, copies: boolean = false): Values {
    const values = new (old.constructor as new (length: number) => Values)(old.length + size * this.#added.length);
    values.set(old);
    this.#added.forEach(({ blend, patch }, index) => {
      const at = old.length + size * index;
      for (const [from, coefficient] of copies && patch ? [[patch.source, 1]] : blend)
        for (let i = 0; i < size; i++) values[at + i] += coefficient * values[size * from + i];
    });
    return values;
  }

  #extendAttribute({ size, read }: VertexAttribute, semantic: string): Float32Array {
    const values = this.#extend(read(), size, !semantic.startsWith('COLOR'));
    this.#added.forEach(({ blend, patch }, index) => {
      const at = size * (vertexCountOf(this.mesh) + index);
      const vector: Vec3 = [values[at], values[at + 1], values[at + 2]];
      if (semantic.startsWith('COLOR')) for (let i = at; i < at + size; i++) values[i] = Math.min(values[i], 1);
      if (semantic === 'NORMAL') values.set(patch?.normal ?? normalize(vector, pointAt(values, blend[0][0])), at);
      if (semantic !== 'TANGENT') return;
      const tangent = patch ? perpendicularTo(patch.normal, vector) : normalize(vector, [1, 0, 0]);
      values.set([...tangent, values[at + 3] < 0 ? -1 : 1], at);
    });
    return values;
  }

  #extendWeights(old: Weights): Weights {
    const count = vertexCountOf(this.mesh);
    const [builder, limit] = [new WeightsBuilder(count + this.#added.length), Math.max(1, maxInfluenceCount(old))];
    for (let v = 0; v < count; v++) builder.copy(old, v);
    const rows: Influences[] = [];
    for (const { blend, reweigh } of this.#added) {
      const row = new Influences();
      for (const [from, coefficient] of blend) {
        const earlier = rows[from - count];
        if (!earlier) row.addVertex(old, from, coefficient);
        else for (let i = 0; i < earlier.count; i++) row.add(earlier.joints[i], coefficient * earlier.values[i]);
      }
      reweigh?.(row);
      // A loop bends nothing unless it blends two bones, even among vertices that have one each.
      rows.push(row.limit(reweigh ? Math.max(2, limit) : limit).normalize());
      builder.push(row);
    }
    return builder.finish();
  }

  #extendFirstCopies(old: Uint32Array): Uint32Array {
    const first = new Map<string, number>();
    const added = this.#added.map(({ point }, index) => {
      if (!first.has(point)) first.set(point, old.length + index);
      return first.get(point) as number;
    });
    const all = new Uint32Array(old.length + added.length);
    all.set(old);
    all.set(added, old.length);
    return all;
  }

  /** The edited mesh, or the very one that was given if no triangle was replaced. */
  finish(): Mesh {
    if (this.#replaced.size === 0) return this.#given;
    const { mesh } = this;
    const [triangles, materials]: number[][] = [[], []];
    for (const triangle of range(mesh.triangles.length / 3)) {
      for (const corner of this.#replaced.get(triangle) ?? mesh.triangles.subarray(3 * triangle, 3 * triangle + 3))
        if (triangles.push(corner) % 3 === 0) materials.push(mesh.triangleMaterials[triangle]);
    }
    const positions = new Float64Array(mesh.positions.length + 3 * this.#added.length);
    positions.set(mesh.positions);
    for (const [index, { position }] of this.#added.entries())
      positions.set(position, mesh.positions.length + 3 * index);
    const extendOffsets = ({ size, read }: VertexAttribute): VertexAttribute => ({
      size,
      read: (): Float32Array => this.#extend(read(), size),
    });
    return {
      ...mesh,
      positions,
      triangles: Uint32Array.from(triangles),
      triangleMaterials: Uint16Array.from(materials),
      firstCopies: mesh.firstCopies && this.#extendFirstCopies(mesh.firstCopies),
      weights: mesh.weights && this.#extendWeights(mesh.weights),
      attributes: mapAttributes(attributesOf(mesh), (attribute, semantic) => ({
        size: attribute.size,
        read: (): Float32Array => this.#extendAttribute(attribute, semantic),
      })),
      morphs: mesh.morphs?.map((target) =>
        morphTarget(() => this.#extend(target(), 3), {
          ...target,
          attributes: mapAttributes(target.attributes, extendOffsets),
        }),
      ),
      look: mesh.look && { colours: mesh.look.colours, textures: mesh.look.textures },
    };
  }
}
