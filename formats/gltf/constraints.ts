// VRMC_node_constraint, which any glTF file may use.
import type { GLTF } from '@gltf-transform/core';
import { clamp } from '../../core/numbers.ts';
import { dot, scale, XYZ } from '../../core/vector.ts';
import type { NodeConstraint } from '../../rig/constraints.ts';
import type { GltfEditor } from './editor.ts';

const EXTENSION = 'VRMC_node_constraint';
const KINDS = ['roll', 'aim', 'rotation'] as const;

interface StoredConstraint {
  source?: unknown;
  weight?: unknown;
  rollAxis?: unknown;
  aimAxis?: unknown;
}

/**
 * The constraint of a node, as a field to spread into it. One that no player could run counts as none.
 * @example const node = { name, parent, ...transform, ...readConstraint(json, index) };
 */
export function readConstraint({ nodes = [] }: GLTF.IGLTF, node: number): { constraint?: NodeConstraint } {
  const { constraint } = (nodes[node].extensions?.[EXTENSION] ?? {}) as {
    constraint?: Partial<Record<string, StoredConstraint>>;
  };
  const kind = KINDS.find((each) => constraint?.[each]);
  if (!kind) return {};
  const { source, weight = 1, rollAxis, aimAxis } = constraint?.[kind] ?? {};
  if (typeof source !== 'number' || !nodes[source] || source === node || typeof weight !== 'number') return {};
  const common = { source, weight: clamp(weight, 0, 1) };
  if (kind === 'rotation') return { constraint: { kind, ...common } };
  const [, sign, letter] = /^(Positive|Negative)?([XYZ])$/.exec(String(kind === 'roll' ? rollAxis : aimAxis)) ?? [];
  if (!letter) return {};
  const axis = XYZ['XYZ'.indexOf(letter)];
  return { constraint: { kind, ...common, axis: sign === 'Negative' ? scale(axis, -1) : axis } };
}

function stored(constraint: NodeConstraint): StoredConstraint {
  const { source, weight } = constraint;
  if (constraint.kind === 'rotation') return { source, weight };
  const along = XYZ.map((axis) => dot(axis, constraint.axis));
  const index = along.map(Math.abs).indexOf(Math.max(...along.map(Math.abs)));
  return constraint.kind === 'roll'
    ? { source, rollAxis: 'XYZ'[index], weight }
    : { source, aimAxis: `${along[index] < 0 ? 'Negative' : 'Positive'}${'XYZ'[index]}`, weight };
}

/**
 * Makes the file's constraints those of the nodes. One that is unchanged is kept as it is stored.
 * @example writeConstraints(editor, character.nodes);
 */
export function writeConstraints(
  editor: GltfEditor,
  nodes: readonly { readonly name: string; readonly constraint?: NodeConstraint | undefined }[],
): void {
  const { json } = editor;
  const textOf = (constraint: NodeConstraint | undefined): string =>
    JSON.stringify(constraint ? [constraint.kind, stored(constraint)] : []);
  nodes.forEach(({ constraint }, node) => {
    const definition = json.nodes?.[node];
    if (!definition || textOf(constraint) === textOf(readConstraint(json, node).constraint)) return;
    const { [EXTENSION]: _old, ...others } = definition.extensions ?? {};
    if (constraint) {
      others[EXTENSION] = { specVersion: '1.0', constraint: { [constraint.kind]: stored(constraint) } };
      editor.useExtension(EXTENSION, false);
    }
    definition.extensions = Object.keys(others).length > 0 ? others : undefined;
  });
}
