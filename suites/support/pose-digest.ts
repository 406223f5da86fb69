import { createHash } from 'node:crypto';

/** A fingerprint of how a rig is read and posed, to a hundredth of a millimetre. */
export function poseDigest({ bones, frame, humanoids, hands }, { sets, skipped }) {
  const poses = sets.flatMap((set) => set.poses()).map(({ name, matrices, stressed }) => [name, matrices, stressed]);
  // The offset keeps round numbers away from the boundaries of the rounding.
  const rounded = (_key, value) => (typeof value === 'number' ? Math.round(value * 1e5 + 0.123) : value);
  const text = JSON.stringify([bones, frame, humanoids, hands, poses, skipped], rounded);
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}
