import { range } from '../../core/numbers.ts';
import { transformPoints } from '../../core/transform.ts';
import { pointAt } from '../../core/vector.ts';
import type { Mesh, Texture } from '../../rig/character.ts';
import { damaged } from '../limits.ts';
import { type Corner, PolygonMesh } from '../polygon-mesh.ts';
import type { FbxObject, FbxObjects } from './objects.ts';
import { childOf, type FbxRecord, numbersIn, textAt } from './record.ts';
import { geometricMatrixOf } from './transforms.ts';

type Layer = (corner: number, point: number, polygon: number) => number[] | undefined;

function layerOf(geometry: FbxRecord, element: string, data: string, width: number): Layer {
  const layer = childOf(geometry, `LayerElement${element}`);
  const [values, mapping] = [numbersIn(layer, data), textAt(childOf(layer, 'MappingInformationType'))];
  const indices =
    textAt(childOf(layer, 'ReferenceInformationType')) === 'Direct' ? [] : numbersIn(layer, `${data}Index`);
  return (corner: number, point: number, polygon: number): number[] | undefined => {
    const place =
      mapping === 'ByPolygonVertex' ? corner : mapping === 'ByPolygon' ? polygon : mapping === 'AllSame' ? 0 : point;
    const at = width * (indices[place] ?? place);
    return at >= 0 && at + width <= values.length ? range(width).map((i) => Math.fround(values[at + i])) : undefined;
  };
}

function textureOf(objects: FbxObjects, material: FbxObject): Texture | undefined {
  const [texture] = objects.childrenOf(material, 'Texture', 'DiffuseColor');
  if (!texture) return undefined;
  const content = childOf(objects.childrenOf(texture, 'Video')[0]?.record, 'Content')?.fields.map((field) =>
    field.read(),
  );
  const bytes = content?.[0] instanceof Uint8Array ? content[0] : content && Buffer.from(content.join(''), 'base64');
  return {
    name: textAt(childOf(texture.record, 'RelativeFilename')).split(/[\\/]/).at(-1) ?? '',
    bytes: bytes?.length ? bytes : undefined,
  };
}

/** A model's mesh in the model's own space, and the control point of each of its vertices. */
export function readGeometry(
  objects: FbxObjects,
  model: FbxObject,
  geometry: FbxObject,
): { mesh: Omit<Mesh, 'node'>; pointOf: number[] } {
  const { record } = geometry;
  const stored = numbersIn(record, 'Vertices');
  if (stored.length % 3 !== 0) throw damaged(`the positions of "${model.name}" are not 3D`);
  const geometric = geometricMatrixOf(objects, model);
  const built = new PolygonMesh(transformPoints(geometric, stored));
  const materials = objects.childrenOf(model, 'Material');
  const [uvAt, normalAt, materialAt] = [
    layerOf(record, 'UV', 'UV', 2),
    layerOf(record, 'Normal', 'Normals', 3),
    layerOf(record, 'Material', 'Materials', 1),
  ];
  const indices = numbersIn(record, 'PolygonVertexIndex');
  const corners: Corner[] = [];
  for (let corner = 0, polygon = 0; corner < indices.length; corner++) {
    // The last corner of a polygon is stored with its bits inverted.
    const point = indices[corner] < 0 ? ~indices[corner] : indices[corner];
    corners.push({ point, uv: uvAt(corner, point, polygon), normal: normalAt(corner, point, polygon) });
    if (indices[corner] >= 0) continue;
    const material = materialAt(corner, point, polygon++)?.[0] ?? 0;
    built.addPolygon(corners.splice(0), materials[material] ? material : 0);
  }
  const used = new Set(built.pointOf);
  for (let point = 0; point < stored.length / 3; point++) if (!used.has(point)) built.addVertex({ point });
  const { look, ...shape } = built.finish();
  const colourOf = (material: FbxObject): number[] =>
    (objects.property(material, 'DiffuseColor') ?? [0.8, 0.8, 0.8]).map((value) =>
      Math.min(1, Math.max(0, value || 0)),
    );
  const mesh = {
    ...shape,
    name: model.name,
    materials: materials.length > 0 ? materials.map(({ name }) => name) : [''],
    look: {
      uvs: look?.uvs,
      normals:
        look?.normals && Float32Array.from(transformPoints([...geometric.slice(0, 12), 0, 0, 0, 1], look.normals)),
      colours: materials.map((material) => pointAt(colourOf(material), 0)),
      textures: materials.map((material) => textureOf(objects, material)),
    },
  };
  return { mesh, pointOf: built.pointOf };
}
