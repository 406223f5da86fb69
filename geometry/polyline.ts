import { sum } from '../core/numbers.ts';
import type { Vec3 } from '../core/vector.ts';
import { distance, lerp, mean } from '../core/vector.ts';

export function lengthOfLine(line: readonly Vec3[]): number {
  return sum(line.slice(1).map((point, i) => distance(line[i], point)));
}

/** The point at a share of the line's length. */
export function alongLine(line: readonly Vec3[], share: number): Vec3 {
  let left = share * lengthOfLine(line);
  for (let i = 1; i < line.length; i++) {
    const step = distance(line[i - 1], line[i]);
    if (left < step) return lerp(line[i - 1], line[i], left / step);
    left -= step;
  }
  return line[line.length - 1];
}

/** Each point becomes the mean of those up to `reach` places from it. The ends stay. */
export function smoothLine(line: readonly Vec3[], reach: number): Vec3[] {
  return line.map((_, i) => {
    const span = Math.min(reach, i, line.length - 1 - i);
    return mean(line.slice(i - span, i + span + 1));
  });
}
