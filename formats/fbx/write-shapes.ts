import { indicesWhere } from '../../core/numbers.ts';
import type { Matrix } from '../../core/transform.ts';
import { pointAt } from '../../core/vector.ts';
import { gatherElements } from '../../rig/attributes.ts';
import { type Mesh, uniqueNames } from '../../rig/character.ts';
import { transformMorph } from '../transform-attributes.ts';
import { entries, type FbxBuilder, labelOf, properties } from './builder.ts';
import { doubleField } from './pack.ts';
import type { ControlPoints } from './write-mesh.ts';

/**
 * Adds the morph targets of a mesh to its geometry, and returns the ID of each one's channel.
 * @example const channels = addShapes(file, geometry, mesh, points, toLocal);
 */
export function addShapes(
  file: FbxBuilder,
  geometry: bigint,
  { name, morphs = [] }: Mesh,
  { vertexOf }: ControlPoints,
  toLocal: Matrix,
): bigint[] {
  if (morphs.length === 0) return [];
  const deformer = file.connect(
    file.add('Deformer', labelOf(name, 'Deformer'), 'BlendShape', entries({ Version: 100 })),
    geometry,
  );
  const names = uniqueNames(
    morphs.map(({ targetName }) => targetName),
    'shape',
  );
  return morphs.map((target, index) => {
    const local = transformMorph(toLocal, target);
    const [offsets, normals] = [local(), local.attributes?.NORMAL?.read()];
    const moved = indicesWhere(vertexOf.length, (point) => pointAt(offsets, vertexOf[point]).some(Boolean));
    // Readers pass over a shape that lists no point.
    const points = moved.length > 0 ? moved : [0];
    const vertices = points.map((point) => vertexOf[point]);
    const pick = (values: ArrayLike<number> | undefined): Float64Array => {
      const picked = new Float64Array(3 * points.length);
      return values ? gatherElements(values, 3, vertices, picked) : picked;
    };
    const percent = 100 * (target.defaultWeight ?? 0);
    const channel = file.add('Deformer', labelOf(names[index], 'SubDeformer'), 'BlendShapeChannel', [
      properties(['DeformPercent', 'Number', percent]),
      ...entries({ Version: 100, DeformPercent: doubleField(percent), FullWeights: Float64Array.of(100) }),
    ]);
    const shape = entries({
      Version: 100,
      Indexes: Int32Array.from(points),
      Vertices: pick(offsets),
      Normals: pick(normals),
    });
    file.connect(file.add('Geometry', labelOf(names[index], 'Geometry'), 'Shape', shape), channel);
    return file.connect(channel, deformer);
  });
}
