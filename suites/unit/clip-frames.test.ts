import { expect, test } from 'vitest';
import { framesOf, poseAt, sampleTimes } from '../../poses/clips.ts';
import { withClipThrough } from '../support/motion.ts';
import { rigOf } from '../support/rigs.ts';
import { humanoid } from '../support/shapes.ts';

test('the frames of a clip are its poses in any order of reading, and only the last one read is kept', () => {
  const hero = withClipThrough(humanoid(), ['rest', 'squat']);
  const [rig, [clip]] = [rigOf(hero), hero.clips];
  const frames = framesOf(hero, rig, clip);
  const poses = sampleTimes(clip).map((time) => poseAt(hero, rig, clip, time));
  expect(structuredClone(frames.toReversed())).toEqual(poses.toReversed());
  const { matrices } = frames[1];
  expect(frames[1].matrices).toBe(matrices);
  expect(frames[2].matrices).not.toEqual(matrices);
  expect(frames[1].matrices).not.toBe(matrices);
});
