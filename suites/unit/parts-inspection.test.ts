import { expect, test } from 'vitest';
import { inspect } from '../../commands/inspect.ts';
import { onlyMeshes } from '../support/rigs.ts';
import { coarseHumanoid } from '../support/shapes.ts';

test.each([[['Eyes']], [[]]])('with the meshes %j alone, the joints of the limbs are not misplaced', async (names) => {
  const { issues } = await inspect(onlyMeshes(coarseHumanoid(), ...names));
  expect(issues.map(({ code }) => code)).not.toContain('joint-misplaced');
});
