import type { Task } from '../core/work.ts';
import { boundsOf, frameOf } from '../geometry/bounds.ts';
import { endsOf, packSegments, type Segment } from '../geometry/segment-set.ts';
import { pickIndices, type TriangleMesh } from '../geometry/topology.ts';
import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import { selectTriangles } from '../geometry/welded-mesh.ts';
import { kernels } from '../kernels/arena.ts';
import { BLIND_VERTEX, SHEET_VERTEX, SOLID_VERTEX } from '../kernels/generated/layout.ts';
import { MEASURES_VERSION } from './measures-version.ts';

/** Shells smaller than this fraction of the surface are specks: they hide nothing, and follow the surface round them. */
const SPECK_AREA = 2e-5;
/** A shell with more of its edges than this on a border is a sheet, whose outside cannot be told. */
const SHEET_OPENNESS = 0.25;

/** What a vertex is to the search for its bone. */
const VERTEX_KINDS = { solid: SOLID_VERTEX, sheet: SHEET_VERTEX, blind: BLIND_VERTEX } as const;

/** A mesh and its bones, as plain data that a worker can be sent. */
export interface VisibilityInput extends TriangleMesh {
  readonly normals: Float32Array;
  readonly kinds: Uint8Array;
  readonly segments: readonly Segment[];
  readonly size: number;
  /** The vertices to look from. */
  readonly from: number;
  readonly to: number;
}

/** The nearest bones that each vertex can see. */
export interface Visibility {
  /** For each vertex, up to MAX_TIES nearest segments that it can see, then -1. */
  readonly seen: Int16Array;
  /** The distance to the nearest segment, seen or not, lengthened where the surface is turned toward it. */
  readonly distances: Float32Array;
}

/** How many times farther than the nearest bone a vertex's own may be. Loose pieces have inner faces that mislead. */
export function maxDetourRatio(surface: WeldedMesh, measuresVersion: number = MEASURES_VERSION): number {
  // Version 1 took the first shell for the body, even if that was a speck.
  const pieces = surface.shells.filter((_, shell) => !isSpeck(surface, shell) || (shell === 0 && measuresVersion < 2));
  return pieces.length > 1 ? 1.8 : 3;
}

function isSpeck(surface: WeldedMesh, shell: number): boolean {
  return surface.shells[shell].area <= SPECK_AREA * surface.totalArea;
}

/**
 * The input for a search of the nearest visible bones. `size` is the character's, in metres.
 * @example const input = visibilityInput(surface, segments, surface.size);
 */
export function visibilityInput(surface: WeldedMesh, segments: readonly Segment[], size: number): VisibilityInput {
  const { shells, shellOf, triangles } = surface;
  const shellKinds = shells.map(({ openness }, shell) =>
    isSpeck(surface, shell) ? VERTEX_KINDS.blind : openness > SHEET_OPENNESS ? VERTEX_KINDS.sheet : VERTEX_KINDS.solid,
  );
  const kinds = new Uint8Array(pickIndices(shellKinds, shellOf));
  for (let v = surface.areas.indexOf(0); v >= 0; v = surface.areas.indexOf(0, v + 1)) kinds[v] = VERTEX_KINDS.blind;
  const walls = shellKinds.includes(VERTEX_KINDS.blind)
    ? selectTriangles(triangles, (t) => kinds[triangles[3 * t]] !== VERTEX_KINDS.blind)
    : triangles;
  const plain = segments.map(({ head, tail }) => ({ head, tail }));
  return {
    positions: surface.positions,
    triangles: walls,
    normals: surface.normals,
    kinds,
    segments: plain,
    size,
    from: 0,
    to: surface.vertexCount,
  };
}

/** A bone is hidden when the way to it enters a surface from outside. */
export function findNearestBones(input: VisibilityInput): Visibility {
  const { positions, triangles, normals, kinds, segments, size, from, to } = input;
  const { packs, bounds } = packSegments(segments);
  return kernels.lookForBones(
    positions,
    triangles,
    frameOf(boundsOf(positions)),
    normals,
    kinds,
    endsOf(segments),
    packs,
    frameOf(bounds),
    1e-5 * size,
    from,
    to,
  );
}

/** `findNearestBones` as a task for the worker pool. */
export const NEAREST_BONES_TASK: Task<VisibilityInput, Visibility> = { name: 'nearest-bones', run: findNearestBones };
