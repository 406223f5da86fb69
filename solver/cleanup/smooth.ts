import { DIGITS, FACE_ROLES, type Role } from '../../anatomy/names.ts';
import { mainRole } from '../../anatomy/rig.ts';
import { distanceBetween } from '../../core/vector.ts';
import { neighboursOf } from '../../geometry/topology.ts';
import type { Character } from '../../rig/character.ts';
import { mapWeights, type Weights, weightDistance, weightOf } from '../../rig/weights.ts';
import { withoutGaps } from '../bind/envelope.ts';
import { smoothWeights } from '../shared/smoothing.ts';
import type { EditScope } from './edit-scope.ts';
import { dropBelow, NEARLY_ZERO } from './per-vertex.ts';

const SPARED_ROLES: readonly Role[] = [...FACE_ROLES, ...DIGITS, 'forearm', 'hand', 'palm'];
/** Cleanup evens out a weight that stands out from all its neighbours by more than this. */
const SPIKE = 0.15;

/** Bones with fine detail are spared, unless they are asked for by name. */
function sparedIn({ analysis: { rig }, chosen }: EditScope): (joint: number) => boolean {
  return (joint: number): boolean => !chosen?.[joint] && SPARED_ROLES.includes(mainRole(rig, joint));
}

/**
 * Laplacian smoothing that spares face, finger, hand and forearm bones unless they are named.
 * @example const smoothed = smooth(scope, { passes: 1, factor: 0.3 });
 */
export function smooth(scope: EditScope, { passes, factor }: { passes: number; factor: number }): Character {
  const weights = smoothWeights(scope.analysis.surface.topology, scope.analysis.weights, {
    passes,
    factor,
    moves: (v) => scope.inScope[v],
  });
  return scope.adopt(weights, { byBone: true, spared: sparedIn(scope) });
}

/**
 * Repairs, prunes, limits and normalises weights. Only spikes are smoothed, so joints keep their shape, and a cleanup
 * of clean weights changes nothing.
 * @example const clean = cleanup(scope, { maxInfluences: 4 });
 */
export function cleanup(scope: EditScope, { maxInfluences }: { maxInfluences: number }): Character {
  const { surface } = scope.analysis;
  const spared = sparedIn(scope);
  const valid = withoutGaps(
    scope.analysis,
    mapWeights(scope.analysis.weights, (row) =>
      dropBelow(row.normalize(), NEARLY_ZERO).limit(maxInfluences).normalize(),
    ),
  );
  const evened = mapWeights(valid, (row, v) => {
    const around = [...neighboursOf(surface.topology, v)];
    const excess = (value: number, joint: number): number =>
      spared(joint) || around.length < 3
        ? 0
        : value - Math.max(...around.map((next) => weightOf(valid, next, joint))) - SPIKE;
    const removed = Math.max(0, ...row.joints.slice(0, row.count).map((joint, i) => excess(row.values[i], joint)));
    if (removed < 0.01) return;
    row.map((value, joint) => value - Math.max(0, excess(value, joint)));
    for (const next of around) row.addVertex(valid, next, removed / around.length);
    dropBelow(row, NEARLY_ZERO);
  });
  return scope.adopt(evened, { limit: maxInfluences });
}

interface SmartSmoothing {
  passes: number;
  factor: number;
  edgeFlow: number;
  keepBorders: boolean | undefined;
  keepSeams: boolean | undefined;
  keepMaterials: boolean | undefined;
}

function pinnedVertices(
  { analysis: { surface } }: EditScope,
  { keepBorders, keepSeams, keepMaterials }: SmartSmoothing,
): Uint8Array {
  const { edges, edgeUses, edgeCorners, edgeCount } = surface.topology;
  const pinned = new Uint8Array(surface.vertexCount);
  const materialAt = (corner: number): number => surface.triangleMaterials[Math.floor(corner / 3)];
  for (let edge = 0; edge < edgeCount; edge++) {
    const stops =
      edgeUses[edge] === 1
        ? keepBorders
        : keepMaterials && materialAt(edgeCorners[2 * edge]) !== materialAt(edgeCorners[2 * edge + 1]);
    if (stops) pinned[edges[2 * edge]] = pinned[edges[2 * edge + 1]] = 1;
  }
  surface.weldedOf.forEach((vertex, copy) => {
    if (keepSeams && surface.firstCopy[vertex] !== copy) pinned[vertex] = 1;
  });
  return pinned;
}

/**
 * Anisotropic smoothing: `edgeFlow` favours edges along the weight gradient, so smoothing runs across edge loops.
 * @example smartSmooth(scope, parseOptions(OPERATIONS['smart-smooth'].settings, { keepSeams: true }));
 */
export function smartSmooth(scope: EditScope, settings: SmartSmoothing): Character {
  const { topology, positions, size } = scope.analysis.surface;
  const pinned = pinnedVertices(scope, settings);
  const gradient = (weights: Weights, a: number, b: number): number =>
    weightDistance(weights, a, weights, b) / (distanceBetween(positions, a, b) + 1e-6 * size);
  let steepest = 0;
  const edgeWeight = (weights: Weights, v: number, entry: number): number => {
    if (entry === topology.offsets[v] || steepest === 0)
      steepest = Math.max(1e-30, ...[...neighboursOf(topology, v)].map((next) => gradient(weights, v, next)));
    return (
      1 -
      settings.edgeFlow +
      settings.edgeFlow * Math.min(1, gradient(weights, v, topology.neighbours[entry]) / steepest)
    );
  };
  return scope.adopt(
    smoothWeights(topology, scope.analysis.weights, {
      ...settings,
      edgeWeight,
      moves: (v) => scope.inScope[v] && !pinned[v],
    }),
    { byBone: true },
  );
}
