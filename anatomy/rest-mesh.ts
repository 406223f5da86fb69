import { sum } from '../core/numbers.ts';
import { endsOf } from '../geometry/segment-set.ts';
import { type CsrGraph, groupByKey, neighboursOf } from '../geometry/topology.ts';
import { Arena } from '../kernels/arena.ts';
import type { KeptArray } from '../kernels/host.ts';
import type { Analysis } from './analysis.ts';

/**
 * A character's mesh, segmentation and weights in the memory of the kernels that judge it at rest. `Analysis.restMesh`
 * keeps it.
 * @example const held = analysis.restMesh.kernels.heldAreas();
 */
export class RestMesh {
  readonly kernels: Arena['kernels'];
  readonly positions: KeptArray<Float64Array>;
  readonly owner: KeptArray<Uint16Array>;
  readonly edges: KeptArray<Int32Array>;
  readonly neighbourEdges: KeptArray<Int32Array>;
  readonly edgeAreas: KeptArray<Float64Array>;
  readonly #skinOf: CsrGraph;
  readonly #mains: readonly number[];

  constructor({ surface, rig, segmentation, judged, weights }: Analysis) {
    const arena = new Arena();
    const { topology } = surface;
    this.kernels = arena.kernels;
    this.positions = arena.keep(Float64Array, surface.positions);
    this.owner = arena.keep(Uint16Array, segmentation.owner);
    this.edges = arena.keep(Int32Array, topology.edges);
    this.neighbourEdges = arena.keep(Int32Array, topology.neighbourEdges);
    this.edgeAreas = arena.keep(Float64Array, surface.edgeAreas);
    this.#skinOf = groupByKey(segmentation.owner, rig.bones.length);
    this.#mains = rig.bones.map(({ main }) => main);
    this.kernels.useRestMesh(
      this.positions,
      arena.keep(Float64Array, surface.areas),
      arena.keep(Int32Array, surface.shellOf),
      arena.keep(Int32Array, topology.offsets),
      arena.keep(Int32Array, topology.neighbours),
      this.owner,
      arena.keep(Float32Array, segmentation.depth),
      arena.keep(Uint8Array, judged),
      arena.keep(Int32Array, weights.offsets),
      arena.keep(Uint16Array, weights.joints),
      arena.keep(Float32Array, weights.values),
      arena.keep(Float64Array, endsOf(rig.bones)),
      arena.keep(Int32Array, this.#mains),
    );
  }

  /** The vertices that some limb bones and their twist bones own, bone by bone. */
  skinOf(...limbBones: number[]): Uint32Array {
    const rows = this.#mains.flatMap((main, bone) =>
      limbBones.includes(main) ? [neighboursOf(this.#skinOf, bone)] : [],
    );
    const skin = new Uint32Array(sum(rows.map(({ length }) => length)));
    let end = 0;
    for (const row of rows) {
      skin.set(row, end);
      end += row.length;
    }
    return skin;
  }
}
