import { Arena } from '../kernels/arena.ts';
import type { KeptArray } from '../kernels/host.ts';
import type { Analysis } from './analysis.ts';

/**
 * A character's mesh and weights in the memory of the kernels that measure its poses. `Analysis.deformedMesh` keeps it.
 * @example const { kernels } = analysis.deformedMesh;
 */
export class DeformedMesh {
  readonly kernels: Arena['kernels'];
  readonly points: KeptArray<Float32Array>;
  readonly bodies: KeptArray<Int32Array>;
  readonly areas: KeptArray<Float64Array>;
  readonly edgeUses: KeptArray<Uint8Array>;
  /** The offsets, joints and values of the weights. */
  readonly weights: readonly [KeptArray<Int32Array>, KeptArray<Uint16Array>, KeptArray<Float32Array>];

  constructor({ surface, skinner, weights, judged, segmentation, rig }: Analysis) {
    const arena = new Arena();
    const { edges, edgeCorners, edgeUses } = surface.topology;
    this.kernels = arena.kernels;
    this.points = arena.zeros(Float32Array, skinner.rest.length);
    this.bodies = arena.zeros(Int32Array, surface.vertexCount);
    this.areas = arena.keep(Float64Array, surface.areas);
    this.edgeUses = arena.keep(Uint8Array, edgeUses);
    this.weights = [
      arena.keep(Int32Array, weights.offsets),
      arena.keep(Uint16Array, weights.joints),
      arena.keep(Float32Array, weights.values),
    ];
    this.kernels.useDeformedMesh(
      arena.keep(Float32Array, skinner.rest),
      this.points,
      arena.keep(Int32Array, surface.triangles),
      arena.keep(Int32Array, edges),
      arena.keep(Int32Array, edgeCorners),
      arena.keep(Float64Array, surface.edgeAreas),
      arena.keep(Uint8Array, judged),
      arena.keep(Uint16Array, segmentation.joint),
      this.bodies,
      rig.bones.length,
    );
  }
}
