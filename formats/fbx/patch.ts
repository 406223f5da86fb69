// Puts a character's weights into the clusters of the file that it came from. Every other record is copied as it is.

import { groupBy } from '../../core/numbers.ts';
import { invert, multiply } from '../../core/transform.ts';
import type { Character, Mesh } from '../../rig/character.ts';
import { fitForFile, Influences, sameEntries, type Weights } from '../../rig/weights.ts';
import { successorsOf } from '../changes.ts';
import { labelOf, record } from './builder.ts';
import type { FbxObject } from './objects.ts';
import { fieldOf, packBinary } from './pack.ts';
import type { FbxOrigin, FbxSource } from './read.ts';
import { type FbxSkin, skinOf } from './read-skin.ts';
import { type FbxRecord, numbersIn, textAt, withChildren } from './record.ts';
import { type Column, clusterRecords, skinningType, skinRecords, weightRecords } from './skin-records.ts';
import { worldMatrixOf } from './transforms.ts';

const NO_SKIN: FbxSkin = { skin: undefined, clusters: [] };

function withColumn(cluster: FbxRecord, column: Column): FbxRecord {
  const kept = cluster.children.filter(({ name }) => name !== 'Indexes' && name !== 'Weights');
  const at = kept.findIndex(({ name }) => name === 'Transform');
  return withChildren(cluster, kept.toSpliced(Math.max(0, at), 0, ...weightRecords(column)));
}

class FbxPatch {
  /** By ID, new records for old ones, or nothing for those that go. */
  private readonly replaced: Map<string, FbxRecord | undefined> = new Map();
  private readonly added: FbxRecord[] = [];
  private readonly connections: FbxRecord[] = [];
  /** Connections that go, as the IDs of their child and parent. */
  private readonly cut: Set<string> = new Set();
  private readonly ids: Set<string>;
  private lastId: bigint = 1_000_000n;

  constructor(
    private readonly source: FbxSource,
    private readonly character: Character,
  ) {
    this.ids = new Set(source.objects.all.map(({ id }) => id));
  }

  /** Adds an object under a new ID, in place of its first field. */
  private add(object: FbxRecord, parent: bigint): bigint {
    do this.lastId++;
    while (this.ids.has(String(this.lastId)));
    this.added.push({ ...withChildren(object, object.children), fields: object.fields.with(0, fieldOf(this.lastId)) });
    this.connections.push(record('C', ['OO', this.lastId, parent]));
    return this.lastId;
  }

  /** By joint, the weight of each control point. A point that is as it was read keeps its stored values. */
  private columns({ mesh, pointOf }: FbxOrigin, weights: Weights, clusterOf: ReadonlyMap<number, FbxObject>): Column[] {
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

  /** Gives a model its own copy of a geometry that it shares, with the same blend shapes and no skin. */
  private copyGeometry({ geometry, mesh }: FbxOrigin): bigint {
    const { objects, models } = this.source;
    this.cut.add(`${geometry.id} ${models[mesh.node].id}`);
    const id = this.add(geometry.record, BigInt(models[mesh.node].id));
    for (const deformer of objects.childrenOf(geometry, 'Deformer').filter(({ subkind }) => subkind !== 'Skin'))
      this.connections.push(record('C', ['OO', BigInt(deformer.id), id]));
    return id;
  }

  /** A skin belongs to a geometry, so a model that `shares` its geometry with another first gets its own. */
  setWeights(origin: FbxOrigin, weights: Weights | undefined, shares: boolean): void {
    const { objects, models, original } = this.source;
    const { joints, droppedJoints, skinning } = this.character;
    const geometry = shares ? this.copyGeometry(origin) : BigInt(origin.geometry.id);
    const { skin, clusters } = shares ? NO_SKIN : skinOf(objects, origin.geometry);
    const clusterOf = new Map(
      clusters.map(({ cluster, bone }) => [joints.findIndex(({ node }) => models[node] === bone), cluster]),
    );
    for (const { cluster } of clusters) this.replaced.set(cluster.id, undefined);
    if (skin && !weights) this.replaced.set(skin.id, undefined);
    if (!weights) return;
    if (skin && (skinning ?? 'linear') !== (original.skinning ?? 'linear')) {
      const kept = skin.record.children.filter(
        ({ name }) => !['SkinningType', 'Indexes', 'BlendWeights'].includes(name),
      );
      this.replaced.set(skin.id, withChildren(skin.record, [...kept, skinningType(skinning)]));
    }
    const skinId = skin
      ? BigInt(skin.id)
      : this.add(record('Deformer', [0n, labelOf('', 'Deformer'), 'Skin'], skinRecords(skinning)), geometry);
    this.columns(origin, weights, clusterOf).forEach((column, joint) => {
      const { name, bind, node } = joints[joint];
      const old = clusterOf.get(joint);
      if (old && !droppedJoints?.includes(joint)) this.replaced.set(old.id, withColumn(old.record, column));
      else if (column.size > 0) {
        const children = clusterRecords(
          column,
          multiply(invert(bind), origin.placement),
          multiply(invert(worldMatrixOf(objects)), bind),
        );
        const id = this.add(record('Deformer', [0n, labelOf(name, 'SubDeformer'), 'Cluster'], children), skinId);
        this.connections.push(record('C', ['OO', BigInt(models[node].id), id]));
      }
    });
  }

  private recount(definitions: FbxRecord, kind: string, change: number): FbxRecord {
    if (change === 0) return definitions;
    const recounted = (child: FbxRecord): FbxRecord =>
      child.name === 'Count' ? record('Count', [Number(textAt(child)) + change]) : child;
    const types = definitions.children;
    const listed = types.some((type) => textAt(type) === kind)
      ? []
      : [record('ObjectType', [kind], [record('Count', [0])])];
    return withChildren(
      definitions,
      [...types, ...listed].map((type) =>
        textAt(type) === kind ? withChildren(type, type.children.map(recounted)) : recounted(type),
      ),
    );
  }

  pack(): Uint8Array {
    const { file } = this.source.objects;
    const gone = new Set([...this.replaced].filter(([, now]) => !now).map(([id]) => id));
    const stays = (link: FbxRecord): boolean => {
      const ends = [textAt(link, 1), textAt(link, 2)];
      return !ends.some((id) => gone.has(id)) && !this.cut.has(ends.join(' '));
    };
    const copies = this.added.filter(({ name }) => name === 'Geometry').length;
    const children = file.root.children.map((section): FbxRecord => {
      if (section.name === 'Objects') {
        const kept = section.children.flatMap((old) =>
          gone.has(textAt(old)) ? [] : (this.replaced.get(textAt(old)) ?? old),
        );
        return withChildren(section, [...kept, ...this.added]);
      }
      if (section.name === 'Connections')
        return withChildren(section, [...section.children.filter(stays), ...this.connections]);
      if (section.name !== 'Definitions') return section;
      return this.recount(
        this.recount(section, 'Geometry', copies),
        'Deformer',
        this.added.length - copies - gone.size,
      );
    });
    return packBinary({ ...file, root: { ...file.root, children } });
  }
}

/**
 * The binary FBX file that a character came from, with its skin weights and its kind of skinning.
 * @example const bytes = patchFbx(rebound, rebound.source);
 */
export function patchFbx(character: Character, source: FbxSource): Uint8Array {
  const { original, origins, objects } = source;
  const patch = new FbxPatch(source, character);
  const meshes = successorsOf(original.meshes, character.meshes) as Mesh[];
  const changesAll =
    Boolean(character.droppedJoints?.length) || (character.skinning ?? 'linear') !== (original.skinning ?? 'linear');
  const isEdited = (index: number): boolean =>
    meshes[index].weights !== origins[index].mesh.weights || (changesAll && meshes[index].weights !== undefined);
  for (const [geometry, own] of groupBy(origins.keys(), (index) => origins[index].geometry)) {
    const edited = own.filter(isEdited);
    // The geometry stays with any model that is not edited, such as a hidden one, and else with the first.
    const keeper = edited.length < objects.parentsOf(geometry, 'Model').length ? undefined : edited[0];
    for (const index of edited) patch.setWeights(origins[index], meshes[index].weights, index !== keeper);
  }
  return patch.pack();
}
