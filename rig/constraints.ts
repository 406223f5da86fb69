// Node constraints as VRMC_node_constraint defines them: a node takes its rotation from another node, in every pose.

import { indicesWhere } from '../core/numbers.ts';
import {
  compose,
  conjugate,
  decompose,
  degreesOf,
  IDENTITY,
  invert,
  type Matrix,
  multiply,
  multiplyRotations,
  type Rotation,
  rotate,
  rotationBetween,
  scaling,
  slerp,
  type Trs,
  transformPoint,
  translationOf,
} from '../core/transform.ts';
import { pointAt, subtract, type Vec3 } from '../core/vector.ts';
import { type Character, lineage, type SceneNode } from './character.ts';

/** A node as constraints see it: in its rest pose, with what drives it. */
type RestNode = SceneNode & { readonly constraint?: NodeConstraint | undefined };

/**
 * How a node follows another. Rotations count from the nodes' own rest pose. With `rotation` it turns as the source
 * does against its own parent; with `roll` it takes the source's twist about `axis`; with `aim` it points `axis` at the
 * source. `axis` is one of its own axes, or for `aim` the opposite of one.
 */
export type NodeConstraint = {
  /** The index of the node that it follows. */
  readonly source: number;
  /** The fraction of the motion that it takes, from 0 to 1. */
  readonly weight: number;
} & ({ readonly kind: 'rotation' } | { readonly kind: 'roll' | 'aim'; readonly axis: Vec3 });

/** The constraints of a character, with what running them on a pose needs. Plain data. */
export interface Constraints {
  readonly nodes: readonly RestNode[];
  readonly joints: readonly { readonly node: number; readonly bind: Matrix }[];
  /** The constrained nodes, each after those that it depends on, with the joints that it carries. */
  readonly driven: readonly { readonly node: number; readonly carried: readonly number[] }[];
}

/** The nodes in some pose. */
export interface PosedNodes {
  /** The rotation of a node in its parent's space. */
  readonly rotationOf: (node: number) => Rotation;
  /** The world matrix of a node, and the identity for -1. */
  readonly worldOf: (node: number) => Matrix;
}

/**
 * The constrained nodes, each after those that it depends on. A cycle is cut where it closes.
 * @example for (const node of constraintOrder(character.nodes)) drive(node);
 */
export function constraintOrder(nodes: readonly RestNode[]): number[] {
  const parents = nodes.map(({ parent }) => parent);
  const [seen, order] = [new Set<number>(), new Set<number>()];
  const waiting = indicesWhere(nodes.length, (node) => nodes[node].constraint).reverse();
  while (waiting.length > 0) {
    const node = waiting[waiting.length - 1];
    if (seen.has(node)) order.add(waiting.pop() as number);
    else {
      seen.add(node);
      const needed = [...lineage(parents, nodes[node].constraint?.source ?? -1), ...lineage(parents, node)];
      waiting.push(...needed.filter((other) => nodes[other].constraint && !seen.has(other)));
    }
  }
  return [...order];
}

/**
 * The rotation that its constraint gives a node, in its parent's space. `nodes` are in their rest pose.
 * @example const rotation = constrainedRotation(character.nodes, sleeve, posed);
 */
export function constrainedRotation(nodes: readonly RestNode[], node: number, posed: PosedNodes): Rotation {
  const { rotation: rest, parent, constraint } = nodes[node];
  if (!constraint) return posed.rotationOf(node);
  const { source, weight } = constraint;
  if (constraint.kind === 'aim') {
    const toParent = invert(posed.worldOf(parent));
    const [from, to] = [node, source].map((each) => transformPoint(toParent, translationOf(posed.worldOf(each))));
    const swing = rotationBetween(rotate(rest, constraint.axis), subtract(to, from));
    return slerp(rest, multiplyRotations(swing, rest), weight);
  }
  const [now, undo] = [posed.rotationOf(source), conjugate(nodes[source].rotation)];
  if (constraint.kind === 'rotation') return slerp(rest, multiplyRotations(rest, undo, now), weight);
  const turn = multiplyRotations(conjugate(rest), now, undo, rest);
  const unswing = rotationBetween(rotate(turn, constraint.axis), constraint.axis);
  return slerp(rest, multiplyRotations(rest, unswing, turn), weight);
}

/**
 * The constraints that move some joint of a character, or nothing if there are none.
 * @example const constraints = constraintsOf(avatar);
 */
export function constraintsOf({ nodes, joints }: Pick<Character, 'nodes' | 'joints'>): Constraints | undefined {
  const order = constraintOrder(nodes);
  if (order.length === 0) return undefined;
  const parents = nodes.map(({ parent }) => parent);
  const lines = joints.map(({ node }) => new Set(lineage(parents, node)));
  const driven = order
    .map((node) => ({ node, carried: indicesWhere(joints.length, (joint) => lines[joint].has(node)) }))
    .filter(({ carried }) => carried.length > 0);
  return driven.length > 0 ? { nodes, joints: joints.map(({ node, bind }) => ({ node, bind })), driven } : undefined;
}

/**
 * A matrix as the transform of a node. Where the node is mirrored at rest, the mirror stays on the same axes.
 * @example const { rotation } = asTransformOf(nodes[hand], multiply(invert(parentWorld), world));
 */
export function asTransformOf(rest: Trs, local: Matrix): Trs {
  if (rest.scale.every((factor) => factor > 0)) return decompose(local);
  const signs = rest.scale.map((factor) => (factor < 0 ? -1 : 1));
  const unmirrored = decompose(multiply(local, scaling(pointAt(signs, 0))));
  return {
    ...unmirrored,
    scale: pointAt(
      unmirrored.scale.map((factor, axis) => factor * signs[axis]),
      0,
    ),
  };
}

/**
 * Runs the constraints on the skinning matrices of a pose. Joints that they do not move keep their very matrices.
 * @example const matrices = runConstraints(rig.constraints, pose.matrices);
 */
export function runConstraints(constraints: Constraints | undefined, given: readonly Matrix[]): readonly Matrix[] {
  if (!constraints) return given;
  const { nodes, joints, driven } = constraints;
  const matrices = [...given];
  const jointAt = new Map(joints.map(({ node }, joint) => [node, joint]));
  const turned = new Map<number, Trs>();
  const worldOf = (node: number): Matrix => {
    if (node < 0) return IDENTITY;
    const joint = jointAt.get(node);
    return joint === undefined
      ? multiply(worldOf(nodes[node].parent), compose(turned.get(node) ?? nodes[node]))
      : multiply(matrices[joint], joints[joint].bind);
  };
  const localOf = (node: number): Trs =>
    asTransformOf(nodes[node], multiply(invert(worldOf(nodes[node].parent)), worldOf(node)));
  const posed: PosedNodes = { worldOf, rotationOf: (node) => localOf(node).rotation };
  for (const { node, carried } of driven) {
    const local = localOf(node);
    const rotation = constrainedRotation(nodes, node, posed);
    if (degreesOf(multiplyRotations(rotation, conjugate(local.rotation))) < 1e-3) continue;
    const change = multiply(worldOf(nodes[node].parent), compose({ ...local, rotation }), invert(worldOf(node)));
    turned.set(node, { ...local, rotation });
    for (const joint of carried) matrices[joint] = multiply(change, matrices[joint]);
  }
  return matrices;
}
