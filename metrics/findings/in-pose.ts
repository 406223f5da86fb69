import { looseKindOf } from '../../anatomy/loose-bones.ts';
import { isDigit } from '../../anatomy/names.ts';
import { maxBy, sum } from '../../core/numbers.ts';
import { decompose, degreesOf, IDENTITY, invert, multiply, twistOf } from '../../core/transform.ts';
import { direction, distance, distanceBetween, pointAt } from '../../core/vector.ts';
import { counted, percent } from '../../core/wording.ts';
import { dominantJoint } from '../../rig/weights.ts';
import type { JointStatistic } from '../joint-statistic.ts';
import type { Measurement } from '../measure.ts';
import { metricsAtJoint } from '../measure.ts';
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

function observeJoint(measurement: Measurement, joint: number): Observation[] {
  const { analysis } = measurement.posed;
  const { name, parent, head, role } = analysis.rig.bones[joint];
  const figures = metricsAtJoint(measurement, joint);
  const bones = parent >= 0 ? [joint, parent] : [joint];
  const at = (
    code: MeasuredCode,
    value: number,
    { peakVertices }: JointStatistic,
    message: string,
    displacement?: number,
  ): Observation[] =>
    value > 0 && peakVertices[joint] >= 0
      ? [{ code, value, bones, vertices: [peakVertices[joint]], message, displacement }]
      : [];
  const narrowing = (figures.pinch * analysis.zones.radius[joint]) / analysis.surface.size;
  const code = volumeCode(measurement, joint);
  // A digit's first joints lie in the palm, which has no radius to lose.
  const pinch =
    code === 'twist-collapse' && analysis.rig.measuresVersion >= 2 && !isDigit(role) ? figures.pinch : undefined;
  const poked = measurement.poke.sums[joint] / analysis.area;
  const worst = measurement.collapse.tally.peakVertices[joint];
  const nearJoint =
    worst < 0 || distance(pointAt(analysis.surface.positions, worst), head) < 0.25 * analysis.surface.size;
  // A bone of cloth or hair lies in its sheet, which has no volume to lose.
  const isInSheet = analysis.rig.measuresVersion >= 2 && looseKindOf(analysis.rig.bones[joint]) !== undefined;
  return [
    ...(nearJoint && !isInSheet && figures.volumeLoss > 0.01
      ? at(
          code,
          figures.volumeLoss,
          worst < 0 ? measurement.stretch.tally : measurement.collapse.tally,
          `The skin round ${name} loses ${percent(Math.min(1, figures.volumeLoss))} of its volume${pinch ? `, and ${percent(pinch)} of its radius where it is narrowest` : ''}.`,
          narrowing || undefined,
        ).map((observation) => ({ ...observation, pinch }))
      : []),
    ...at('crease', figures.curvature, measurement.crease.curvature, `The skin round ${name} creases sharply.`),
    ...at(
      'shell-gap',
      figures.slip,
      measurement.slip.tally,
      `Pieces that touch near ${name} part by ${percent(figures.slip)} of the character's size.`,
      measurement.slip.tally.peaks[joint],
    ),
    ...at(
      'poke-through',
      poked,
      measurement.poke,
      `Near ${name}, ${percent(poked)} of the surface comes out through the layer over it.`,
      measurement.poke.peaks[joint],
    ),
    ...at(
      'self-intersection',
      figures.selfIntersection,
      measurement.intersection,
      `The skin at ${name} passes through itself by ${percent(figures.selfIntersection)} of the character's size.`,
      figures.selfIntersection,
    ),
  ];
}

/**
 * The symptoms that one measured pose shows.
 * @example const observations = observePose(measurement);
 */
export function observePose(measurement: Measurement): Observation[] {
  const { analysis, pose } = measurement.posed;
  const joints = [...analysis.jointAreas.entries()].filter(
    ([joint, area]) =>
      area > LEAST_JOINT_AREA * analysis.area &&
      (measurement.stretch.tally.sums[joint] > 0 || measurement.slip.tally.sums[joint] > 0),
  );
  return [
    ...observeTears(measurement),
    ...observeRigid(measurement),
    ...joints.flatMap(([joint]) => observeJoint(measurement, joint)),
  ].map((observation) => ({ ...observation, pose: pose.name }));
}
