import { Analysis } from '../../anatomy/analysis.ts';
import { boneNamed } from '../../anatomy/rig.ts';
import { range } from '../../core/numbers.ts';
import { decompose, multiply, transformPoints } from '../../core/transform.ts';
import { pointAt } from '../../core/vector.ts';
import { PoseBuilder } from '../../poses/pose.ts';
import { buildWeights, weightDistance } from '../../rig/weights.ts';
import { assemble } from '../../samples/assemble.ts';
import { fusedHandSample } from '../../samples/fused-hand.ts';
import { humanoidSample } from '../../samples/humanoid.ts';
import { quadrupedSample } from '../../samples/quadruped.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';

/** A function that makes its value at the first call. Test files share their modules, and so these values. */
export function once(make) {
  let made = null;
  return () => {
    made ??= make();
    return made;
  };
}

export const humanoid = once(() => humanoidSample());
export const quadruped = once(() => quadrupedSample(0.03));
export const fusedHand = once(() => fusedHandSample());
export const heatHumanoid = once(() => bindCharacter(humanoid(), { method: 'heat' }));
/** With a quarter of the vertices, for tests of what does not depend on how well a mesh bends. */
export const coarseHumanoid = once(() => humanoidSample(0));
export const coarseBound = once(() => bindCharacter(coarseHumanoid(), { method: 'heat' }));
export const fitHumanoid = once(() => bindCharacter(humanoid()));

/** An open tube along Y. */
export function tubeShape({ from = 0, to = 2, radius = 0.1, rings = 41, sides = 24, x = 0 } = {}) {
  const points = range(rings * sides).map((i) => {
    const angle = (2 * Math.PI * (i % sides)) / sides;
    return [
      x + radius * Math.cos(angle),
      from + ((to - from) * Math.floor(i / sides)) / (rings - 1),
      radius * Math.sin(angle),
    ];
  });
  const faces = range((rings - 1) * sides).map((i) => {
    const next = i - (i % sides) + ((i + 1) % sides);
    return [i, next, next + sides, i + sides];
  });
  return { points, faces };
}

/** Tubes round two bones, "lower" from 0 to 1 and "upper" from there to 2. */
export function limb(...shapes) {
  const meshes = (shapes.length > 0 ? shapes : [tubeShape()]).map((shape, i) => ({
    name: `Tube${i}`,
    shape,
    colour: [1, 1, 1],
  }));
  return assemble(
    'limb',
    [
      ['lower', undefined, [0, 0, 0]],
      ['upper', 'lower', [0, 1, 0]],
    ],
    meshes,
  );
}

export const LIMB_BONES = { bones: ['lower', 'upper'] };

/** Sets weights by bone name from each vertex's position. Where `weigh` gives nothing, they stay. */
export function paint(character, weigh) {
  const meshes = character.meshes.map((mesh) => ({
    ...mesh,
    weights: buildWeights(mesh.positions.length / 3, (row, v) => {
      const given = weigh(pointAt(mesh.positions, v), mesh.name, v);
      if (!given && mesh.weights) row.addVertex(mesh.weights, v);
      for (const [bone, value] of Object.entries(given ?? {})) row.add(boneNamed(character.joints, bone), value);
    }),
  }));
  return { ...character, meshes };
}

export function near(centre, radius) {
  return (point) => Math.hypot(...point.map((value, axis) => value - centre[axis])) < radius;
}

export function paintPatch(character, centre, radius, weights) {
  return paint(character, (point, mesh) => (mesh !== 'Plate' && near(centre, radius)(point) ? weights : undefined));
}

export const forearmOnThigh = (character) => paintPatch(character, [0.56, 1.42, 0.04], 0.035, { 'thigh.L': 1 });

export function turned(character, bone, axis, degrees, options = LIMB_BONES) {
  const analysis = new Analysis(character, options);
  const builder = new PoseBuilder(analysis.rig);
  builder.turnAbout(boneNamed(analysis.rig.bones, bone), axis, degrees);
  return [analysis, builder.toPose('turned')];
}

export function moved(character, matrix) {
  const nodes = character.nodes.map((node) => (node.parent < 0 ? { ...node, parent: character.nodes.length } : node));
  return {
    ...character,
    nodes: [...nodes, { name: 'world', parent: -1, ...decompose(matrix) }],
    joints: character.joints.map((joint) => ({ ...joint, bind: multiply(matrix, joint.bind) })),
    meshes: character.meshes.map((mesh) => ({
      ...mesh,
      positions: transformPoints(matrix, mesh.positions),
      look: undefined,
    })),
  };
}

export function renamed(character, nameOf = (_name, index) => `bone_${index}`) {
  return {
    ...character,
    joints: character.joints.map((joint, index) => ({
      ...joint,
      name: nameOf(joint.name, index),
      humanoidName: undefined,
    })),
  };
}

/** Every vertex of every mesh: its position, and its weights by bone name. */
export function verticesOf(character, only?) {
  return character.meshes
    .filter(({ name }) => !only || name === only)
    .flatMap(({ name, positions, weights }) =>
      range(positions.length / 3).map((v) => {
        const slots = weights
          ? range(weights.offsets[v + 1] - weights.offsets[v]).map((i) => weights.offsets[v] + i)
          : [];
        return {
          mesh: name,
          point: pointAt(positions, v),
          weights: Object.fromEntries(slots.map((i) => [character.joints[weights.joints[i]].name, weights.values[i]])),
        };
      }),
    );
}

/** The L1 distance between two sets of weights, for each vertex. */
export function distances(a, b) {
  return a.meshes.flatMap(({ weights }, mesh) =>
    weights ? range(weights.offsets.length - 1).map((v) => weightDistance(weights, v, b.meshes[mesh].weights, v)) : [],
  );
}

export const meanOf = (values) => values.reduce((total, value) => total + value, 0) / values.length;
/** It throws on an empty list, whose −Infinity would pass any upper bound. */
export const maxOf = (values) => values.reduce((most, value) => Math.max(most, value));

/** What is wrong with a character's weights, as a list that should be empty. */
export function weightFaults(character, limit = 4) {
  const seen = new Map();
  return verticesOf(character).flatMap(({ mesh, point, weights }) => {
    const values = Object.values(weights);
    const copy = seen.get(`${mesh} ${point}`) ?? weights;
    seen.set(`${mesh} ${point}`, weights);
    return [
      Math.abs(values.reduce((total, value) => total + value, 0) - 1) < 1e-5 ? [] : 'sum',
      values.every((value) => value > 0) ? [] : 'negative or NaN',
      values.length <= limit ? [] : 'over the limit',
      JSON.stringify(copy) === JSON.stringify(weights) ? [] : 'seam',
    ].flat();
  });
}
