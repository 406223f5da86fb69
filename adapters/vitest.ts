// Importing this module adds skinproof's matchers to Vitest's `expect`.

import { expect } from 'vitest';
import { type CheckOptions, check, update } from '../commands/check.ts';
import type { Report } from '../gate/report.ts';
import { textReport } from '../gate/reporters/text.ts';
import type { FindingCode } from '../metrics/findings/kinds.ts';
import { judge } from '../metrics/judge.ts';
import type { Character } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';

interface Outcome {
  pass: boolean;
  message: () => string;
}

interface SkinproofMatchers {
  /**
   * Asserts that a character, or the file at a path, passes `check` with these options.
   * @example await expect('hero.glb').toPassPoseTests({ failOn: 'warning' });
   */
  toPassPoseTests(options?: CheckOptions): Promise<void>;
  /**
   * Asserts that every vertex of a character has weights that sum to one, on at most `maxInfluences` joints (8 by
   * default), and that vertices split along a seam agree. No pose is run.
   * @example expect(await readCharacter('hero.glb')).toHaveValidWeights({ maxInfluences: 4 });
   */
  toHaveValidWeights(options?: { maxInfluences?: number }): void;
  /**
   * Asserts that a character, or the file at a path, matches its baseline and golden images in `folder`. `vitest -u`
   * writes them. Findings over a limit do not fail this matcher.
   * @example await expect('hero.glb').toMatchGoldenPoses('golden');
   */
  toMatchGoldenPoses(folder: string, options?: CheckOptions): Promise<void>;
}

declare module 'vitest' {
  // biome-ignore lint/suspicious/noExplicitAny: it has to repeat Vitest's own declaration.
  interface Matchers<T = any> extends SkinproofMatchers {}
}

const VALIDITY_CODES: readonly FindingCode[] = ['unweighted', 'weight-sum', 'too-many-influences', 'seam-split'];
const BASELINE_CODES: readonly FindingCode[] = [
  'regression',
  'image-changed',
  'rig-changed',
  'missing-baseline',
  'stale-baseline',
];

function outcomeOf(report: Report, pass: boolean, expectation: string): Outcome {
  return {
    pass,
    message: (): string => `Expected the character ${pass ? 'not ' : ''}to ${expectation}.\n\n${textReport(report)}`,
  };
}

expect.extend({
  async toPassPoseTests(character: Character | string, options?: CheckOptions): Promise<Outcome> {
    const report = await check(character, options);
    return outcomeOf(report, report.ok, 'pass its pose tests');
  },

  toHaveValidWeights(character: Character, { maxInfluences = 8 }: { maxInfluences?: number } = {}): Outcome {
    const { findings } = judge(requireCharacter(character), { poses: [], budgets: { influences: maxInfluences } });
    const faults = findings.filter(({ code, severity }) => severity === 'error' && VALIDITY_CODES.includes(code));
    const pass = faults.length === 0;
    return {
      pass,
      message: (): string =>
        pass ? 'Expected invalid weights.' : faults.map(({ code, message }) => `${code}: ${message}`).join('\n'),
    };
  },

  async toMatchGoldenPoses(character: Character | string, golden: string, options?: CheckOptions): Promise<Outcome> {
    const { snapshotState } = this as unknown as { snapshotState?: Record<string, unknown> };
    // Vitest 3 keeps this in a private field.
    const mode = snapshotState?.snapshotUpdateState ?? snapshotState?._updateSnapshot;
    if (mode === 'all' && !this.isNot) await update(character, { ...options, golden });
    const report = await check(character, { ...options, golden });
    const matches = report.characters.every(
      ({ findings, poses }) =>
        poses.length > 0 &&
        !findings.some(({ code, severity }) => severity === 'error' && BASELINE_CODES.includes(code)),
    );
    return outcomeOf(report, matches, 'match its golden poses');
  },
});
