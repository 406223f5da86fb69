// Renumbers the vertices of a mesh, taking along everything that is stored for each.
import { range } from '../core/numbers.ts';
import { gatherElements, mapAttributes, morphTarget, type VertexAttribute, vertexAttribute } from './attributes.ts';
import { type Mesh, vertexCountOf } from './character.ts';
import { attributesOf } from './look.ts';
import { type Weights, WeightsBuilder } from './weights.ts';

function selectWeights(weights: Weights, vertices: ArrayLike<number>): Weights {
  const builder = new WeightsBuilder(vertices.length);
  for (let v = 0; v < vertices.length; v++) builder.copy(weights, vertices[v]);
  return builder.finish();
}

function selectFirstCopies(firstCopies: Uint32Array, vertices: ArrayLike<number>): Uint32Array {
  const first = new Map<number, number>();
  return Uint32Array.from(vertices, (old, v) => {
    if (!first.has(firstCopies[old])) first.set(firstCopies[old], v);
    return first.get(firstCopies[old]) as number;
  });
}

/**
 * The mesh whose vertex v is a copy of `vertices[v]`, with its attributes, morph offsets and weights. The caller supplies
 * the new `triangles`, and splits corner attributes first if the triangles change in number or order.
 * @example const part = { ...selectVertices(splitCornerAttributes(mesh), kept), triangles, triangleMaterials };
 */
export function selectVertices(mesh: Mesh, vertices: ArrayLike<number>): Mesh {
  const points = (values: Float64Array): Float64Array =>
    gatherElements(values, 3, vertices, new Float64Array(3 * vertices.length));
  const select = (attribute: VertexAttribute): VertexAttribute => {
    const { size, domain, read } = attribute;
    if (domain === 'corner') return attribute;
    return {
      size,
      read: (): Float32Array => gatherElements(read(), size, vertices, new Float32Array(size * vertices.length)),
    };
  };
  return {
    ...mesh,
    positions: points(mesh.positions),
    firstCopies: mesh.firstCopies && selectFirstCopies(mesh.firstCopies, vertices),
    weights: mesh.weights && selectWeights(mesh.weights, vertices),
    attributes: mapAttributes(attributesOf(mesh), select),
    morphs: mesh.morphs?.map((target) =>
      morphTarget(() => points(target()), { ...target, attributes: mapAttributes(target.attributes, select) }),
    ),
    look: mesh.look && { colours: mesh.look.colours, textures: mesh.look.textures },
  };
}

/**
 * The mesh with every attribute stored by vertex. A vertex whose corners differ gets copies, after the existing vertices.
 * @example const { positions, attributes } = splitCornerAttributes(mesh);
 */
export function splitCornerAttributes(mesh: Mesh): Mesh {
  const byCorner = Object.entries(mesh.attributes ?? {})
    .filter(([, { domain }]) => domain === 'corner')
    .map(([semantic, { size, read }]) => ({ semantic, size, values: read() }));
  if (byCorner.length === 0) return mesh;
  const sources = range(vertexCountOf(mesh));
  const cornerOf = sources.map(() => -1);
  const copies = new Map<string, number>();
  const triangles = mesh.triangles.map((vertex, corner) => {
    const key = `${vertex} ${byCorner.map(({ size, values }) => values.subarray(size * corner, size * (corner + 1)))}`;
    if (!copies.has(key)) {
      const copy = cornerOf[vertex] < 0 ? vertex : sources.push(vertex) - 1;
      cornerOf[copy] = corner;
      copies.set(key, copy);
    }
    return copies.get(key) as number;
  });
  const split = selectVertices(mesh, sources);
  const corners = cornerOf.map((corner) => Math.max(corner, 0));
  const attributes = { ...split.attributes };
  for (const { semantic, size, values } of byCorner) {
    const byVertex = new Float32Array(size * corners.length);
    attributes[semantic] = vertexAttribute(
      values.length ? gatherElements(values, size, corners, byVertex) : byVertex,
      size,
    );
  }
  return { ...split, triangles, attributes };
}
