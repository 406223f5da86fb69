// The layer elements of an FBX geometry: values that are mapped to its control points, corners or polygons.
import { clamp } from '../../core/numbers.ts';
import { cross, dot, pointAt } from '../../core/vector.ts';
import type { VertexAttribute, VertexAttributes } from '../../rig/attributes.ts';
import { childOf, type FbxRecord, numbersIn, textAt } from './record.ts';

/** A layer's value at a polygon corner, if it has one there. */
export type Layer = (corner: number, point: number, polygon: number) => number[] | undefined;

/**
 * Decodes a layer element whose array `data` has `size` components in each value.
 * @example const uvAt = readLayer(childOf(geometry, 'LayerElementUV'), 'UV', 2);
 */
export function readLayer(layer: FbxRecord | undefined, data: string, size: number): Layer {
  const [values, mapping] = [numbersIn(layer, data), textAt(childOf(layer, 'MappingInformationType'))];
  const direct = textAt(childOf(layer, 'ReferenceInformationType')) === 'Direct';
  // The indices of `Colors` are in `ColorIndex`.
  const indices = direct ? [] : numbersIn(layer, data === 'Colors' ? 'ColorIndex' : `${data}Index`);
  return (corner: number, point: number, polygon: number): number[] | undefined => {
    const element =
      mapping === 'ByPolygonVertex' ? corner : mapping === 'ByPolygon' ? polygon : mapping === 'AllSame' ? 0 : point;
    const at = size * (indices[element] ?? element);
    if (!(at >= 0 && at + size <= values.length)) return undefined;
    const value: number[] = new Array(size);
    for (let i = 0; i < size; i++) value[i] = Math.fround(values[at + i]);
    return value;
  };
}

function uvLayer(layer: FbxRecord): Layer {
  const uvAt = readLayer(layer, 'UV', 2);
  // glTF counts V downward.
  return (...at: Parameters<Layer>): number[] => (uvAt(...at) ?? [0, 0]).map((value, i) => (i ? 1 - value : value));
}

const srgbToLinear = (value: number): number => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);

/** Blender and three.js take the vertex colours of an FBX as sRGB, and those of a glTF are linear. */
function colourLayer(layer: FbxRecord): Layer {
  const colourAt = readLayer(layer, 'Colors', 4);
  return (...at: Parameters<Layer>): number[] =>
    (colourAt(...at) ?? [1, 1, 1, 1]).map((value, i) =>
      i < 3 ? srgbToLinear(clamp(value, 0, 1)) : clamp(value, 0, 1),
    );
}

function tangentLayer(geometry: FbxRecord): Layer {
  const layers = ['Normal', 'Tangent', 'Binormal'].map((kind) =>
    readLayer(childOf(geometry, `LayerElement${kind}`), `${kind}s`, 3),
  );
  return (...at: Parameters<Layer>): number[] => {
    const [normal, tangent, bitangent] = layers.map((layer) => pointAt(layer(...at) ?? [0, 0, 0], 0));
    return [...tangent, dot(cross(normal, tangent), bitangent) < 0 ? -1 : 1];
  };
}

/**
 * The tangents, colours and further UV sets, decoded when they are read. They are stored by corner, so that their seams
 * add no vertices. `sourceCorners` has the polygon corner of each triangle corner.
 * @example const attributes = cornerAttributes(geometry.record, built.sourceCorners, true);
 */
export function cornerAttributes(
  geometry: FbxRecord,
  sourceCorners: readonly number[],
  hasUvs: boolean,
): VertexAttributes {
  const attribute = (size: number, open: () => Layer): VertexAttribute => ({
    size,
    domain: 'corner',
    read: (): Float32Array => {
      const layer = open();
      let polygon = 0;
      const byCorner = Array.from(numbersIn(geometry, 'PolygonVertexIndex'), (point, corner) =>
        point < 0 ? layer(corner, ~point, polygon++) : layer(corner, point, polygon),
      );
      return Float32Array.from(
        sourceCorners.flatMap((corner) => byCorner[corner] ?? []),
        (value) => value || 0,
      );
    },
  });
  const layers = (kind: string, data: string): FbxRecord[] =>
    geometry.children.filter((child) => child.name === `LayerElement${kind}` && childOf(child, data));
  const attributes: Record<string, VertexAttribute> = {};
  if (layers('Tangent', 'Tangents').length > 0 && layers('Normal', 'Normals').length > 0)
    attributes.TANGENT = attribute(4, () => tangentLayer(geometry));
  const furtherUvs = layers('UV', 'UV').slice(childOf(childOf(geometry, 'LayerElementUV'), 'UV') ? 1 : 0);
  for (const [set, layer] of furtherUvs.entries())
    attributes[`TEXCOORD_${set + Number(hasUvs)}`] = attribute(2, () => uvLayer(layer));
  for (const [set, layer] of layers('Color', 'Colors').entries())
    attributes[`COLOR_${set}`] = attribute(4, () => colourLayer(layer));
  return attributes;
}
