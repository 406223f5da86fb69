// The markers of any body plan as a flat list of named points, for Blender to show as empties.

import { type Matrix, transformPoint } from '../../core/transform.ts';
import type { Vec3 } from '../../core/vector.ts';

/** The keys of a marker file that hold a direction, not a place. */
const DIRECTIONS = ['up', 'forward'];

const isPoint = (value: unknown): value is Vec3 =>
  Array.isArray(value) && value.length === 3 && value.every((each) => typeof each === 'number');

/** Replaces each point by what `change` makes of it and its path, and leaves out those for which it gives nothing. */
function mapPoints(
  value: unknown,
  change: (point: Vec3, path: string) => Vec3 | undefined,
  path: string[] = [],
): unknown {
  if (isPoint(value)) return DIRECTIONS.includes(path[0]) ? value : change(value, path.join('.'));
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value)
    .map(([key, inner]) => [key, mapPoints(inner, change, [...path, key])])
    .filter(([, inner]) => inner !== undefined);
  return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}

/**
 * The points of some markers by their paths, moved by a matrix.
 * @example pointsOf(markers, toBlender)['left.wrist'];
 */
export function pointsOf(markers: object, matrix: Matrix): Record<string, Vec3> {
  const points: Record<string, Vec3> = {};
  mapPoints(markers, (point, path) => {
    points[path] = transformPoint(matrix, point);
    return point;
  });
  return points;
}

/**
 * The markers with the given points, moved by a matrix, in place of their own. One that has no point is left out.
 * @example const corrected = withPoints(markers, { ...points, chin: [0, -0.1, 1.5] }, fromBlender(snapshot));
 */
export function withPoints<Markers>(markers: Markers, points: Readonly<Record<string, Vec3>>, matrix: Matrix): Markers {
  return mapPoints(markers, (_, path) => points[path] && transformPoint(matrix, points[path])) as Markers;
}
