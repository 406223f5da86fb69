import type { Vec3 } from '../core/vector.ts';
import { kernels } from '../kernels/arena.ts';
import { boundsOf } from './bounds.ts';
import type { TriangleMesh } from './topology.ts';

/** A solid voxelisation on a regular grid, with X varying fastest. */
export interface Voxels {
  /** Non-zero on or inside the mesh. The outermost layer is always empty. */
  readonly solid: Uint8Array;
  readonly strides: Vec3;
  readonly counts: readonly number[];
  /** The side of a voxel, in the units of the mesh. */
  readonly cell: number;
  /** The voxel of a point, or -1 outside the grid. */
  indexOf(x: number, y: number, z: number): number;
  centreOf(voxel: number): Vec3;
}

/**
 * Solid voxelisation of an outward-facing mesh, with `resolution` voxels along its longest side. A voxel is inside if
 * the scans along two of the three axes agree, so holes in the mesh do not leak.
 * @example const { solid } = voxelise(surface, 256);
 */
export function voxelise({ positions, triangles }: TriangleMesh, resolution: number): Voxels {
  const { low, high, size } = boundsOf(positions);
  const cell = size / resolution;
  const counts = [0, 1, 2].map((axis) => Math.floor((high[axis] - low[axis]) / cell + 0.5) + 3);
  const strides: Vec3 = [1, counts[0], counts[0] * counts[1]];
  const indexOf = (x: number, y: number, z: number): number => {
    const i = Math.floor((x - low[0]) / cell + 1.5),
      j = Math.floor((y - low[1]) / cell + 1.5),
      k = Math.floor((z - low[2]) / cell + 1.5);
    return Math.min(i, j, k) < 1 || i > counts[0] - 2 || j > counts[1] - 2 || k > counts[2] - 2
      ? -1
      : i + j * strides[1] + k * strides[2];
  };
  const centreOf = (voxel: number): Vec3 => [
    low[0] + ((voxel % counts[0]) - 1) * cell,
    low[1] + ((Math.floor(voxel / strides[1]) % counts[1]) - 1) * cell,
    low[2] + (Math.floor(voxel / strides[2]) - 1) * cell,
  ];
  return { counts, centreOf, solid: kernels.voxelise(positions, triangles, low, cell, counts), strides, cell, indexOf };
}

/**
 * Also fills voxels that are occluded in all six axis directions, such as the gaps between layers of open clothing.
 * @example const voxels = fillHidden(voxelise(mesh, 256));
 */
export function fillHidden(voxels: Voxels): Voxels {
  return { ...voxels, solid: kernels.fillHidden(voxels.solid, voxels.counts) };
}

/**
 * For each voxel, the distance from its centre to that of the nearest empty one, in cells.
 * @example const depth = distanceTransform(voxelise(mesh, 128));
 */
export function distanceTransform({ solid, counts }: Voxels): Float32Array {
  return kernels.distanceTransform(solid, counts);
}
