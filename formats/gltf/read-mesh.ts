import type { Accessor, GLTF, Primitive } from '@gltf-transform/core';
import { MISSING_JOINT, type Weights, WeightsBuilder } from '../../rig/weights.ts';
import { damaged } from '../limits.ts';
import type { SceneMesh } from '../scene.ts';

/** The vertices that one or more primitives share. */
export interface VertexBlock {
  readonly primitives: number[];
  readonly start: number;
  readonly count: number;
  /** The joints and weights as stored, four a vertex in each set. */
  readonly sets: readonly {
    readonly joints: ArrayLike<number>;
    readonly weights: ArrayLike<number>;
    readonly unit: number;
  }[];
}

const FULL_SCALE: Record<number, number> = { 5120: 127, 5121: 255, 5122: 32767, 5123: 65535 };

export function floatsOf(accessor: Accessor): Float32Array {
  const array = accessor.getArray() ?? new Float32Array(0);
  if (array instanceof Float32Array) return array;
  const unit = accessor.getNormalized() ? FULL_SCALE[accessor.getComponentType()] : 0;
  return Float32Array.from(array as ArrayLike<number>, (value) => (unit ? Math.max(value / unit, -1) : value));
}

function trianglesOf(primitive: Primitive, vertexCount: number): ArrayLike<number> {
  const indices = primitive.getIndices()?.getArray() ?? Uint32Array.from({ length: vertexCount }, (_, i) => i);
  const mode = primitive.getMode();
  if (mode === 4) return indices.subarray(0, indices.length - (indices.length % 3));
  if (mode < 4) return [];
  const corners: number[] = [];
  for (let i = 0; i + 2 < indices.length; i++) {
    if (mode === 5) corners.push(indices[i], indices[i + 1 + (i % 2)], indices[i + 2 - (i % 2)]);
    else corners.push(indices[i + 1], indices[i + 2], indices[0]);
  }
  return corners;
}

function skinSets(primitive: Primitive): VertexBlock['sets'] {
  const sets = [];
  for (let set = 0; ; set++) {
    const [joints, weights] = [primitive.getAttribute(`JOINTS_${set}`), primitive.getAttribute(`WEIGHTS_${set}`)];
    if (!joints || !weights) return sets;
    sets.push({
      joints: joints.getArray() ?? [],
      weights: weights.getArray() ?? [],
      unit: FULL_SCALE[weights.getComponentType()] ?? 1,
    });
  }
}

function readWeights(blocks: readonly VertexBlock[], vertexCount: number, jointCount: number): Weights {
  const builder = new WeightsBuilder(vertexCount);
  for (const { count, sets } of blocks) {
    for (let v = 0; v < count; v++) {
      for (const { joints, weights, unit } of sets) {
        for (let slot = 4 * v; slot < 4 * v + 4; slot++) {
          if (weights[slot] !== 0)
            builder.entry(
              joints[slot] >= 0 && joints[slot] < jointCount ? joints[slot] : MISSING_JOINT,
              weights[slot] / unit,
            );
        }
      }
      builder.endVertex();
    }
  }
  return builder.finish();
}

function findBlocks(definitions: readonly GLTF.IMeshPrimitive[], primitives: readonly Primitive[]): VertexBlock[] {
  const blocks = new Map<string, VertexBlock>();
  let start = 0;
  primitives.forEach((primitive, index) => {
    const count = primitive.getAttribute('POSITION')?.getCount();
    if (!count) return;
    const { attributes, extensions, targets } = definitions[index];
    const key = JSON.stringify([
      attributes.POSITION,
      attributes.JOINTS_0,
      attributes.WEIGHTS_0,
      attributes.WEIGHTS_1,
      extensions,
      targets,
    ]);
    if (!blocks.has(key)) {
      blocks.set(key, { primitives: [], start, count, sets: skinSets(primitive) });
      start += count;
    }
    blocks.get(key)?.primitives.push(index);
  });
  return [...blocks.values()];
}

/** The mesh of one node, with all its primitives in one list of vertices. */
export function readMesh(
  json: GLTF.IGLTF,
  node: number,
  primitives: readonly Primitive[],
): { mesh: SceneMesh; blocks: VertexBlock[] } {
  const { mesh: meshIndex, skin, name } = (json.nodes as GLTF.INode[])[node];
  const definition = (json.meshes as GLTF.IMesh[])[meshIndex as number];
  const blocks = findBlocks(definition.primitives, primitives);
  const vertexCount = blocks.reduce((total, block) => total + block.count, 0);
  const gather = (accessorOf: (primitive: Primitive) => Accessor | null | undefined): Float64Array => {
    const points = new Float64Array(3 * vertexCount);
    for (const block of blocks) {
      const accessor = accessorOf(primitives[block.primitives[0]]);
      if (accessor) points.set(floatsOf(accessor).subarray(0, 3 * block.count), 3 * block.start);
    }
    return points;
  };
  const parts = blocks.flatMap((block) =>
    block.primitives.map((index) => {
      const { material } = definition.primitives[index];
      return {
        block,
        corners: trianglesOf(primitives[index], block.count),
        material: material === undefined ? '' : String(json.materials?.[material]?.name ?? `material_${material}`),
      };
    }),
  );
  const materials = [...new Set(parts.map((part) => part.material))];
  const triangles = new Uint32Array(parts.reduce((total, part) => total + part.corners.length, 0));
  const triangleMaterials = new Uint16Array(triangles.length / 3);
  let at = 0;
  for (const { block, corners, material } of parts) {
    triangleMaterials.fill(materials.indexOf(material), at / 3, (at + corners.length) / 3);
    for (let i = 0; i < corners.length; i++) {
      if (!(corners[i] >= 0 && corners[i] < block.count))
        throw damaged(`mesh ${meshIndex} uses vertex ${corners[i]} of ${block.count}`);
      triangles[at++] = block.start + corners[i];
    }
  }
  const skinned = skin !== undefined && blocks.some((block) => block.sets.length > 0);
  const mesh: SceneMesh = {
    name: String(name || definition.name || ''),
    node,
    skin,
    positions: gather((primitive) => primitive.getAttribute('POSITION')),
    triangles,
    materials,
    triangleMaterials,
    weights: skinned ? readWeights(blocks, vertexCount, (json.skins as GLTF.ISkin[])[skin].joints.length) : undefined,
    morphs: primitives[0]
      ?.listTargets()
      .map(
        (_, target) => (): Float64Array =>
          gather((primitive) => primitive.listTargets()[target]?.getAttribute('POSITION')),
      ),
  };
  return { mesh, blocks };
}
