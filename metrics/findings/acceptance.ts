// Which findings the config accepts. An accepted fault must not hide a new one of the same bone elsewhere.

import type { Analysis } from '../../anatomy/analysis.ts';
import { groupBy } from '../../core/numbers.ts';
import { distance, mean, pointAt, type Vec3 } from '../../core/vector.ts';
import { kindOf } from './kinds.ts';
import type { Acceptance, Verdict } from './limits.ts';

/** As fractions of the size: the margin of a place, whose report is rounded, and the gap that parts two places. */
const MARGIN = 0.01;
const GAP = 0.15;

type Place = NonNullable<Acceptance['place']>;

/** The spheres round the groups of vertices that lie more than `GAP` apart, by single linkage on a grid. */
function placesOf({ surface }: Analysis, vertices: readonly number[]): Place[] {
  const points = vertices.map((vertex) => pointAt(surface.positions, vertex));
  const cellOf = (point: Vec3): string => `${point.map((value) => Math.floor((4 * value) / (GAP * surface.size)))}`;
  const cells = new Set(groupBy(points, cellOf).values());
  const places: Place[] = [];
  for (const start of cells) {
    const linked = [start];
    cells.delete(start);
    for (const [from] of linked)
      for (const cell of cells)
        if (distance(from, cell[0]) < GAP * surface.size && cells.delete(cell)) linked.push(cell);
    const members = linked.flat();
    const centre = mean(members);
    places.push({ centre, radius: members.reduce((most, point) => Math.max(most, distance(point, centre)), 0) });
  }
  return places;
}

/** The entry that accepts a verdict. Those with a place come first, and may share its vertices among them. */
function entryFor(
  { surface }: Analysis,
  { vertices }: Verdict,
  entries: readonly Acceptance[],
): Acceptance | undefined {
  const covering = vertices.map((vertex) =>
    entries.find(
      ({ place }) =>
        place && distance(pointAt(surface.positions, vertex), place.centre) <= place.radius + MARGIN * surface.size,
    ),
  );
  if (vertices.length === 0) return entries[0];
  return covering.every(Boolean) ? covering[0] : entries.find(({ place }) => !place);
}

const asJson = (place: Place): string =>
  JSON.stringify(place, (_, value) => (typeof value === 'number' ? Number(value.toPrecision(4)) : value));

/**
 * The verdicts, each with the reason of the entry that accepts it. `matching` gives the entries whose code and scope fit.
 * An entry that names a bone and no place stands for one fault in its weights. If there are several, nothing tells
 * which was meant, so none is accepted and the message offers their places.
 * @example const verdicts = acceptVerdicts(analysis, passed, ({ code }) => entries.filter((entry) => entry.code === code));
 */
export function acceptVerdicts(
  analysis: Analysis,
  verdicts: readonly Verdict[],
  matching: (verdict: Verdict) => readonly Acceptance[],
): Verdict[] {
  const entries = verdicts.map((verdict) =>
    entryFor(
      analysis,
      verdict,
      matching(verdict).filter(({ max = Infinity }) => verdict.value <= max),
    ),
  );
  return verdicts.map((verdict, index) => {
    const entry = entries[index];
    const isForOnePlace =
      entry?.bone !== undefined &&
      !entry.place &&
      kindOf(verdict.code).category === 'cause' &&
      analysis.rig.measuresVersion >= 2;
    const alike = isForOnePlace
      ? verdicts.filter(({ bones }, other) => entries[other] === entry && bones[0] === verdict.bones[0])
      : [];
    const places = placesOf(
      analysis,
      alike.flatMap(({ vertices }) => vertices),
    );
    if (places.length <= 1) return { ...verdict, accepted: entry?.reason };
    const advice = `The config accepts it at one place, and it is at ${places.length}. Give an entry a "place" for each that is meant: ${places.slice(0, 4).map(asJson).join(', ')}.`;
    return { ...verdict, message: `${verdict.message} ${advice}` };
  });
}
