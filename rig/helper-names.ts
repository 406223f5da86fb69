// A helper joint's name says what drives it, so that it still works from a format that has no constraints, such as FBX.

import { groupBy } from '../core/numbers.ts';
import type { SceneNode } from './character.ts';
import type { NodeConstraint } from './constraints.ts';

const MARK = /helper_(bend|twist)(\d\d)_/;

/**
 * The name of the helper that takes a percentage of a joint's bend or twist. A namespace stays in front.
 * @example helperName('mixamorig:LeftArm', 'bend', 50); // 'mixamorig:helper_bend50_LeftArm'
 */
export function helperName(source: string, motion: 'bend' | 'twist', percentage: number): string {
  return source.replace(/^(.*[:|])?/, (namespace) => `${namespace}helper_${motion}${percentage}_`);
}

/**
 * Whether a name is one that `helperName` gives.
 * @example isHelperName('helper_twist33_hand.L'); // true
 */
export function isHelperName(name: string): boolean {
  return MARK.test(name);
}

/**
 * The constraint of a helper that takes a percentage of the bend or twist of the node `source`. A twist helper has its Y
 * axis along the limb.
 * @example helperConstraint(forearm.node, 'bend', 50); // { kind: 'rotation', source: forearm.node, weight: 0.5 }
 */
export function helperConstraint(source: number, motion: string, percentage: number): NodeConstraint {
  const weight = percentage / 100;
  return motion === 'bend' ? { kind: 'rotation', source, weight } : { kind: 'roll', source, weight, axis: [0, 1, 0] };
}

/**
 * Gives back their constraints to the helpers that have lost them. Without any, it returns the list itself.
 * @example const nodes = withHelperConstraints(nodesOfFbx);
 */
export function withHelperConstraints(nodes: readonly SceneNode[]): readonly SceneNode[] {
  if (!nodes.some(({ name, constraint }) => !constraint && isHelperName(name))) return nodes;
  const named = groupBy(nodes.keys(), (node) => nodes[node].name);
  return nodes.map((node) => {
    const [mark, motion, percentage] = MARK.exec(node.name) ?? [];
    const namesakes = (mark && !node.constraint && named.get(node.name.replace(mark, ''))) || [];
    const source = namesakes.find((each) => nodes[each].parent === node.parent) ?? namesakes[0];
    return source === undefined ? node : { ...node, constraint: helperConstraint(source, motion, Number(percentage)) };
  });
}
