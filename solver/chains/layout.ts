// Where the chains of a drape go: side by side round its axis, each following the cloth down to its hem.

import type { Drape } from '../../anatomy/drapes.ts';
import type { BodyFrame } from '../../anatomy/rig.ts';
import { clamp, quantile, range, sum } from '../../core/numbers.ts';
import { addScaled, distance, dot, lerp, pointAt, subtract, type Vec3 } from '../../core/vector.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';

const TURN = 2 * Math.PI;
/** Neighbouring chains are at most this far apart, in radians. */
const SPACING = TURN / 8;
/** A wider opening than this parts cloth into panels, as it does the front of a coat. */
const SLIT = TURN / 20;
/** The length of a bone, as a fraction of the character's size, and the most that a chain has. */
const BONE_LENGTH = 0.085;
/** The widest panel of a skirt that one chain holds, as a fraction of the character's size. */
const NARROW_PANEL = 0.11;
const MAX_BONES = 5;
const SAMPLE_STEP = 0.01;

/** A place in cylindrical coordinates round a drape's axis. The angle is 0 in front, and grows to the left. */
export interface Cylindrical {
  readonly angle: number;
  readonly radius: number;
  readonly height: number;
}

/** One chain. Lengths are in metres. */
export interface Strand {
  readonly angle: number;
  /** The cloth goes on from it to the next strand, with no opening between them. */
  readonly joinsNext: boolean;
  /** Its joints from the top down, and its tip. */
  readonly places: readonly Cylindrical[];
  readonly points: readonly Vec3[];
}

/**
 * A point in the coordinates of a drape.
 * @example const { angle, height } = toCylindrical(drape, frame, point);
 */
export function toCylindrical({ centre }: Drape, { left, up, forward }: BodyFrame, point: Vec3): Cylindrical {
  const [x, z] = [left, forward].map((axis) => dot(subtract(point, centre), axis));
  return { angle: turnFrom(0, Math.atan2(x, z)), radius: Math.hypot(x, z), height: dot(point, up) };
}

/**
 * The turn to the left from one angle to another, from 0 up to 2π.
 * @example turnFrom(Math.PI, 0); // Math.PI
 */
export function turnFrom(from: number, to: number): number {
  return (((to - from) % TURN) + TURN) % TURN;
}

const angleBetween = (a: number, b: number): number => Math.min(turnFrom(a, b), turnFrom(b, a));

/** Points along the free edges of a drape, so that a coarse mesh is described as well as a fine one. */
function samplesOf({ positions, topology }: WeldedMesh, drape: Drape, frame: BodyFrame, size: number): Cylindrical[] {
  const samples: Cylindrical[] = [];
  for (let edge = 0; edge < topology.edgeCount; edge++) {
    const ends = [topology.edges[2 * edge], topology.edges[2 * edge + 1]];
    const [first, last] = ends.map((v) => drape.freedom.get(v) ?? 0);
    if (Math.max(first, last) < 0.5) continue;
    const [from, to] = ends.map((v) => pointAt(positions, v));
    const steps = Math.ceil(distance(from, to) / (SAMPLE_STEP * size)) || 1;
    for (const step of range(steps + 1)) samples.push(toCylindrical(drape, frame, lerp(from, to, step / steps)));
  }
  return samples.filter(({ height }) => height <= drape.top);
}

/** Angles for the chains: evenly all round, or evenly over each panel. */
function anglesOf(
  { kind }: Drape,
  samples: readonly Cylindrical[],
  size: number,
): Pick<Strand, 'angle' | 'joinsNext'>[] {
  const angles = [...Float64Array.from(samples, ({ angle }) => angle).sort()];
  const radius = quantile(
    samples.map((sample) => sample.radius),
    0.5,
  );
  const opening = kind === 'hair' ? SPACING : Math.max(SLIT, (2 * SAMPLE_STEP * size) / radius);
  const starts = angles.filter((angle, i) => turnFrom(angles.at(i - 1) as number, angle) > opening);
  if (starts.length === 0) return range(8).map((i) => ({ angle: (i + 0.5) * SPACING, joinsNext: true }));
  return starts.flatMap((start, panel) => {
    const end = angles.at(angles.indexOf(starts[(panel + 1) % starts.length]) - 1) as number;
    const width = turnFrom(start, end);
    // Round a neck, an eighth of a turn is only a lock of hair wide.
    const wanted = width / Math.max(SPACING, (0.05 * size) / radius);
    // A skirt has no chain on the centre line, where it would have to choose between the legs.
    // But a loincloth is too narrow to follow both, and gets one.
    const isPaired = kind === 'skirt' && 2 * Math.sin(Math.min(width, Math.PI) / 2) * radius > NARROW_PANEL * size;
    const count = isPaired ? 2 * Math.max(1, Math.round(wanted / 2)) : Math.max(1, Math.round(wanted));
    return range(count).map((i) => ({
      angle: turnFrom(0, start + (width * (i + 0.5)) / count),
      joinsNext: i < count - 1,
    }));
  });
}

/**
 * The chains of a drape, in the order of their angles.
 * @example const strands = layOutStrands(surface, drape, frame, rig.size);
 */
export function layOutStrands(surface: WeldedMesh, drape: Drape, frame: BodyFrame, size: number): Strand[] {
  const samples = samplesOf(surface, drape, frame, size);
  const { top, centre } = drape;
  const hem = quantile(
    samples.map(({ height }) => height),
    0,
  );
  // What barely hangs, such as the hair beside a ponytail, gets no chain.
  const angles = anglesOf(
    drape,
    samples.filter(({ height }) => height < top + 0.4 * (hem - top)),
    size,
  ).sort((a, b) => a.angle - b.angle);
  return angles.flatMap(({ angle, joinsNext }) => {
    const own = samples.filter((sample) => angleBetween(sample.angle, angle) < 0.6 * SPACING);
    const length =
      top -
      quantile(
        own.map(({ height }) => height),
        0,
      );
    if (own.length === 0 || !(length > 0.01 * size)) return [];
    const count = clamp(Math.round(length / (BONE_LENGTH * size)), 2, MAX_BONES);
    const places = range(count + 1).map((joint): Cylindrical => {
      const height = top - (length * joint) / count;
      const shares = own.map((sample) => {
        const gap = Math.hypot(sample.height - height, angleBetween(sample.angle, angle) * sample.radius);
        // Of an outer wall and its lining or underside, the chain follows the outer.
        return sample.radius ** 2 / (gap + 0.01 * size) ** 4;
      });
      return { angle, height, radius: sum(own.map(({ radius }, i) => radius * shares[i])) / (sum(shares) || 1) };
    });
    const points = places.map(({ radius, height }) => {
      const onAxis = addScaled(centre, frame.up, height - dot(centre, frame.up));
      return addScaled(
        addScaled(onAxis, frame.left, radius * Math.sin(angle)),
        frame.forward,
        radius * Math.cos(angle),
      );
    });
    return [{ angle, joinsNext, places, points }];
  });
}
