import { Arena } from '../kernels/arena.ts';
import type { KeptArray } from '../kernels/host.ts';
import type { Analysis } from './analysis.ts';
import type { Contact } from './contacts.ts';

/** Contacts as the kernels take them: the vertex and triangle of each, and its u, v and gap. */
type PackedContacts = readonly [KeptArray<Int32Array>, KeptArray<Float64Array>];

function packContacts(arena: Arena, contacts: readonly Contact[]): PackedContacts {
  const packed = [
    arena.zeros(Int32Array, 2 * contacts.length),
    arena.zeros(Float64Array, 3 * contacts.length),
  ] as const;
  const [pairs, places] = [packed[0].view, packed[1].view];
  contacts.forEach(({ vertex, triangle, u, v, gap }, i) => {
    pairs[2 * i] = vertex;
    pairs[2 * i + 1] = triangle;
    places[3 * i] = u;
    places[3 * i + 1] = v;
    places[3 * i + 2] = gap;
  });
  return packed;
}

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
  readonly #arena: Arena = new Arena();
  #contacts?: { touching: PackedContacts; covered: PackedContacts };

  constructor(private readonly analysis: Analysis) {
    const { surface, skinner, weights, judged, segmentation, rig } = analysis;
    const arena = this.#arena;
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

  /** The contacts between its shells, which only some measures need. */
  get contacts(): { touching: PackedContacts; covered: PackedContacts } {
    const { touching, covered } = this.analysis.layers;
    this.#contacts ??= { touching: packContacts(this.#arena, touching), covered: packContacts(this.#arena, covered) };
    return this.#contacts;
  }
}
