import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { range, seededRandom, sum } from '../../core/numbers.ts';
import { pointAt } from '../../core/vector.ts';
import { FIT_EDGE, SLOTS } from '../../kernels/generated/layout.ts';
import { PoseBuilder } from '../../poses/pose.ts';
import { buildWeights } from '../../rig/weights.ts';
import { assemble } from '../../samples/assemble.ts';
import { FIT_SETTINGS, WeightOptimiser } from '../../solver/fit/optimiser.ts';
import * as problem from '../../solver/fit/problem.ts';
import { isValid, rowOf } from '../support/rows.ts';
import { tubeShape } from '../support/shapes.ts';

// A tube round three bones, in a sleeve.
const BONES = ['a', 'b', 'c'];
const analysis = new Analysis(
  assemble(
    'sleeved',
    BONES.map((name, i) => [name, BONES[i - 1], [0, 0.4 * i, 0]]),
    [
      { name: 'Arm', shape: tubeShape({ to: 1.2, radius: 0.2, rings: 6, sides: 6 }), colour: [1, 1, 1] },
      { name: 'Sleeve', shape: tubeShape({ from: 0.3, to: 0.9, radius: 0.3, rings: 3, sides: 5 }), colour: [1, 1, 1] },
    ],
  ),
  { bones: BONES },
);
const { surface, rig } = analysis;
const vertices = range(surface.vertexCount);
const random = seededRandom(3);

const poses = range(8).map(() => {
  const builder = new PoseBuilder(rig);
  for (const bone of range(3))
    builder.turnAbout(
      bone,
      range(3).map(() => random() - 0.5),
      20 + 20 * random(),
    );
  return builder.toPose('turned');
});
const contacts = vertices
  .filter((vertex) => surface.meshOf[vertex] === 1)
  .map((vertex) => {
    const hit = surface.bvh.nearest(pointAt(surface.positions, vertex), { skipGroup: surface.shellOf[vertex] });
    return { ...hit, vertex, gap: hit.distance };
  });
// The gap is overstated, so that the penalty is active everywhere.
const covers = vertices
  .filter((vertex) => surface.meshOf[vertex] === 0)
  .map((vertex) => ({ ...surface.bvh.nearest(pointAt(surface.positions, vertex), { skipGroup: 0 }), vertex, gap: 1 }));
const shares = vertices.map(() => {
  const row = range(3).map(() => 0.5 + random());
  return row.map((value) => value / sum(row));
});
const weightsOf = (rows) => buildWeights(rows.length, (row, v) => rows[v].map((value, joint) => row.add(joint, value)));
const start = weightsOf(shares);

// The tear penalty is in the gradient, but in none of the errors.
const optimiserWith = (changes = {}) =>
  new WeightOptimiser(analysis, {
    start,
    candidates: start,
    contacts,
    poses,
    skinning: 'linear',
    isFree: () => true,
    cap: () => 1,
    settings: { ...FIT_SETTINGS, tear: 0 },
    ...changes,
  });
const NONE = { stretch: 0, crease: 0, slip: 0, collapse: 0, penetration: 0 };

function removeDamping() {
  const { packEdges } = problem;
  const spy = vi.spyOn(problem, 'packEdges').mockImplementation((...given) => {
    const edges = packEdges(...given);
    for (let at = FIT_EDGE.damping; at < edges.length; at += FIT_EDGE.stride) edges[at] = 0;
    return edges;
  });
  onTestFinished(() => spy.mockRestore());
}

describe('the gradient agrees with central differences', () => {
  /** Large enough for errors that are summed in single precision, and small enough for their curvature. */
  const STEP = 0.01;

  // The gradient of crease is damped on purpose, by about a tenth, so it is exact only without that.
  test.each([
    ['stretch', 'as it is', 0.005],
    ['slip', 'as it is', 0.005],
    ['collapse', 'as it is', 0.005],
    ['penetration', 'as it is', 0.005],
    ['crease', 'undamped', 0.005],
    ['crease', 'as it is', 0.2],
  ])('of %s, %s, within %d of its length', (error, damping, tolerance) => {
    if (damping === 'undamped') removeDamping();
    const optimiser = optimiserWith({ covers });
    // Penetration moves only the cloth.
    const moved = vertices.filter((v) => error !== 'penetration' || surface.meshOf[v] === 1);
    const at = (batch, rows) => {
      optimiser.load(weightsOf(rows), start);
      return optimiser.evaluate(batch, { ...NONE, [error]: 2 });
    };
    for (const batch of [0, 1]) {
      const { gradient } = at(batch, shares);
      // Moving weight from a vertex's first bone to each of the others spans all that keeps its sum.
      const slopes = moved.flatMap((v) =>
        [1, 2].map((joint) => {
          const errorAt = (step) =>
            2 *
            at(batch, shares.with(v, shares[v].with(0, shares[v][0] - step).with(joint, shares[v][joint] + step)))
              .errors[error];
          return [(errorAt(STEP) - errorAt(-STEP)) / (2 * STEP), gradient[SLOTS * v + joint] - gradient[SLOTS * v]];
        }),
      );
      const miss = Math.hypot(...slopes.map(([measured, given]) => given - measured));
      expect(miss / Math.hypot(...slopes.map(([measured]) => measured))).toBeLessThan(tolerance);
    }
  });
});

test.each([
  [
    [0.5, 0.3, 0.2],
    [0.5, 0.3, 0.2],
  ],
  [
    [0.8, 0.5, 0.3],
    [0.6, 0.3, 0.1],
  ],
  [
    [0.3, 0.2, 0.2],
    [0.4, 0.3, 0.3],
  ],
  [
    [1, 0.6, 0.1],
    [0.7, 0.3, 0],
  ],
  [
    [2, 0.8, 0.1],
    [1, 0, 0],
  ],
])('a step of no length takes %j to the nearest weights that sum to one', (given, nearest) => {
  const optimiser = optimiserWith();
  optimiser.load(weightsOf(vertices.map(() => given)), start);
  expect(rowOf(optimiser.run(1, 0, 0), 7)).toEqual(
    nearest.flatMap((value, joint) => (value > 0 ? [[joint, expect.closeTo(value, 6)]] : [])),
  );
});

test.each(['linear', 'dual-quaternion'])(
  'with %s skinning, steps lower the stretch and move only free vertices',
  (skinning) => {
    const optimiser = optimiserWith({ skinning, isFree: (v) => v > 0 });
    const before = optimiser.evaluate(0, NONE).errors.stretch;
    const fitted = optimiser.run(40, 1, 0.1);
    expect(optimiser.evaluate(0, NONE).errors.stretch).toBeLessThan(before);
    expect(vertices.filter((v) => !isValid(rowOf(fitted, v)))).toEqual([]);
    expect(rowOf(fitted, 0)).toEqual(rowOf(start, 0));
  },
);
