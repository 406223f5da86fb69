import { expect, test } from 'vitest';
import { type JudgeOptions, judge } from '../../metrics/judge.ts';
import { onlyMeshes } from '../support/rigs.ts';
import { coarseBound, paint } from '../support/shapes.ts';

test('a proof skips the codes that only warn, unless a limit makes errors of them', async () => {
  const lopsided = paint(onlyMeshes(await coarseBound(), 'Body'), ([x]) => (x > 0.3 ? { chest: 1 } : undefined));
  const found = (options: JudgeOptions): string[] =>
    judge(lopsided, { poses: [], ...options }).verdicts.map(({ code, severity }) => `${severity} ${code}`);
  const errors = (verdicts: string[]): string[] => verdicts.filter((verdict) => verdict.startsWith('error'));
  const [all, some] = [found({}), found({ skipWarningCodes: true })];
  expect(all).toContain('warning asymmetry');
  expect(some).not.toContain('warning asymmetry');
  expect(errors(some)).toEqual(errors(all));
  expect(errors(some)).toContain('error lagging-skin');
  expect(found({ skipWarningCodes: true, limits: { asymmetry: 0.01 } })).toContain('error asymmetry');
});
