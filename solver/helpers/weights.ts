// The weights of helper joints: first from the blend that is there, then fitted.

import type { Analysis } from '../../anatomy/analysis.ts';
import { carriedBy } from '../../anatomy/rig.ts';
import { clamp } from '../../core/numbers.ts';
import { parameterAlong, pointAt } from '../../core/vector.ts';
import { SLOTS } from '../../kernels/generated/layout.ts';
import type { Pose } from '../../poses/pose.ts';
import { buildWeights, Influences, mapWeights, type Weights, weightDistance, weightOfSet } from '../../rig/weights.ts';
import { swapSides } from '../cleanup/mirror.ts';
import { FIT_SETTINGS, type FitSettings, WeightOptimiser } from '../fit/optimiser.ts';
import { smoothWeights } from '../shared/smoothing.ts';
import type { HelpedSite } from './joints.ts';
import { sidesOf } from './sites.ts';

/**
 * Collapse and crease count for more than in a bind, as helpers can lower the first only by sharpening the bend. The start
 * holds what the artist meant, such as a hem that follows the trousers under it, so the fit is kept close to it.
 */
const SETTINGS: FitSettings = { ...FIT_SETTINGS, stretch: 1, collapse: 1, crease: 1, regularisation: 16 };
/** The optimiser's steps, and its learning rate at the first and the last. */
const SCHEDULE = { steps: 96, firstRate: 0.7, lastRate: 0.02 };
/** A vertex that would give less than this to helpers keeps its weights. */
const LEAST_WEIGHT = 0.01;
/** The fit leaves traces of weight under this, which are dropped. */
const FAINT = 0.002;
/** Two vertices whose weights are this close, in L1 distance with the sides swapped, were painted as mirror images. */
const MIRRORED_DISTANCE = 0.05;

/** A twist starts this far along the forearm, so that the elbow's skin does not take part in it. */
const TWIST_FROM = 0.2;

/** The hat function of each station at `t`: the two round it share 1. Stations rise from 0 to 1. */
function hats(stations: readonly number[], t: number): number[] {
  const next = clamp(
    stations.findIndex((station) => station >= t),
    1,
    stations.length - 1,
  );
  const fraction = clamp((t - stations[next - 1]) / (stations[next] - stations[next - 1] || 1), 0, 1);
  return stations.map((_, i) => (i === next ? fraction : i === next - 1 ? 1 - fraction : 0));
}

/**
 * Moves the blend across each site onto its helpers, so that a vertex turns as far as it did but blends only neighbouring
 * steps. A twist is spread along the bone before it, unless its twist bones hold skin already.
 * @example const start = spreadOverHelpers(analysis, helped);
 */
function spreadOverHelpers(
  { rig, surface, weights, judged, rigidShells }: Analysis,
  helped: readonly HelpedSite[],
): Weights {
  const weighted = new Set(weights.joints);
  const sites = helped
    .filter(({ helpers }) => !helpers.some((helper) => weighted.has(helper)))
    .map((site) => {
      const { before, beyond } = sidesOf(rig, site.joint);
      const limb = rig.parents[site.joint];
      return {
        ...site,
        stations: [0, ...site.percentages.map((percentage) => percentage / 100), 1],
        before:
          site.motion === 'bend'
            ? before
            : rig.bones.map(({ index }) => index === limb || site.helpers.includes(index)),
        beyond: site.motion === 'bend' ? beyond : carriedBy(rig, site.joint),
        limb,
      };
    })
    .sort((a, b) => Number(a.motion === 'twist') - Number(b.motion === 'twist'));
  return mapWeights(weights, (row, v) => {
    for (const { joint, motion, helpers, stations, before, beyond, limb } of judged[v] ? sites : []) {
      const [near, far] = [row.total((bone) => before[bone]), row.total((bone) => beyond[bone])];
      if (near === 0 || (far === 0 && (motion === 'bend' || rigidShells.has(surface.shellOf[v])))) continue;
      const place = parameterAlong(pointAt(surface.positions, v), rig.bones[limb].head, rig.bones[joint].head);
      const along =
        motion === 'twist' ? clamp((place - TWIST_FROM) / (1 - TWIST_FROM), 0, 1) * stations[stations.length - 2] : 0;
      const parts = hats(stations, (near * along + far) / (near + far)).map((hat) => hat * (near + far));
      row.map((value, bone) => {
        if (before[bone]) return motion === 'bend' ? (value * parts[0]) / near : 0;
        return beyond[bone] ? (value * parts[parts.length - 1]) / far : value;
      });
      if (motion === 'twist') row.add(limb, parts[0]);
      for (const [i, helper] of helpers.entries()) row.add(helper, parts[i + 1]);
      row.dropZeros();
    }
  });
}

/** Vertices whose weights were mirror images before the fit are so again after it. */
function keepSymmetry(
  { mirrorMap, rig, weights: before }: Analysis,
  fitted: Weights,
  limit: number,
  isFree: Uint8Array,
): Weights {
  const swapped = (weights: Weights): Weights => mapWeights(weights, (row) => swapSides(row, rig));
  const [was, images] = [swapped(before), swapped(fitted)];
  return mapWeights(fitted, (row, v) => {
    const image = mirrorMap[v];
    if (isFree[v] && isFree[image] && weightDistance(before, v, was, image) < MIRRORED_DISTANCE)
      row.addVertex(images, image);
    if (isFree[v])
      row
        .normalize()
        .map((value) => (value < FAINT ? 0 : value))
        .limitSmoothly(limit)
        .normalize();
  });
}

/**
 * Weights for the helpers of a character, within `limit` influences, and 1 for each vertex that they change.
 * @example const { weights, changed } = weighHelpers(analysis, helped, poses, 4);
 */
export function weighHelpers(
  analysis: Analysis,
  helped: readonly HelpedSite[],
  poses: readonly Pose[],
  limit: number,
): { weights: Weights; changed: Uint8Array } {
  const { surface, rig, rigidShells, layers } = analysis;
  const spread = spreadOverHelpers(analysis, helped);
  const isHelper = rig.bones.map(({ index }) => helped.some(({ helpers }) => helpers.includes(index)));
  const changed = new Uint8Array(surface.vertexCount).map((_, v) =>
    Number(weightOfSet(spread, v, isHelper) > LEAST_WEIGHT),
  );
  const isFree = changed.map((moves, v) => (rigidShells.has(surface.shellOf[v]) ? 0 : moves));
  const start = buildWeights(surface.vertexCount, (row, v) =>
    changed[v] ? row.addVertex(spread, v).limitSmoothly(limit).normalize() : row.addVertex(analysis.weights, v),
  );
  // A vertex may take up the helpers of its neighbours, and the bones that it had, but no other bone.
  const nearby = smoothWeights(surface.topology, start, { passes: 2, factor: 0.8, moves: (v) => isFree[v] });
  const had = new Influences();
  const candidates = buildWeights(surface.vertexCount, (row, v) => {
    had.clear().addVertex(analysis.weights, v);
    if (isFree[v]) row.addVertex(nearby, v).map((value, joint) => (isHelper[joint] || had.get(joint) > 0 ? value : 0));
    row.addVertex(start, v, 1000).limit(isFree[v] ? Math.min(limit, SLOTS) : SLOTS);
  });
  const optimiser = new WeightOptimiser(analysis, {
    start,
    candidates,
    contacts: [...layers.touching, ...layers.covered],
    poses,
    skinning: 'linear',
    isFree: (v) => isFree[v],
    cap: () => 1,
    settings: SETTINGS,
  });
  const fitted = optimiser.run(SCHEDULE.steps, SCHEDULE.firstRate, SCHEDULE.lastRate);
  return { weights: keepSymmetry(analysis, fitted, limit, isFree), changed };
}
