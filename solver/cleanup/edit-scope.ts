// What every operation on existing weights shares: its scope, its locks, and how its result goes back into the meshes.

import type { Analysis } from '../../anatomy/analysis.ts';
import { verticesOfMesh, verticesOfPart } from '../../anatomy/parts.ts';
import { boneNamed } from '../../anatomy/rig.ts';
import type { RigOptions } from '../../anatomy/skeleton/analyse.ts';
import { inputError } from '../../core/errors.ts';
import { type Given, type OptionSpecs, parseOption, parseOptions } from '../../core/options.ts';
import { distance, pointAt } from '../../core/vector.ts';
import type { Character, Mesh } from '../../rig/character.ts';
import { sumErrorAt } from '../../rig/weight-faults.ts';
import {
  buildWeights,
  Influences,
  influenceCount,
  MAX_INFLUENCES,
  maxInfluenceCount,
  type Weights,
  WeightsBuilder,
  weightDistance,
} from '../../rig/weights.ts';
import { restoreBones } from '../shared/smoothing.ts';

/** The options that restrict an edit to some meshes, bones or a region, and that lock bones. */
export const SCOPE_OPTIONS = {
  mesh: { about: 'only these meshes, materials or shells', kind: 'names' },
  bones: { about: 'only these bones, and the vertices that they hold', kind: 'names' },
  region: { about: 'only within the sphere X,Y,Z,RADIUS (metres, bind pose), or this shell', kind: 'name' },
  lock: { about: 'bones whose weights stay as they are', kind: 'names' },
} as const satisfies OptionSpecs;

/** For operations that can add influences but are not meant to limit them. */
export const INFLUENCE_CAP = {
  maxInfluences: {
    about: 'influences per vertex; by default 4, or as many as the character has',
    ...MAX_INFLUENCES,
    initial: undefined,
  },
} as const satisfies OptionSpecs;

/** The options that every weight operation takes. */
export interface ScopeOptions extends Given<typeof SCOPE_OPTIONS>, Pick<RigOptions, 'roles'> {
  readonly maxInfluences?: number | undefined;
}

/** How an operation's result is constrained before it is stored. */
export interface EditRules {
  /** With `bones`, keep the proportions of all other bones. Otherwise `bones` only selects vertices. */
  readonly byBone?: boolean;
  readonly limit?: number;
  /** Do not normalise. */
  readonly leaveSum?: boolean;
  /** Meshes with no skin get one. */
  readonly binds?: boolean;
  /** Bones that the operation itself leaves alone. */
  readonly spared?: (joint: number) => boolean;
}

/**
 * Changes `row`, the valid influences of one vertex. `vertex` is its welded index, and `copy` its index in its mesh.
 */
export type Edit = (row: Influences, vertex: number, mesh: number, copy: number) => unknown;

/** Weights that differ by less are the same in single precision. */
const ROUNDING = 2e-7;

function isSameRow(row: Influences, before: Influences): boolean {
  const isKept = (joint: number, i: number): boolean =>
    before.get(joint) > 0 && Math.abs(row.values[i] - before.get(joint)) < ROUNDING;
  return row.count === before.count && row.joints.every((joint, i) => i >= row.count || isKept(joint, i));
}

/**
 * The vertices and bones that an operation may change. It applies locks and the influence limit to each edit.
 * @example const edited = new EditScope(analysis, { lock: ['Head'] }).edit((row) => row.limit(2));
 */
export class EditScope {
  /** Flags by welded vertex, and by bone. */
  readonly inScope: Uint8Array;
  readonly chosen: readonly boolean[] | undefined;
  readonly locked: readonly boolean[];
  #limit: number | undefined;
  private readonly meshInScope: readonly boolean[];

  constructor(
    readonly analysis: Analysis,
    readonly options: ScopeOptions,
  ) {
    const { mesh: parts, bones, region, lock } = parseOptions(SCOPE_OPTIONS, options);
    const { joints, meshes } = analysis.character;
    const flags = (names: readonly string[]): boolean[] => {
      const indices = names.map((name) => boneNamed(joints, name));
      return joints.map((_, index) => indices.includes(index));
    };
    if (parts?.length === 0 || bones?.length === 0)
      throw inputError(
        'invalid-option',
        'The list of meshes or bones is empty. Name at least one, or leave the option out.',
      );

    this.chosen = bones && flags(bones);
    this.locked = flags(lock ?? []);

    this.inScope = parts ? this.flagParts(parts) : new Uint8Array(this.analysis.surface.vertexCount).fill(1);
    const wholeMeshes = parts?.every((part) => meshes.some(({ name }) => name === part));
    const inRegion = region === undefined ? undefined : this.flagRegion(region);
    if (inRegion) this.inScope = this.inScope.map((flag, v) => flag & inRegion[v]);
    if (!this.inScope.includes(1))
      throw inputError('invalid-option', 'No vertex lies in that scope. Check the mesh and the region.');
    this.meshInScope = meshes.map(
      ({ name }, index) =>
        (!wholeMeshes || parts?.includes(name) === true) &&
        verticesOfMesh(this.analysis.surface, index).some((v) => this.inScope[v]),
    );
  }

  /** The most influences that an edit may leave on a vertex. It is validated only by an operation that reads it. */
  get limit(): number {
    this.#limit ??=
      parseOption(
        'maxInfluences',
        { about: 'influences per vertex', min: 1, max: 32, whole: true },
        this.options.maxInfluences,
      ) ??
      Math.max(4, ...this.analysis.character.meshes.map(({ weights }) => (weights ? maxInfluenceCount(weights) : 0)));
    return this.#limit;
  }

  private flagParts(names: readonly string[]): Uint8Array {
    const flags = new Uint8Array(this.analysis.surface.vertexCount);
    for (const name of names)
      for (const v of verticesOfPart(this.analysis.character, this.analysis.surface, name)) flags[v] = 1;
    return flags;
  }

  private flagRegion(region: string): Uint8Array {
    if (!/^(sphere:)?[-+\d.,e ]+$/.test(region)) return this.flagParts([region]);
    const sphere = region.replace('sphere:', '').split(',').map(Number);
    if (sphere.length !== 4 || !sphere.every(Number.isFinite) || sphere[3] <= 0)
      throw inputError('invalid-option', `A sphere is written X,Y,Z,RADIUS with a radius above zero, not "${region}".`);
    return new Uint8Array(this.analysis.surface.vertexCount).map((_, v) =>
      Number(distance(pointAt(this.analysis.surface.positions, v), pointAt(sphere, 0)) <= sphere[3]),
    );
  }

  /** The meshes in scope that have weights. */
  get skinnedMeshes(): number[] {
    const found = [...this.analysis.character.meshes.keys()].filter(
      (index) => this.meshInScope[index] && this.analysis.character.meshes[index].weights,
    );
    if (found.length === 0)
      throw inputError('not-applicable', 'There are no weights to work on. Bind it first, with "skinproof bind".');
    return found;
  }

  /** Applies the locks, the choice of bones and the limit to an edited vertex. False means that the edit is dropped. */
  private constrain(
    row: Influences,
    before: Influences,
    { byBone, limit = this.limit, leaveSum, spared }: EditRules,
  ): boolean {
    const { chosen, locked } = this;
    const isChosen = (joint: number): boolean => chosen?.[joint] === true;
    if (row.dropZeros().count === 0 || (chosen && before.total(isChosen) + row.total(isChosen) === 0)) return false;
    if (!leaveSum) row.normalize();
    if (chosen && byBone && before.total((joint) => !chosen[joint]) > 0) {
      const wanted = new Influences();
      for (let i = 0; i < row.count; i++) if (chosen[row.joints[i]]) wanted.add(row.joints[i], row.values[i]);
      restoreBones(row.clear(), before, () => false);
      restoreBones(row, wanted, isChosen);
    }
    const isFixed = (joint: number): boolean => locked[joint] || spared?.(joint) === true;
    const fixedCount = before.joints.filter((joint, i) => i < before.count && isFixed(joint)).length;
    if (fixedCount === 0 && row.total(isFixed) === 0) {
      if (row.count > limit) row.limit(limit).normalize();
      return true;
    }
    restoreBones(
      row.map((value, joint) => (isFixed(joint) ? 0 : value)).limit(Math.max(1, limit - fixedCount)),
      before,
      isFixed,
    );
    return row.count > 0 && (row.count <= limit || row.count <= before.count);
  }

  /** Edits every copy of every vertex in scope. One that comes out as it went in keeps its stored values. */
  edit(change: Edit, rules: EditRules = {}): Character {
    const { inScope } = this;
    const { character, surface } = this.analysis;
    const [row, before] = [new Influences(), new Influences()];
    const editable = rules.binds
      ? [...character.meshes.keys()].filter((index) => this.meshInScope[index])
      : this.skinnedMeshes;
    const meshes = character.meshes.map((mesh, index): Mesh => {
      if (!editable.includes(index)) return mesh;
      const vertices = verticesOfMesh(surface, index);
      const old =
        mesh.weights ??
        buildWeights(vertices.length, (empty) => mesh.parentJoint !== undefined && empty.add(mesh.parentJoint, 1));
      const builder = new WeightsBuilder(vertices.length);
      // Even with the same values, new weights are stored without the faults of the old.
      let changed = old.storageFaults !== undefined;
      vertices.forEach((vertex, copy) => {
        before.clear().addVertex(old, copy);
        if (inScope[vertex]) change(row.clear().addVertex(old, copy), vertex, index, copy);
        const wasSound = (): boolean =>
          before.count === influenceCount(old, copy) && (rules.leaveSum || sumErrorAt(old, copy) === 0);
        if (!inScope[vertex] || !this.constrain(row, before, rules) || (isSameRow(row, before) && wasSound())) {
          builder.copy(old, copy);
          return;
        }
        changed = true;
        builder.push(row);
      });
      if (!changed) return mesh;
      const weights = builder.finish();
      if (!mesh.weights && vertices.some((_, copy) => influenceCount(weights, copy) === 0))
        throw inputError(
          'not-applicable',
          `Only part of "${mesh.name}" would get weights. Bind it first, or take the whole mesh.`,
        );
      return { ...mesh, weights, parentJoint: undefined };
    });
    return { ...character, meshes, notes: [] };
  }

  /** Replaces the weights in scope with the given welded weights. */
  adopt(weights: Weights, rules: EditRules = {}): Character {
    return this.edit((row, vertex) => row.clear().addVertex(weights, vertex), rules);
  }
}

/**
 * What an operation did to one mesh. `largest` is the greatest fraction of a vertex's weight that moved, from 0 to 1.
 */
export interface MeshChange {
  readonly mesh: string;
  readonly vertices: number;
  readonly changed: number;
  readonly largest: number;
}

/**
 * Compares the weights of two versions of a character, mesh by mesh.
 * @example const changes = listChanges(character, edited);
 */
export function listChanges(before: Character, after: Character): MeshChange[] {
  return after.meshes.flatMap(({ name, weights }, index): MeshChange[] => {
    const old = before.meshes[index].weights;
    if (!weights || weights === old) return [];
    let [changed, largest] = [0, 0];
    for (let v = 0; v + 1 < weights.offsets.length; v++) {
      const moved =
        old && before.joints === after.joints && v + 1 < old.offsets.length
          ? weightDistance(old, v, weights, v) / (influenceCount(old, v) > 0 ? 2 : 1)
          : 1;
      if (moved > 0 || !old || influenceCount(old, v) !== influenceCount(weights, v)) changed++;
      largest = Math.max(largest, moved);
    }
    return [{ mesh: name, vertices: weights.offsets.length - 1, changed, largest }];
  });
}
