import type { Topology } from '../geometry/topology.ts';
import { Arena, kernels } from '../kernels/arena.ts';
import { POSED_VERTEX, WINGED_EDGE } from '../kernels/generated/layout.ts';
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

/** The probes, and in CSR form the triangles on either side of each of their edges. */
type PackedProbes = readonly [KeptArray<Int32Array>, KeptArray<Int32Array>, KeptArray<Int32Array>];

function packProbes(
  arena: Arena,
  { offsets, neighbourEdges, edgeCorners }: Topology,
  probes: readonly number[],
): PackedProbes {
  const fans = kernels.trianglesRound(offsets, neighbourEdges, edgeCorners, probes);
  return [
    arena.keep(Int32Array, probes),
    arena.keep(Int32Array, fans.offsets),
    arena.keep(Int32Array, fans.neighbours),
  ];
}

/**
 * A character's mesh and weights in the memory of the kernels that measure its poses. `Analysis.deformedMesh` keeps it.
 * @example const { kernels } = analysis.deformedMesh;
 */
export class DeformedMesh {
  readonly kernels: Arena['kernels'];
  readonly bodies: KeptArray<Int32Array>;
  readonly areas: KeptArray<Float64Array>;
  /** The offsets, joints and values of the weights. */
  readonly weights: readonly [KeptArray<Int32Array>, KeptArray<Uint16Array>, KeptArray<Float32Array>];
  readonly #arena: Arena = new Arena();
  #contacts?: { touching: PackedContacts; covered: PackedContacts };
  #probes?: PackedProbes;

  constructor(private readonly analysis: Analysis) {
    const { surface, skinner, weights, judged, segmentation, rig } = analysis;
    const arena = this.#arena;
    const { edges, edgeCorners, edgeUses, edgeCount } = surface.topology;
    this.kernels = arena.kernels;
    this.bodies = arena.zeros(Int32Array, surface.vertexCount);
    this.areas = arena.keep(Float64Array, surface.areas);
    this.weights = [
      arena.keep(Int32Array, weights.offsets),
      arena.keep(Uint16Array, weights.joints),
      arena.keep(Float32Array, weights.values),
    ];
    this.kernels.useDeformedMesh(
      arena.zeros(Float32Array, POSED_VERTEX.stride * surface.vertexCount),
      arena.keep(Int32Array, surface.triangles),
      arena.zeros(Int32Array, WINGED_EDGE.stride * edgeCount),
      arena.keep(Float64Array, surface.edgeAreas),
      this.bodies,
      arena.zeros(Int32Array, edgeCount),
      rig.bones.length,
    );
    this.kernels.setRestPose(skinner.rest, judged, segmentation.joint, edges, edgeCorners, edgeUses);
  }

  /** The vertices from which rays look for self-intersection. */
  get probes(): PackedProbes {
    this.#probes ??= packProbes(this.#arena, this.analysis.surface.topology, this.analysis.probes);
    return this.#probes;
  }

  /** The contacts between its shells, which only some measures need. */
  get contacts(): { touching: PackedContacts; covered: PackedContacts } {
    const { touching, covered } = this.analysis.layers;
    this.#contacts ??= { touching: packContacts(this.#arena, touching), covered: packContacts(this.#arena, covered) };
    return this.#contacts;
  }
}
