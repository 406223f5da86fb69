import { transformPoints } from '../../core/transform.ts';
import { vertexAttribute } from '../../rig/attributes.ts';
import type { Mesh } from '../../rig/character.ts';
import { damaged } from '../limits.ts';
import { type Corner, PolygonMesh } from '../polygon-mesh.ts';
import { transformAttributes, transformNormals } from '../transform-attributes.ts';
import type { FbxObject, FbxObjects } from './objects.ts';
import { cornerAttributes, readLayer } from './read-layers.ts';
import { childOf, numbersIn } from './record.ts';
import { geometricMatrixOf } from './transforms.ts';

/**
 * A model's mesh in the model's own space, and the control point of each of its vertices.
 * @example const { mesh, pointOf } = readGeometry(objects, model, geometry);
 */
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
    readLayer(childOf(record, 'LayerElementUV'), 'UV', 2),
    readLayer(childOf(record, 'LayerElementNormal'), 'Normals', 3),
    readLayer(childOf(record, 'LayerElementMaterial'), 'Materials', 1),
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
  const { attributes = {}, ...shape } = built.finish();
  const normals = attributes.NORMAL && vertexAttribute(transformNormals(geometric, attributes.NORMAL.read()), 3);
  const mesh = {
    ...shape,
    name: model.name,
    materials: materials.length > 0 ? materials.map(({ name }) => name) : [''],
    attributes: {
      ...attributes,
      ...(normals && { NORMAL: normals }),
      ...transformAttributes(geometric, cornerAttributes(record, built.sourceCorners, 'TEXCOORD_0' in attributes)),
    },
  };
  return { mesh, pointOf: built.pointOf };
}
