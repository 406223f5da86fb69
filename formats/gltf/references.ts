// Which accessors and buffer views a file uses.
import type { GLTF } from '@gltf-transform/core';
import { DRACO_EXTENSION } from './structure.ts';

/** The extension that draws a node's mesh several times. */
export const GPU_INSTANCING = 'EXT_mesh_gpu_instancing';

const defined = (indices: (number | undefined)[]): number[] => indices.filter((index) => index !== undefined);

/**
 * The accessors of a primitive's attributes, indices and morph targets.
 * @example editor.release(old.flatMap(accessorsOfPrimitive));
 */
export function accessorsOfPrimitive({ attributes, indices, targets = [] }: GLTF.IMeshPrimitive): number[] {
  return defined([...Object.values(attributes), indices, ...targets.flatMap((target) => Object.values(target))]);
}

/**
 * The accessors that meshes, skins, animations and instancing use.
 * @example const isUsed = usedAccessors(json).has(index);
 */
export function usedAccessors({ meshes = [], skins = [], animations = [], nodes = [] }: GLTF.IGLTF): Set<number> {
  const instancing = nodes.map(
    ({ extensions }) => extensions?.[GPU_INSTANCING] as Partial<GLTF.IMeshPrimitive> | undefined,
  );
  return new Set([
    ...meshes.flatMap(({ primitives }) => primitives.flatMap(accessorsOfPrimitive)),
    ...defined(skins.map(({ inverseBindMatrices }) => inverseBindMatrices)),
    ...animations.flatMap(({ samplers }) => samplers.flatMap(({ input, output }) => [input, output])),
    ...instancing.flatMap((extension) => Object.values(extension?.attributes ?? {})),
  ]);
}

/**
 * The buffer views that accessors, images and Draco primitives use.
 * @example const isUsed = usedViews(json).has(index);
 */
export function usedViews({ accessors = [], images = [], meshes = [] }: GLTF.IGLTF): Set<number> {
  const streams = meshes.flatMap(({ primitives }) =>
    primitives.map(({ extensions }) => extensions?.[DRACO_EXTENSION] as { bufferView: number } | undefined),
  );
  const owners = accessors.flatMap((accessor) => [accessor, accessor.sparse?.indices, accessor.sparse?.values]);
  return new Set(defined([...owners, ...images, ...streams].map((owner) => owner?.bufferView)));
}
