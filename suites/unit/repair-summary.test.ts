import { expect, test } from 'vitest';
import { describeRepair } from '../../cli/repair-commands.ts';

const finding = (severity, code, value) => ({ severity, code, value, bones: ['spine'], message: 'It is so.' });

test('fix says of each finding whether it was mended, reduced, left alone or brought about', () => {
  const [noise, drag] = [finding('warning', 'noisy-weights', 1), finding('error', 'hip-drag', 1)];
  const before = [finding('error', 'torso-pull', 1), noise, drag];
  const after = [noise, { ...drag, value: 0.5 }, finding('warning', 'tear', 1)];
  expect(describeRepair({ before, after, changes: [] }, false).lines.slice(0, 4)).toEqual([
    'Mended error torso-pull: It is so.',
    'Not tried without --warnings: warning noisy-weights: It is so.',
    'Reduced, but not mended: error hip-drag: It is so.',
    'New after the repair: warning tear: It is so.',
  ]);
});
