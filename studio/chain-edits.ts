// The chains of a set of markers, as points that can be dragged.

import { type Chains, completeChains, frameOfCreature } from '../anatomy/chain-markers.ts';
import { type AnyMarkers, frameOfMarkers } from '../anatomy/markers.ts';
import type { BodyFrame } from '../anatomy/rig.ts';
import { addScaled, distance, dot, subtract, type Vec3 } from '../core/vector.ts';

/** A point lies on the mirror plane if it is nearer than this fraction of its bone's length. */
const ON_PLANE = 0.02;

/** One point of a chain, in metres. `index` counts from the chain's root. */
export interface ChainMarker {
  readonly chain: string;
  readonly index: number;
  readonly point: Vec3;
}

/**
 * The directions of any body.
 * @example frameOfBody(markers).up; // [0, 1, 0]
 */
export const frameOfBody = (markers: AnyMarkers): BodyFrame =>
  markers.chin ? frameOfMarkers(markers) : frameOfCreature(markers);

/** Chains that make no skeleton are still shown, so that they can be mended. */
function bothSides(markers: AnyMarkers): Chains {
  try {
    return completeChains(markers.chains ?? {}, frameOfBody(markers));
  } catch {
    return markers.chains ?? {};
  }
}

/**
 * The points of all chains, with those that are mirrored from the other side.
 * @example listChainMarkers(markers)[0]; // { chain: 'spine', index: 0, point: [0, 0.6, -0.3] }
 */
export function listChainMarkers(markers: AnyMarkers): ChainMarker[] {
  return Object.entries(bothSides(markers)).flatMap(([chain, points]) =>
    points.map((point, index) => ({ chain, index, point })),
  );
}

/**
 * The markers with one point of a chain moved. If `isSymmetric`, the chain's twin becomes its mirror image, and a point on
 * the mirror plane stays on it.
 * @example const moved = withChainMarker(markers, { chain: 'tail', index: 2, point }, true);
 */
export function withChainMarker(
  markers: AnyMarkers,
  { chain, index, point }: ChainMarker,
  isSymmetric: boolean,
): AnyMarkers {
  const [all, { centre, left }] = [bothSides(markers), frameOfBody(markers)];
  const points = all[chain];
  const twin = chain.replace(/\.[LR]$/, (side) => (side === '.L' ? '.R' : '.L'));
  const offPlane = (at: Vec3): number => dot(subtract(centre, at), left);
  const boneLength = distance(points[index], points[index - 1] ?? points[index + 1] ?? points[index]);
  const staysOnPlane = isSymmetric && twin === chain && Math.abs(offPlane(points[index])) < ON_PLANE * boneLength;
  const moved = points.with(index, staysOnPlane ? addScaled(point, left, offPlane(point)) : point);
  const { [twin]: _twin, ...others } = markers.chains ?? {};
  const kept = twin === chain ? markers.chains : isSymmetric ? others : { ...markers.chains, [twin]: all[twin] };
  return { ...markers, chains: { ...kept, [chain]: moved } };
}
