import fc from 'fast-check';
import { range, seededRandom, sum } from '../../core/numbers.ts';
import { add } from '../../core/vector.ts';
import { buildTopology } from '../../geometry/topology.ts';
import { MISSING_JOINT } from '../../rig/weights.ts';
import { assemble, triangulate, withRightSide } from '../../samples/assemble.ts';
import { meltCapsules } from '../../samples/blobs.ts';
import { IS_QUICK } from './files.ts';
import { withRows } from './rows.ts';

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

/** The surface of some cubes of a lattice, whose corners `place` moves. */
function blockShape(cells, place) {
  const filled = new Set(cells.map(String));
  const [indices, points, faces] = [new Map(), [], []];
  const indexOf = (corner) => {
    if (!indices.has(`${corner}`)) indices.set(`${corner}`, points.push(place(corner)) - 1);
    return indices.get(`${corner}`);
  };
  for (const cell of cells)
    for (const [axis, side] of range(6).map((i) => [i % 3, i < 3 ? 1 : -1])) {
      if (filled.has(`${cell.with(axis, cell[axis] + side)}`)) continue;
      const offset = (i) => [side, i === 1 || i === 2 ? 1 : -1, i < 2 ? -1 : 1];
      faces.push(range(4).map((i) => indexOf(cell.map((at, k) => at + offset(i)[(k + 3 - axis) % 3] / 2))));
    }
  return { points, faces };
}

/**
 * A symmetric humanoid of about a hundred vertices, with UV seams and a loose cube on one side. Its bones have roles, and
 * one is a twist bone, so that every operation has work to do.
 */
function figureOf(seed) {
  const random = seededRandom(seed);
  const [height, reach] = [4 + Math.floor(2 * random()), 4 + Math.floor(2 * random())];
  const shifts = new Map();
  const place = ([x, y, z]) => {
    const key = `${[Math.abs(x), y, z]}`;
    if (!shifts.has(key))
      shifts.set(
        key,
        range(3).map(() => 0.4 * (random() - 0.5)),
      );
    const [dx, dy, dz] = shifts.get(key);
    return [0.12 * (x + Math.sign(x) * dx), 0.12 * (y + dy), 0.12 * (z + dz)];
  };
  const arms = range(reach).flatMap((i) => [1, -1].map((side) => [side * (i + 1), 2, 0]));
  const legs = range(3).flatMap((i) => [1, -1].map((side) => [side, -i, 0]));
  const joints = [
    ['spine0', undefined, place([0, 0, 0])],
    ['spine1', 'spine0', place([0, 2, 0])],
    ['spine2', 'spine1', place([0, 3, 0])],
    ['upper_arm.L', 'spine1', place([0.8, 2, 0])],
    ['upper_arm_twist.L', 'upper_arm.L', place([1.8, 2, 0])],
    ['forearm.L', 'upper_arm.L', place([2.8, 2, 0])],
    ['hand.L', 'forearm.L', place([reach - 0.3, 2, 0])],
    ['thigh.L', 'spine0', place([1, -0.1, 0])],
    ['shin.L', 'thigh.L', place([1, -1, 0])],
    ['foot.L', 'shin.L', place([1, -2, 0])],
  ];
  return assemble(`figure ${seed}`, withRightSide(joints), [
    {
      name: 'Body',
      shape: blockShape([...range(height).map((y) => [0, y, 0]), ...arms, ...legs], place),
      colour: [1, 1, 1],
    },
    { name: 'Lump', shape: blockShape([[3, 0, 1]], place), colour: [1, 1, 1] },
  ]);
}

/** Up to four different joints, whose weights range from faint to all and sum to one. */
function validRow(random, jointCount) {
  const shares = new Map(
    range(1 + Math.floor(4 * random())).map(() => [Math.floor(random() * jointCount), random() ** 4 + 1e-4]),
  );
  const total = sum([...shares.values()]);
  return [...shares].map(([joint, share]) => [joint, share / total]);
}

const withFirst = (value) => (row) => row.with(0, [row[0][0], value]);
const scaled = (factor) => (row) => row.map(([joint, value]) => [joint, factor * value]);
const DAMAGES = [
  scaled(3),
  scaled(0.4),
  scaled(0.0005),
  scaled(0),
  () => [],
  withFirst(Number.NaN),
  withFirst(Infinity),
  withFirst(-0.3),
  (row) => row.with(0, [MISSING_JOINT, row[0][1]]),
  (row) => row.toSpliced(1, 1, row[0]),
];

/** Random weights, the same on all copies of a vertex, of which a share is invalid. */
function painted(character, seed, damaged) {
  const [random, rows] = [seededRandom(seed), new Map()];
  return withRows(character, (point) => {
    if (!rows.has(`${point}`)) {
      const row = validRow(random, character.joints.length);
      rows.set(`${point}`, random() < damaged ? DAMAGES[Math.floor(DAMAGES.length * random())](row) : row);
    }
    return rows.get(`${point}`);
  });
}

/** For a longer search: `PROPERTY_SEED=7 PROPERTY_SCALE=20 npx vitest run suites/properties`. */
const SEED = Number(process.env.PROPERTY_SEED ?? 2026);
const SCALE = Number(process.env.PROPERTY_SCALE ?? 1);
/** `npm test` tries the first half of the cases, and `npm run test:external` all. */
export const runs = (count) => ({
  seed: SEED,
  numRuns: Math.ceil((SCALE * count) / (IS_QUICK ? 2 : 1)),
  endOnFailure: true,
});

const seeds = fc.noBias(fc.nat());

/** A shape takes longer to make than most properties take to check, so cases share a few. */
function pooled(make, size) {
  const made = [];
  return fc.noBias(fc.nat(SCALE * size - 1)).map((index) => {
    made[index] ??= make(1000 * SEED + 10 * index);
    return made[index];
  });
}

export const creatures = pooled(creatureOf, 8);
export const figures = pooled(figureOf, 24);

const paintedWith = (damaged) => fc.tuple(figures, seeds).map(([figure, seed]) => painted(figure, seed, damaged));

/** With up to four valid influences a vertex. */
export const paintedFigures = paintedWith(0);
/** Half of the vertices have a wrong sum, no weight, NaN, Infinity, a negative weight, a missing joint or a joint twice. */
export const damagedFigures = paintedWith(0.5);
