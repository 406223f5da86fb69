import { groupBy, range } from '../../core/numbers.ts';
import { type Matrix, transformPoints } from '../../core/transform.ts';
import { cross, pointAt, scale } from '../../core/vector.ts';
import { vertexNormals } from '../../geometry/normals.ts';
import { gatherElements, type VertexAttribute, type VertexAttributes, vertexAttribute } from '../../rig/attributes.ts';
import { type Mesh, vertexCountOf } from '../../rig/character.ts';
import { attributesOf } from '../../rig/look.ts';
import { weightDistance } from '../../rig/weights.ts';
import { transformAttributes } from '../transform-attributes.ts';
import { entries, type FbxBuilder, labelOf, record } from './builder.ts';
import type { FbxRecord } from './record.ts';

/** The control points of a mesh: the vertex that stands for each, and the point of each vertex. */
export interface ControlPoints {
  readonly vertexOf: readonly number[];
  readonly pointOf: Int32Array;
}

/**
 * Vertices that their file made copies of one point become one again, unless an edit has parted them.
 * @example const { vertexOf } = findControlPoints(mesh);
 */
export function findControlPoints(mesh: Mesh): ControlPoints {
  const { firstCopies, weights, positions, morphs = [] } = mesh;
  const first = Int32Array.from(range(vertexCountOf(mesh)), (v) => {
    const copy = firstCopies?.[v] ?? v;
    return copy < v && !(weights && weightDistance(weights, v, weights, copy) > 0) ? copy : v;
  });
  for (const read of firstCopies ? [(): Float64Array => positions, ...morphs] : []) {
    const points = read();
    for (let i = 0; i < points.length; i++) {
      const v = Math.floor(i / 3);
      if (points[i] !== points[3 * first[v] + (i % 3)]) first[v] = v;
    }
  }
  const vertexOf: number[] = [];
  const pointOf = new Int32Array(first.length);
  for (const [v, copy] of first.entries()) pointOf[v] = copy === v ? vertexOf.push(v) - 1 : pointOf[copy];
  return { vertexOf, pointOf };
}

/**
 * Whether FBX has a layer for an attribute.
 * @example const lost = Object.keys(attributes).filter((semantic) => !hasLayerFor(semantic));
 */
export const hasLayerFor = (semantic: string): boolean => /^(NORMAL|TANGENT|(TEXCOORD|COLOR)_\d+)$/.test(semantic);

/**
 * The name of a UV set, by which a texture chooses it.
 * @example uvSetName(0); // 'UV0'
 */
export const uvSetName = (set: number): string => `UV${set}`;

const linearToSrgb = (value: number): number =>
  value <= 0.0031308 ? 12.92 * value : 1.055 * value ** (1 / 2.4) - 0.055;

function layerElement(
  kind: string,
  set: number,
  name: string,
  mapping: string,
  data: Record<string, Float64Array | Int32Array>,
): FbxRecord {
  const isIndexed = kind === 'Material' || Object.keys(data).length > 1;
  return record(
    `LayerElement${kind}`,
    [set],
    entries({
      Version: kind === 'Smoothing' ? 102 : 101,
      Name: name,
      MappingInformationType: mapping,
      ReferenceInformationType: isIndexed ? 'IndexToDirect' : 'Direct',
      ...data,
    }),
  );
}

function directionElements({ triangles }: Mesh, { NORMAL, TANGENT }: VertexAttributes): FbxRecord[] {
  const byCorner = ({ size, domain, read }: VertexAttribute): Float64Array =>
    domain === 'corner'
      ? Float64Array.from(read())
      : gatherElements(read(), size, triangles, new Float64Array(size * triangles.length));
  const directions: Record<string, Float64Array> = { Normal: byCorner(NORMAL) };
  if (TANGENT) {
    const signed = byCorner(TANGENT);
    directions.Tangent = signed.filter((_, i) => i % 4 < 3);
    directions.Binormal = new Float64Array(directions.Tangent.length);
    for (let corner = 0; corner < triangles.length; corner++) {
      const bitangent = cross(pointAt(directions.Normal, corner), pointAt(directions.Tangent, corner));
      directions.Binormal.set(scale(bitangent, signed[4 * corner + 3]), 3 * corner);
    }
  }
  return Object.entries(directions).map(([kind, values]) =>
    layerElement(kind, 0, kind === 'Normal' ? '' : uvSetName(0), 'ByPolygonVertex', { [`${kind}s`]: values }),
  );
}

function setElements({ triangles }: Mesh, attributes: VertexAttributes): FbxRecord[] {
  const sets = (prefix: string): VertexAttribute[] =>
    range(Object.keys(attributes).length).flatMap((set) => attributes[`${prefix}_${set}`] ?? []);
  const indicesOf = ({ domain }: VertexAttribute): Int32Array =>
    Int32Array.from(domain === 'corner' ? triangles.keys() : triangles);
  const uvs = sets('TEXCOORD').map((attribute, set) => {
    // FBX counts V upward.
    const UV = Float64Array.from(attribute.read(), (value, i) => (i % 2 ? 1 - value : value));
    return layerElement('UV', set, uvSetName(set), 'ByPolygonVertex', { UV, UVIndex: indicesOf(attribute) });
  });
  const colours = sets('COLOR').map((attribute, set) => {
    const [{ size }, values] = [attribute, attribute.read()];
    const Colors = new Float64Array((4 * values.length) / size).map((_, i) => {
      const value = i % 4 < size ? values[size * (i >> 2) + (i % 4)] : 1;
      return i % 4 < 3 ? linearToSrgb(value) : value;
    });
    return layerElement('Color', set, `Color${set}`, 'ByPolygonVertex', { Colors, ColorIndex: indicesOf(attribute) });
  });
  return [...uvs, ...colours];
}

/** Layer n lists the n-th element of each kind. */
function layersOf(elements: readonly FbxRecord[]): FbxRecord[] {
  return [...groupBy(elements, ({ fields }) => Number(fields[0].read()))].map(([TypedIndex, own]) =>
    record(
      'Layer',
      [TypedIndex],
      [
        record('Version', [100]),
        ...own.map(({ name: Type }) => record('LayerElement', [], entries({ Type, TypedIndex }))),
      ],
    ),
  );
}

/**
 * Adds the geometry of a mesh, and returns its ID. `toLocal` takes the mesh from the world into its model's space.
 * @example file.connect(addGeometry(file, mesh, findControlPoints(mesh), toLocal), model);
 */
export function addGeometry(
  file: FbxBuilder,
  mesh: Mesh,
  { vertexOf, pointOf }: ControlPoints,
  toLocal: Matrix,
): bigint {
  const given = attributesOf(mesh);
  const attributes = transformAttributes(toLocal, {
    ...given,
    NORMAL: given.NORMAL ?? vertexAttribute(vertexNormals(mesh), 3),
  });
  const isPlain = mesh.materials.length < 2;
  const elements = [
    ...directionElements(mesh, attributes),
    ...setElements(mesh, attributes),
    // The normals hold the hard edges, but Unreal warns of a mesh that has no smoothing groups.
    layerElement('Smoothing', 0, '', 'ByPolygon', { Smoothing: new Int32Array(mesh.triangleMaterials.length).fill(1) }),
    layerElement('Material', 0, '', isPlain ? 'AllSame' : 'ByPolygon', {
      Materials: Int32Array.from(isPlain ? [0] : mesh.triangleMaterials),
    }),
  ];
  return file.add('Geometry', labelOf(mesh.name, 'Geometry'), 'Mesh', [
    ...entries({
      GeometryVersion: 124,
      Vertices: transformPoints(
        toLocal,
        gatherElements(mesh.positions, 3, vertexOf, new Float64Array(3 * vertexOf.length)),
      ),
      // The last corner of a polygon is stored with its bits inverted.
      PolygonVertexIndex: Int32Array.from(mesh.triangles, (v, corner) => (corner % 3 === 2 ? ~pointOf[v] : pointOf[v])),
    }),
    ...(mesh.triangles.length > 0 ? [...elements, ...layersOf(elements)] : []),
  ]);
}
