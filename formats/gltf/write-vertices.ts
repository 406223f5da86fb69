// Turns the vertex data of a mesh, which is in world space, into accessors in the mesh's own space.

import type { GLTF } from '@gltf-transform/core';
import { inputError } from '../../core/errors.ts';
import { clamp } from '../../core/numbers.ts';
import { determinant, invert, type Matrix, transformPoints } from '../../core/transform.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import type { MorphTarget, VertexAttribute } from '../../rig/attributes.ts';
import type { Mesh } from '../../rig/character.ts';
import { attributesOf } from '../../rig/look.ts';
import { transformAttributes, transformMorph } from '../transform-attributes.ts';
import { ARRAY_BUFFER } from './constants.ts';
import type { AccessorType, GltfEditor } from './editor.ts';

/** A run of vertices in a mesh. */
export interface VertexRange {
  readonly start: number;
  readonly count: number;
}

/** Accessor indices by semantic. */
export type AccessorMap = Record<string, number>;

const TYPE_OF_SIZE: Record<number, AccessorType> = {
  1: 'SCALAR',
  2: 'VEC2',
  3: 'VEC3',
  4: 'VEC4',
  9: 'MAT3',
  16: 'MAT4',
};

/** glTF allows only unit normals and tangents, a handedness of ±1, and colours from 0 to 1. */
function conform(semantic: string, values: Float32Array, size: number): Float32Array {
  if (semantic.startsWith('COLOR_')) return values.map((value) => clamp(value, 0, 1));
  if (semantic !== 'NORMAL' && semantic !== 'TANGENT') return values;
  const unit = values.slice();
  for (let i = 0; i < unit.length; i += size) {
    if (!(unit[i] || unit[i + 1] || unit[i + 2])) unit.set(size === 3 ? [0, 1, 0] : [1, 0, 0], i);
    if (size === 4) unit[i + 3] = unit[i + 3] < 0 ? -1 : 1;
  }
  return unit;
}

/**
 * Writes the vertex data of one mesh, for each of some ranges of its vertices. `placement` takes it to the world.
 * @example const [POSITION] = new VertexWriter(editor, mesh, placement, [{ start: 0, count }]).positions();
 */
export class VertexWriter {
  private readonly toLocal: Matrix;

  constructor(
    private readonly editor: GltfEditor,
    private readonly mesh: Mesh,
    placement: Matrix,
    private readonly ranges: readonly VertexRange[],
  ) {
    if (determinant(placement) === 0)
      throw inputError(
        'not-applicable',
        `The mesh "${mesh.name}" is under a scale of zero, so no shape can be written for it.`,
      );
    this.toLocal = invert(placement);
  }

  positions(): number[] {
    return this.addPoints(transformPoints(this.toLocal, this.mesh.positions));
  }

  attribute(semantic: string, attribute: VertexAttribute): number[] {
    const { size, read } = transformAttributes(this.toLocal, { [semantic]: attribute })[semantic];
    return this.add(conform(semantic, read(), size), size);
  }

  /** Offsets to an attribute that the mesh does not have mean nothing, and are not written. */
  morph(target: MorphTarget): AccessorMap[] {
    const local = transformMorph(this.toLocal, target);
    const maps = this.addPoints(local()).map((POSITION): AccessorMap => ({ POSITION }));
    for (const [semantic, { size, read }] of Object.entries(local.attributes ?? {})) {
      if (!attributesOf(this.mesh)[semantic]) continue;
      for (const [range, accessor] of this.add(read(), size).entries()) maps[range][semantic] = accessor;
    }
    return maps;
  }

  private addPoints(points: Float64Array): number[] {
    return this.add(Float32Array.from(points), 3, (values) => {
      const { low, high } = boundsOf(values);
      return { min: [...low], max: [...high] };
    });
  }

  private add(
    values: Float32Array,
    size: number,
    bounds?: (values: Float32Array) => Partial<GLTF.IAccessor>,
  ): number[] {
    return this.ranges.map(({ start, count }) => {
      const part = values.subarray(size * start, size * (start + count));
      return this.editor.addAccessor(part, TYPE_OF_SIZE[size], { target: ARRAY_BUFFER, ...bounds?.(part) });
    });
  }
}

/**
 * Writes the names and default weights of morph targets into their mesh, and into primitives that list names too.
 * @example labelMorphs(json.meshes[index], mesh.morphs);
 */
export function labelMorphs(definition: GLTF.IMesh, morphs: readonly MorphTarget[] = []): void {
  const names = morphs.some(({ targetName }) => targetName)
    ? morphs.map(({ targetName }, i) => targetName ?? String(i))
    : undefined;
  definition.weights = morphs.some(({ defaultWeight }) => defaultWeight)
    ? morphs.map(({ defaultWeight }) => defaultWeight ?? 0)
    : undefined;
  for (const owner of [definition, ...definition.primitives])
    if (owner.extras?.targetNames || (names && owner === definition))
      owner.extras = { ...owner.extras, targetNames: names };
}
