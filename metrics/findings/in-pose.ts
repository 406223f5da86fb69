import { looseKindOf } from '../../anatomy/loose-bones.ts';
import { isDigit } from '../../anatomy/names.ts';
import { indicesWhere, maxBy, sum } from '../../core/numbers.ts';
import { decompose, degreesOf, IDENTITY, invert, multiply, twistOf } from '../../core/transform.ts';
import { direction, distance, distanceBetween, pointAt } from '../../core/vector.ts';
import { counted, percent } from '../../core/wording.ts';
import { dominantJoint } from '../../rig/weights.ts';
import type { JointStatistic } from '../joint-statistic.ts';
import { type JointMetrics, type Measurement, metricsAtJoint } from '../measure.ts';
import type { MeasuredCode } from './kinds.ts';
import type { Observation } from './observation.ts';

/** A joint with less of the surface than this has too few triangles for its figures to mean much. */
const LEAST_JOINT_AREA = 0.001;

/** Torn edges, grouped by the pair of bones that lead at their two ends. */
function observeTears({ posed, stretch }: Measurement): Observation[] {
  const { analysis, rest, points } = posed;
  const { surface, weights, rig, segmentation } = analysis;
  const { edges } = surface.topology;
  const crossDigit = new Set(stretch.crossDigit);
  const groups = new Map<string, { code: MeasuredCode; bones: number[]; torn: number[] }>();
  for (const edge of stretch.torn) {
    const code = crossDigit.has(edge) ? 'cross-digit-tear' : 'tear';
    const ends = [edges[2 * edge], edges[2 * edge + 1]];
    const fingerOf = (v: number): number =>
      rig.hands.flatMap((hand) => hand.digits).find((digit) => digit.bones.includes(segmentation.owner[v]))?.bones[0] ??
      -1;
    const leads = ends.map((v) => (code === 'tear' ? dominantJoint(weights, v) : fingerOf(v)));
    const bones = [...new Set(leads.map((bone, i) => (bone < 0 ? segmentation.owner[ends[i]] : bone)))].sort(
      (a, b) => b - a,
    );
    const group = groups.get(`${code} ${bones}`) ?? { code, bones, torn: [] };
    group.torn.push(edge);
    groups.set(`${code} ${bones}`, group);
  }
  const ratio = (edge: number): number =>
    distanceBetween(points, edges[2 * edge], edges[2 * edge + 1]) /
    Math.max(distanceBetween(rest, edges[2 * edge], edges[2 * edge + 1]), 1e-5 * surface.size);
  return [...groups.values()].map(({ code, bones, torn }) => {
    torn.sort((a, b) => ratio(b) - ratio(a));
    const names = bones.map((bone) => rig.bones[bone].name);
    return {
      code,
      value: sum(torn.map((edge) => surface.edgeAreas[edge])) / analysis.area,
      bones,
      displacement:
        torn.reduce(
          (most, edge) =>
            Math.max(most, distanceBetween(points, edges[2 * edge], edges[2 * edge + 1]) * (1 - 1 / ratio(edge))),
          0,
        ) / surface.size,
      vertices: [...new Set(torn.flatMap((edge) => [edges[2 * edge], edges[2 * edge + 1]]))],
      message: `${counted(torn.length, 'edge tears', 'edges tear')} ${names.length > 1 ? `between ${names.join(' and ')}` : `on ${names[0]}`}, by up to ${ratio(torn[0]).toFixed(1)}×.`,
    };
  });
}

function observeRigid({ posed, stretch }: Measurement): Observation[] {
  const { analysis } = posed;
  const { surface, weights } = analysis;
  return [...analysis.rigidShells].map(([shell, vertices]) => {
    let [strain, area] = [0, 0];
    const leads = new Map<number, number>();
    for (const v of vertices) {
      strain += surface.areas[v] * stretch.field[v] ** 2;
      area += surface.areas[v];
      const lead = dominantJoint(weights, v);
      leads.set(lead, (leads.get(lead) ?? 0) + 1);
    }
    const value = Math.sqrt(strain / (area || 1));
    const bone = maxBy(leads.keys(), (joint) => leads.get(joint) as number) as number;
    return {
      code: 'rigid-bend',
      value,
      bones: bone < 0 ? [] : [bone],
      vertices,
      message: `The rigid piece ${analysis.shellNames[shell]} bends, stretching by ${percent(value)}.`,
    };
  });
}

function volumeCode({ posed: { analysis, pose } }: Measurement, joint: number): MeasuredCode {
  const bone = analysis.rig.bones[joint];
  if (bone.role === 'upper-arm' && analysis.rig.humanoids.length > 0) return 'armpit-collapse';
  const { rotation } = decompose(multiply(invert(pose.matrices[bone.parent] ?? IDENTITY), pose.matrices[joint]));
  return Math.abs(twistOf(rotation, direction(bone.head, bone.tail))) > 0.8 * degreesOf(rotation) + 1
    ? 'twist-collapse'
    : 'volume-loss';
}

function atJoint({ posed }: Measurement, joint: number, vertex: number): Pick<Observation, 'bones' | 'vertices'> {
  const { parent } = posed.analysis.rig.bones[joint];
  return { bones: parent >= 0 ? [joint, parent] : [joint], vertices: [vertex] };
}

function observeVolume(measurement: Measurement, joint: number, figures: JointMetrics): Observation[] {
  const { surface, rig, zones } = measurement.posed.analysis;
  const bone = rig.bones[joint];
  const collapsed = measurement.collapse.tally.peakVertices[joint];
  const vertex = collapsed < 0 ? measurement.stretch.tally.peakVertices[joint] : collapsed;
  if (!(figures.volumeLoss > 0.01) || vertex < 0) return [];
  const isNear = collapsed < 0 || distance(pointAt(surface.positions, vertex), bone.head) < 0.25 * surface.size;
  // A bone of cloth or hair lies in its sheet, which has no volume to lose.
  if (!isNear || (rig.measuresVersion >= 2 && looseKindOf(bone) !== undefined)) return [];
  const code = volumeCode(measurement, joint);
  // A digit's first joints lie in the palm, which has no radius to lose.
  const pinch =
    code === 'twist-collapse' && rig.measuresVersion >= 2 && !isDigit(bone.role) ? figures.pinch : undefined;
  const narrowest = pinch ? `, and ${percent(pinch)} of its radius where it is narrowest` : '';
  return [
    {
      code,
      value: figures.volumeLoss,
      ...atJoint(measurement, joint, vertex),
      message: `The skin round ${bone.name} loses ${percent(Math.min(1, figures.volumeLoss))} of its volume${narrowest}.`,
      displacement: (figures.pinch * zones.radius[joint]) / surface.size || undefined,
      pinch,
    },
  ];
}

function observeJoint(measurement: Measurement, joint: number): Observation[] {
  const { posed, crease, slip, poke, intersection } = measurement;
  const { name } = posed.analysis.rig.bones[joint];
  const figures = metricsAtJoint(measurement, joint);
  const observations = observeVolume(measurement, joint, figures);
  const add = (
    code: MeasuredCode,
    value: number,
    { peakVertices, peaks }: JointStatistic,
    describe: (amount: string) => string,
  ): void => {
    if (!(value > 0) || peakVertices[joint] < 0) return;
    // The peak of a crease is a curvature, and those of the others are distances.
    const displacement = code === 'crease' ? undefined : peaks[joint];
    const { bones, vertices } = atJoint(measurement, joint, peakVertices[joint]);
    observations.push({ code, value, bones, vertices, message: describe(percent(value)), displacement });
  };
  add('crease', figures.curvature, crease.curvature, () => `The skin round ${name} creases sharply.`);
  add(
    'shell-gap',
    figures.slip,
    slip.tally,
    (gap) => `Pieces that touch near ${name} part by ${gap} of the character's size.`,
  );
  add(
    'poke-through',
    poke.sums[joint] / posed.analysis.area,
    poke,
    (area) => `Near ${name}, ${area} of the surface comes out through the layer over it.`,
  );
  add(
    'self-intersection',
    figures.selfIntersection,
    intersection,
    (depth) => `The skin at ${name} passes through itself by ${depth} of the character's size.`,
  );
  return observations;
}

/**
 * The symptoms that one measured pose shows.
 * @example const observations = observePose(measurement);
 */
export function observePose(measurement: Measurement): Observation[] {
  const { analysis, pose } = measurement.posed;
  const joints = indicesWhere(
    analysis.rig.bones.length,
    (joint) =>
      analysis.jointAreas[joint] > LEAST_JOINT_AREA * analysis.area &&
      (measurement.stretch.tally.sums[joint] > 0 || measurement.slip.tally.sums[joint] > 0),
  );
  return [
    ...observeTears(measurement),
    ...observeRigid(measurement),
    ...joints.flatMap((joint) => observeJoint(measurement, joint)),
  ].map((observation) => ({ ...observation, pose: pose.name }));
}
