// Puts a character's weights into the clusters of the file that it came from. Every other record is copied as it is.

import { invert, multiply } from '../../core/transform.ts';
import type { Character, Mesh } from '../../rig/character.ts';
import { fitForFile, Influences, sameEntries, type Weights } from '../../rig/weights.ts';
import { sameData, successorsOf } from '../changes.ts';
import type { OnNote } from '../notes.ts';
import { fieldOf, packBinary } from './binary.ts';
import type { FbxObject } from './objects.ts';
import type { FbxOrigin, FbxSource } from './read.ts';
import { skinOf } from './read-skin.ts';
import { childOf, type FbxRecord, numbersIn, textAt } from './record.ts';
import { requireFbxSource } from './require-writable.ts';
import { worldMatrixOf } from './transforms.ts';

function record(name: string, values: Parameters<typeof fieldOf>[0][], children: FbxRecord[] = []): FbxRecord {
  return { name, fields: values.map(fieldOf), children };
}

class FbxPatch {
  /** New records for old ones, or nothing for those that go. */
  private readonly replaced: Map<FbxRecord, FbxRecord | undefined> = new Map();
  private readonly added: FbxRecord[] = [];
  private readonly connections: FbxRecord[] = [];
  private readonly ids: Set<string>;
  private lastId: bigint = 1_000_000n;

  constructor(
    private readonly source: FbxSource,
    private readonly character: Character,
  ) {
    this.ids = new Set(source.objects.all.map(({ id }) => id));
  }

  private addDeformer(label: string, subkind: string, parent: bigint, children: FbxRecord[]): bigint {
    do this.lastId++;
    while (this.ids.has(String(this.lastId)));
    this.added.push(record('Deformer', [this.lastId, label, subkind], children));
    this.connections.push(record('C', ['OO', this.lastId, parent]));
    return this.lastId;
  }

  /** By joint, the weight of each control point. A point that is as it was read keeps its stored values. */
  private columns(
    { mesh, pointOf }: FbxOrigin,
    weights: Weights,
    clusterOf: ReadonlyMap<number, FbxObject>,
  ): Map<number, number>[] {
    const stored = new Map(
      [...clusterOf].map(([joint, { record: cluster }]) => {
        const values = numbersIn(cluster, 'Weights');
        return [joint, new Map(Array.from(numbersIn(cluster, 'Indexes'), (point, i) => [point, values[i]]))];
      }),
    );
    const columns = this.character.joints.map(() => new Map<number, number>());
    const row = new Influences();
    for (const [point, vertex] of [...new Map(pointOf.map((own, copy) => [own, copy]))].sort(([a], [b]) => a - b)) {
      const untouched = mesh.weights !== undefined && sameEntries(mesh.weights, weights, vertex);
      row.clear().addVertex(weights, vertex);
      if (!untouched) fitForFile(row, Infinity);
      for (let i = 0; i < row.count; i++)
        columns[row.joints[i]].set(
          point,
          (untouched ? stored.get(row.joints[i])?.get(point) : undefined) ?? row.values[i],
        );
    }
    return columns;
  }

  setWeights(origin: FbxOrigin, weights: Weights | undefined): void {
    const {
      source: { objects, models },
      character: { joints, droppedJoints },
    } = this;
    const { skin, clusters } = skinOf(objects, origin.geometry);
    const clusterOf = new Map(
      clusters.map(({ cluster, bone }) => [joints.findIndex(({ node }) => models[node] === bone), cluster]),
    );
    for (const { cluster } of clusters) this.replaced.set(cluster.record, undefined);
    if (!weights) {
      if (skin) this.replaced.set(skin.record, undefined);
      return;
    }
    const skinId = skin
      ? BigInt(skin.id)
      : this.addDeformer('\0\x01Deformer', 'Skin', BigInt(origin.geometry.id), [record('Version', [101])]);
    this.columns(origin, weights, clusterOf).forEach((column, joint) => {
      const arrays =
        column.size === 0
          ? []
          : [
              record('Indexes', [Int32Array.from(column.keys())]),
              record('Weights', [Float64Array.from(column.values())]),
            ];
      const { name, bind, node } = joints[joint];
      const old = clusterOf.get(joint)?.record;
      if (old && !droppedJoints?.includes(joint)) {
        const kept = old.children.filter((child) => child.name !== 'Indexes' && child.name !== 'Weights');
        this.replaced.set(old, {
          ...old,
          children: kept.toSpliced(
            Math.max(
              0,
              kept.findIndex((child) => child.name === 'Transform'),
            ),
            0,
            ...arrays,
          ),
        });
      } else if (column.size > 0) {
        const matrices = {
          Transform: multiply(invert(bind), origin.placement),
          TransformLink: multiply(invert(worldMatrixOf(objects)), bind),
        };
        const children = [
          record('Version', [100]),
          record('UserData', ['', '']),
          ...arrays,
          ...Object.entries(matrices).map(([label, matrix]) => record(label, [Float64Array.from(matrix)])),
        ];
        const id = this.addDeformer(`${name}\0\x01SubDeformer`, 'Cluster', skinId, children);
        this.connections.push(record('C', ['OO', BigInt(models[node].id), id]));
      }
    });
  }

  private recount(definitions: FbxRecord, change: number): FbxRecord {
    const counted = (parent: FbxRecord): FbxRecord => ({
      ...parent,
      children: parent.children.map((child) =>
        child.name === 'Count' ? record('Count', [Number(textAt(child)) + change]) : child,
      ),
    });
    const listed = definitions.children.some((type) => textAt(type) === 'Deformer')
      ? []
      : [record('ObjectType', ['Deformer'], [record('Count', [0])])];
    return counted({
      ...definitions,
      children: [...definitions.children, ...listed].map((type) =>
        textAt(type) === 'Deformer' ? counted(type) : type,
      ),
    });
  }

  pack(): Uint8Array {
    const { file } = this.source.objects;
    const gone = new Set([...this.replaced].filter(([, now]) => !now).map(([old]) => textAt(old)));
    const children = file.root.children.map((section): FbxRecord => {
      if (section === childOf(file.root, 'Objects'))
        return {
          ...section,
          children: [
            ...section.children.flatMap((old) => (this.replaced.has(old) ? (this.replaced.get(old) ?? []) : old)),
            ...this.added,
          ],
        };
      if (section.name === 'Connections')
        return {
          ...section,
          children: [
            ...section.children.filter((link) => !gone.has(textAt(link, 1)) && !gone.has(textAt(link, 2))),
            ...this.connections,
          ],
        };
      return section.name === 'Definitions' && this.added.length !== gone.size
        ? this.recount(section, this.added.length - gone.size)
        : section;
    });
    return packBinary({ ...file, root: { ...file.root, children } });
  }
}

/**
 * The binary FBX file that a character came from, with its skin weights. Any other edit is refused.
 * @example const bytes = writeFbx(await bind(character, { overwrite: true }));
 */
export function writeFbx(character: Character, onNote?: OnNote): Uint8Array {
  const source = requireFbxSource(character);
  const patch = new FbxPatch(source, character);
  const meshes = successorsOf(source.original.meshes, character.meshes) as Mesh[];
  source.origins.forEach((origin, index) => {
    const { name, weights, parentJoint } = meshes[index];
    // Models that instance one geometry have one skin between them.
    const first = source.origins.findIndex(({ geometry }) => geometry === origin.geometry);
    const edited = weights !== origin.mesh.weights;
    if (first === index && (edited || character.droppedJoints?.length)) patch.setWeights(origin, weights);
    if (first !== index && !sameData(weights, meshes[first].weights))
      onNote?.(
        `The mesh "${name}" is an instance of "${meshes[first].name}" and gets its weights. A .glb keeps them apart.`,
      );
    if (!weights && parentJoint === undefined && origin.mesh.parentJoint !== undefined)
      onNote?.(`The mesh "${name}" stays under its joint, because the hierarchy of an FBX file is not changed.`);
  });
  if (character.skinning === 'dual-quaternion')
    onNote?.(
      'The FBX file does not record that the weights are for dual-quaternion skinning. Choose it in the engine.',
    );
  return patch.pack();
}
