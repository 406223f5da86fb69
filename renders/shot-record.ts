// A shot as a baseline stores it. Cameras follow from close calls, such as which of two joints turns further, and an
// export can tip those.

import { range } from '../core/numbers.ts';
import { addScaled, ORIGIN, pointAt, scale, subtract } from '../core/vector.ts';
import type { Bounds } from '../geometry/bounds.ts';
import type { Pose } from '../poses/pose.ts';
import { lookAt } from './cameras.ts';
import type { Shot } from './shots.ts';

/**
 * For each view, its pose and its cameras. A camera is its centre, back, up, span and clip, which is 0 for none. Lengths
 * are fractions of the character's size, from the centre of its bounds or, with `inScene`, from the scene's origin.
 */
export type ShotRecord = readonly {
  readonly pose: string;
  readonly cameras: readonly number[];
  readonly inScene?: boolean | undefined;
}[];

const STRIDE = 11;

/**
 * A clip puts the character in the scene, wherever its bind pose lies. Where the nodes stand in another pose, that place
 * is a guess, which an export can change. Only the poses that come from clips have morph weights.
 */
const isInScene = ({ morphWeights }: Pose): boolean => morphWeights !== undefined;

/**
 * The record of a shot.
 * @example const record = recordShot(planShot(rig, set, poses), surface.bounds);
 */
export function recordShot({ views }: Shot, { centre: origin, size }: Bounds): ShotRecord {
  return views.map(({ pose, cameras }) => ({
    pose: pose.name,
    inScene: isInScene(pose) || undefined,
    cameras: cameras
      .flatMap(({ centre, back, up, span, clip }) => [
        ...scale(subtract(centre, isInScene(pose) ? ORIGIN : origin), 1 / size),
        ...back,
        ...up,
        span / size,
        clip === Infinity ? 0 : clip / size,
      ])
      .map((value) => Math.round(1e4 * value) / 1e4),
  }));
}

/**
 * A planned shot with the cameras of a record, and with its poses where `poses` has them.
 * @example const shot = restoreShot(planShot(rig, set, poses), record, poses, surface.bounds);
 */
export function restoreShot(
  planned: Shot,
  record: ShotRecord,
  poses: readonly Pose[],
  { centre: origin, size }: Bounds,
): Shot {
  const views = record.map(({ pose, cameras, inScene }) => ({
    pose: poses.find(({ name }) => name === pose) ?? planned.views[0].pose,
    cameras: range(cameras.length / STRIDE).map((index) => {
      const values = cameras.slice(STRIDE * index, STRIDE * (index + 1));
      const [centre, back, up] = [0, 1, 2].map((vector) => pointAt(values, vector));
      return lookAt(
        addScaled(inScene ? ORIGIN : origin, centre, size),
        back,
        up,
        values[9] * size,
        values[10] * size || Infinity,
      );
    }),
  }));
  return { ...planned, views };
}

/**
 * Whether what a baseline file holds has the shape of a record.
 * @example if (!isShotRecord(stored)) throw damaged();
 */
export function isShotRecord(stored: ShotRecord): boolean {
  const hasCameras = (values: unknown): boolean =>
    Array.isArray(values) && values.length > 0 && values.length % STRIDE === 0 && values.every(Number.isFinite);
  return Array.isArray(stored) && stored.length > 0 && stored.every((view) => hasCameras(view?.cameras));
}
