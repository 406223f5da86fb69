import type { GLTF, Primitive } from '@gltf-transform/core';
import { MISSING_JOINT, type Weights, WeightsBuilder } from '../../rig/weights.ts';
import { damaged } from '../limits.ts';
import type { SceneMesh } from '../scene.ts';
import { MODE } from './constants.ts';
import { FULL_SCALE, readAttributes, readMorphs, readPositions } from './read-attributes.ts';
import { materialName } from './read-materials.ts';
import { DRACO_EXTENSION } from './structure.ts';

/** The vertices that one or more primitives share. */
export interface VertexBlock {
  readonly primitives: number[];
  readonly start: number;
  readonly count: number;
  /** Draco has quantised it, so its weights need not sum to one exactly. */
  readonly lossy?: boolean;
  /** The joints and weights as stored, four a vertex in each set. */
  readonly sets: readonly {
    readonly joints: ArrayLike<number>;
    readonly weights: ArrayLike<number>;
    readonly unit: number;
  }[];
}

/** One primitive within its mesh. */
export interface PrimitivePart {
  /** Its index in the mesh's primitives. */
  readonly primitive: number;
  readonly block: VertexBlock;
  /** Its index in `Mesh.materials`. */
  readonly slot: number;
  /** Its triangles, in the block's numbering. Points and lines have none. */
  readonly corners: ArrayLike<number>;
  /** Its indices as stored, if it has any. */
  readonly indices: ArrayLike<number> | undefined;
}

/** Where the vertices and triangles of a mesh lie in its primitives. */
export interface MeshLayout {
  readonly blocks: readonly VertexBlock[];
  readonly parts: readonly PrimitivePart[];
}

function trianglesOf(primitive: Primitive, vertexCount: number): ArrayLike<number> {
  const indices = primitive.getIndices()?.getArray() ?? Uint32Array.from({ length: vertexCount }, (_, i) => i);
  const mode = primitive.getMode();
  if (mode === MODE.triangles) return indices.subarray(0, indices.length - (indices.length % 3));
  if (mode < MODE.triangles) return [];
  const corners: number[] = [];
  for (let i = 0; i + 2 < indices.length; i++) {
    if (mode === MODE.triangleStrip) corners.push(indices[i], indices[i + 1 + (i % 2)], indices[i + 2 - (i % 2)]);
    else corners.push(indices[i + 1], indices[i + 2], indices[0]);
  }
  return corners;
}

/** Writes a block's corners in the mesh's numbering. Returns the first that is not a vertex of the block, or -1. */
function copyCorners(corners: ArrayLike<number>, { start, count }: VertexBlock, into: Uint32Array): number {
  for (let i = 0; i < corners.length; i++) {
    if (!(corners[i] >= 0 && corners[i] < count)) return i;
    into[i] = start + corners[i];
  }
  return -1;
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

function readVertex(builder: WeightsBuilder, sets: VertexBlock['sets'], vertex: number, jointCount: number): void {
  for (let entry = 0; entry < 4 * sets.length; entry++) {
    const { joints, weights, unit } = sets[entry >> 2];
    const slot = 4 * vertex + (entry & 3);
    if (weights[slot] !== 0)
      builder.entry(
        joints[slot] >= 0 && joints[slot] < jointCount ? joints[slot] : MISSING_JOINT,
        weights[slot] / unit,
      );
  }
  builder.endVertex();
}

function readWeights(blocks: readonly VertexBlock[], vertexCount: number, jointCount: number): Weights {
  const builder = new WeightsBuilder(vertexCount);
  for (const { count, sets } of blocks) for (let v = 0; v < count; v++) readVertex(builder, sets, v, jointCount);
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
      blocks.set(key, {
        primitives: [],
        start,
        count,
        sets: skinSets(primitive),
        lossy: extensions?.[DRACO_EXTENSION] !== undefined,
      });
      start += count;
    }
    blocks.get(key)?.primitives.push(index);
  });
  return [...blocks.values()];
}

/**
 * The mesh of one node, with all its primitives in one list of vertices.
 * @example const { mesh, blocks } = readMesh(json, node, decoded.listPrimitives());
 */
export function readMesh(
  json: GLTF.IGLTF,
  node: number,
  primitives: readonly Primitive[],
): { mesh: SceneMesh; blocks: VertexBlock[]; parts: PrimitivePart[] } {
  const owner = (json.nodes as GLTF.INode[])[node];
  const { mesh: meshIndex, skin, name } = owner;
  const definition = (json.meshes as GLTF.IMesh[])[meshIndex as number];
  const blocks = findBlocks(definition.primitives, primitives);
  const vertexCount = blocks.reduce((total, block) => total + block.count, 0);
  const materials: string[] = [];
  const parts = blocks.flatMap((block) =>
    block.primitives.map((primitive): PrimitivePart => {
      const material = materialName(json, definition.primitives[primitive].material);
      if (!materials.includes(material)) materials.push(material);
      return {
        primitive,
        block,
        slot: materials.indexOf(material),
        corners: trianglesOf(primitives[primitive], block.count),
        indices: primitives[primitive].getIndices()?.getArray() ?? undefined,
      };
    }),
  );
  const layout = { blocks, parts };
  const triangles = new Uint32Array(parts.reduce((total, part) => total + part.corners.length, 0));
  const triangleMaterials = new Uint16Array(triangles.length / 3);
  let at = 0;
  for (const { block, corners, slot } of parts) {
    triangleMaterials.fill(slot, at / 3, (at + corners.length) / 3);
    const stray = copyCorners(corners, block, triangles.subarray(at));
    if (stray >= 0) throw damaged(`mesh ${meshIndex} uses vertex ${corners[stray]} of ${block.count}`);
    at += corners.length;
  }
  const skinned = skin !== undefined && blocks.some((block) => block.sets.length > 0);
  const mesh: SceneMesh = {
    name: String(name || definition.name || ''),
    node,
    skin,
    positions: readPositions(layout, primitives),
    triangles,
    materials,
    triangleMaterials,
    weights: skinned ? readWeights(blocks, vertexCount, (json.skins as GLTF.ISkin[])[skin].joints.length) : undefined,
    exactSums: !blocks.some(({ lossy }) => lossy),
    attributes: readAttributes(layout, primitives),
    morphs: readMorphs(layout, primitives, definition, owner),
  };
  return { mesh, ...layout };
}
