import fc from 'fast-check';
import { range, seededRandom } from '../../core/numbers.ts';
import { add } from '../../core/vector.ts';
import { buildTopology } from '../../geometry/topology.ts';
import { assemble, triangulate, withRightSide } from '../../samples/assemble.ts';
import { meltCapsules } from '../../samples/blobs.ts';
import { paint } from './shapes.ts';

/** A lumpy symmetric creature with a random spine and limbs, UV seams, and a loose ball on one side. */
function creatureOf(seed) {
  const random = seededRandom(seed);
  const step = (x, y) => [
    x * (0.2 + 0.15 * random()),
    y * (0.25 + 0.1 * random()) + 0.1 * (random() - 0.5),
    0.15 * (random() - 0.5),
  ];
  const joints = [['spine0', undefined, [0, 0, 0]]];
  const capsules = [];
  const grow = (parent, name, count, x, y) => {
    let [above, , at] = parent;
    for (const i of range(count + 1)) {
      const next = add(at, step(x, y));
      const radius = 0.07 + 0.04 * random();
      for (const side of x ? [1, -1] : [1])
        capsules.push([[at[0] * side, at[1], at[2]], [next[0] * side, next[1], next[2]], radius, radius]);
      if (i < count) joints.push([name(i), above, next]);
      [above, at] = [name(i), next];
    }
  };
  grow(joints[0], (i) => `spine${i + 1}`, 1 + Math.floor(3 * random()), 0, 1);
  grow(joints[1], (i) => `limb${i}.L`, 2 + Math.floor(2 * random()), 1, 0);
  const centre = add(joints[1][2], [0.05, 0.1, 0.14]);
  const meshes = [
    { name: 'Body', shape: meltCapsules(capsules, 0.05, 0.06) },
    { name: 'Lump', shape: meltCapsules([[centre, centre, 0.06, 0.06]], 0.01, 0.04) },
  ];
  // Where the net pinches, a UV seam cuts it into two sheets that merely touch, and those are not copies.
  if (
    meshes.some(({ shape }) =>
      buildTopology(shape.points.length, triangulate(shape)).edgeUses.some((uses) => uses !== 2),
    )
  )
    return creatureOf(seed + 1);
  return assemble(
    `creature ${seed}`,
    withRightSide(joints),
    meshes.map((mesh) => ({ ...mesh, colour: [1, 1, 1] })),
  );
}

export const creatures = fc.nat().map(creatureOf);

/** With up to four random influences that sum to one, the same on all copies of a vertex. */
export const paintedCreatures = fc.nat().map((seed) => {
  const creature = creatureOf(seed);
  return paint(creature, (point) => {
    const random = seededRandom(seed + Math.round(1e5 * (point[0] + 3 * point[1] + 7 * point[2])));
    const shares = new Map(
      range(1 + Math.floor(4 * random())).map(() => [
        creature.joints[Math.floor(random() * creature.joints.length)].name,
        random() ** 4 + 1e-4,
      ]),
    );
    const total = [...shares.values()].reduce((a, b) => a + b);
    return Object.fromEntries([...shares].map(([bone, share]) => [bone, share / total]));
  });
});

export const runs = (numRuns) => ({ seed: 2026, numRuns, endOnFailure: true });
