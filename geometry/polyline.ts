import { sum } from '../core/numbers.ts';
import type { Vec3 } from '../core/vector.ts';
import { distance, lerp, mean } from '../core/vector.ts';

/**
 * The arc length of a polyline.
 * @example lengthOfLine([shoulder, elbow, wrist]);
 */
export function lengthOfLine(line: readonly Vec3[]): number {
  return sum(line.slice(1).map((point, i) => distance(line[i], point)));
}

/**
 * The point at a fraction of a polyline's arc length.
 * @example const halfway = alongLine([shoulder, elbow, wrist], 0.5);
 */
export function alongLine(line: readonly Vec3[], fraction: number): Vec3 {
  let remaining = fraction * lengthOfLine(line);
  for (let i = 1; i < line.length; i++) {
    const step = distance(line[i - 1], line[i]);
    if (remaining < step) return lerp(line[i - 1], line[i], remaining / step);
    remaining -= step;
  }
  return line[line.length - 1];
}

/**
 * A moving average over `radius` points on each side. The window shrinks toward the ends, which stay fixed.
 * @example const smooth = smoothLine(medialAxis, 4);
 */
export function smoothLine(line: readonly Vec3[], radius: number): Vec3[] {
  return line.map((_, i) => {
    const span = Math.min(radius, i, line.length - 1 - i);
    return mean(line.slice(i - span, i + span + 1));
  });
}
