// Writes the skins of a new file.
import { indicesWhere } from '../../core/numbers.ts';
import { IDENTITY, invert, multiply } from '../../core/transform.ts';
import { type Character, lineage, type Mesh } from '../../rig/character.ts';
import { fitForFile, Influences, type Weights } from '../../rig/weights.ts';
import { entries, type FbxBuilder, labelOf } from './builder.ts';
import type { EngineSpace } from './engine-space.ts';
import { clusterRecords, skinRecords } from './skin-records.ts';
import type { ControlPoints } from './write-mesh.ts';

/**
 * By joint, the weight of each control point that it holds.
 * @example const columns = columnsOf(mesh, findControlPoints(mesh));
 */
export function columnsOf({ weights }: Mesh, { vertexOf }: ControlPoints): Map<number, Map<number, number>> {
  const columns = new Map<number, Map<number, number>>();
  const row = new Influences();
  for (const [point, vertex] of weights ? vertexOf.entries() : []) {
    fitForFile(row.clear().addVertex(weights as Weights, vertex), Infinity);
    for (let i = 0; i < row.count; i++)
      columns.set(row.joints[i], (columns.get(row.joints[i]) ?? new Map()).set(point, row.values[i]));
  }
  return columns;
}

/** A skinned mesh, the ID of its geometry in the file, and its weights by joint. */
export interface SkinnedGeometry {
  readonly mesh: Mesh;
  readonly geometry: bigint;
  readonly columns: Map<number, Map<number, number>>;
}

/**
 * Adds a skin to each geometry. A joint that holds no skin gets an empty cluster in the first mesh of its skeleton, which
 * keeps its bind pose.
 * @example addSkins(file, character, [{ mesh, geometry, columns }], models, space);
 */
export function addSkins(
  file: FbxBuilder,
  character: Character,
  skinned: readonly SkinnedGeometry[],
  models: ReadonlyMap<number, bigint>,
  space: EngineSpace,
): void {
  const { nodes, joints, droppedJoints = [], skinning } = character;
  const parents = joints.map(({ parent }) => parent);
  const roots = joints.map((_, joint) => lineage(parents, joint).at(-1) as number);
  const listed = new Set(skinned.flatMap(({ columns }) => [...columns.keys()]));
  for (const { mesh, geometry, columns } of skinned) {
    const own = new Set([...columns.keys()].map((joint) => roots[joint]));
    const isSpare = (joint: number): boolean =>
      own.has(roots[joint]) && !listed.has(joint) && !joints[joint].placeholder && !droppedJoints.includes(joint);
    const skin = file.connect(
      file.add('Deformer', labelOf(mesh.name, 'Deformer'), 'Skin', skinRecords(skinning)),
      geometry,
    );
    for (const joint of indicesWhere(joints.length, (each) => own.size === 0 || columns.has(each) || isSpare(each))) {
      const { name, node } = joints[joint];
      const bind = space.bindOf(node);
      const records = clusterRecords(
        columns.get(joint) ?? new Map(),
        multiply(invert(bind), space.bindOf(mesh.node)),
        bind,
      );
      // Blender takes the node above a skeleton for its armature, and needs to be told where that stood.
      const armature = nodes[joints[roots[joint]].node].parent;
      const TransformAssociateModel = Float64Array.from(models.has(armature) ? space.bindOf(armature) : IDENTITY);
      records.push(...entries({ TransformAssociateModel }));
      file.connect(
        models.get(node) as bigint,
        file.connect(file.add('Deformer', labelOf(name, 'SubDeformer'), 'Cluster', records), skin),
      );
      listed.add(joint);
    }
  }
}
