import { expect, test } from 'vitest';
import { bind } from '../../commands/solve.ts';
import { smoothstep } from '../../core/numbers.ts';
import { judge } from '../../metrics/judge.ts';
import { withJoints } from '../support/rigs.ts';
import { paint, quadruped } from '../support/shapes.ts';

const ends = [1, -1].flatMap((x) => {
  const side = x > 0 ? 'L' : 'R';
  return [
    [`front_end.${side}`, `front_paw.${side}`, [0.1 * x, 0.03, 0.32]],
    [`hind_end.${side}`, `hind_paw.${side}`, [0.1 * x, 0.02, -0.28]],
  ];
});
const dog = await bind(withJoints(quadruped(), ends), { method: 'heat' });
const errorsOf = (character) => judge(character, { poses: [] }).findings.filter(({ severity }) => severity === 'error');

test.each([
  ['front_paw.L', ([x, y, z]) => x > 0 && y < 0.27 && z > 0],
  ['hind_paw.L', ([x, y, z]) => x > 0 && y < 0.29 && z < 0],
  ['neck', ([, y, z]) => y > 0.4 && z > 0.05 && z < 0.33],
])("on a dog, skin that turns with %s, the joint at its bone's far end, is an error", (joint, isPainted) => {
  const painted = paint(dog, (point) => (isPainted(point) ? { [joint]: 1 } : undefined));
  const lagging = errorsOf(painted).filter(({ code }) => code === 'lagging-skin');
  expect(lagging.flatMap(({ bones }) => bones)).toContain(joint);
});

test("a limb may not hold the skin of a face bone, though the head's other bones may", () => {
  const withNose = withJoints(dog, [['nose', 'head', [0, 0.74, 0.58]]]);
  const heldBy = (bone) =>
    paint(withNose, ([x, , z]) => {
      const weight = 0.5 * smoothstep(0.55, 0.6, z);
      return weight > 0 ? { nose: 1 - weight, [bone.replace('*', x > 0 ? 'L' : 'R')]: weight } : undefined;
    });
  expect(errorsOf(heldBy('head'))).toEqual([]);
  expect(errorsOf(heldBy('front_upper.*')).map(({ code }) => code)).toContain('stray-influence');
});
