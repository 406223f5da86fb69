// What a fault is made from: a character's authored weights and the roles of its bones.

import type { Analysis } from '../../anatomy/analysis.ts';
import { mirrorPlane } from '../../anatomy/mirror-map.ts';
import type { Role, Side } from '../../anatomy/names.ts';
import type { Bone, Rig } from '../../anatomy/rig.ts';
import { deformingBones, deformingParent } from '../../anatomy/rig.ts';
import { reflect } from '../../anatomy/skeleton/symmetry.ts';
import { indicesWhere } from '../../core/numbers.ts';
import type { Vec3 } from '../../core/vector.ts';
import { pointAt } from '../../core/vector.ts';
import { nearestCorner } from '../../geometry/bvh.ts';
import { shortestPaths } from '../../geometry/shortest-paths.ts';
import type { Character, Mesh } from '../../rig/character.ts';
import type { Influences } from '../../rig/weights.ts';
import { dominantJoint, mapWeights } from '../../rig/weights.ts';

/** Changes the weights of one welded vertex. `isFirstCopy` tells the copies along a seam apart. */
export type WeightEdit = (row: Influences, vertex: number, isFirstCopy: boolean) => unknown;

/** A fault before it is applied, with the bones that a rigger would name for it. */
export type Fault = { readonly bones: readonly number[] } & (
  | { readonly edit: WeightEdit }
  | { readonly character: Character }
);

/** A character into which one fault is seeded, on one side or on both. */
export class Site {
  readonly rig: Rig;
  private readonly side: Side;

  constructor(
    readonly analysis: Analysis,
    readonly bothSides: boolean,
    readonly random: () => number,
  ) {
    this.rig = analysis.rig;
    this.side = random() < 0.5 ? 'left' : 'right';
  }

  pick<Item>(items: readonly Item[]): Item | undefined {
    return items[Math.floor(this.random() * items.length)];
  }

  between(low: number, high: number): number {
    return low + (high - low) * this.random();
  }

  point(vertex: number): Vec3 {
    return pointAt(this.analysis.surface.positions, vertex);
  }

  /** The limb bone with the most authored weight on a vertex. */
  dominant(vertex: number): Bone {
    return this.rig.bones[this.rig.bones[Math.max(0, dominantJoint(this.analysis.weights, vertex))].main];
  }

  vertices(test: (vertex: number) => unknown): number[] {
    return indicesWhere(this.analysis.surface.vertexCount, (v) => this.analysis.judged[v] && test(v));
  }

  /** The first bone of each chain of a role, on the chosen sides. */
  bonesOf(...roles: Role[]): Bone[] {
    const { bones } = this.rig;
    return deformingBones(this.rig).filter(
      ({ index, role, side, parent }) =>
        roles.includes(role) &&
        bones[parent]?.role !== role &&
        deformingParent(this.rig, index) >= 0 &&
        (this.bothSides || !side || side === this.side),
    );
  }

  /** The limb bone that carries a bone. */
  parentOf({ index }: Bone): Bone {
    return this.rig.bones[this.rig.bones[deformingParent(this.rig, index)].main];
  }

  /** The vertices round a random one of `starts`, nearest first, that cover a fraction of the surface. */
  patch(starts: readonly number[], fraction: number, covers: (vertex: number) => unknown = () => true): number[] {
    const { analysis } = this;
    const { surface } = analysis;
    const roomy = starts.filter((v) => surface.shells[surface.shellOf[v]].area >= 0.001 * analysis.area);
    let left = this.random() * analysis.areaFraction(roomy);
    const start = roomy.find((v) => {
      left -= analysis.areaFraction([v]);
      return left <= 0;
    });
    return start === undefined ? [] : this.grow(start, fraction, covers);
  }

  /** The patch of the same size on the other side, or none if only one side is seeded. */
  opposite(patch: readonly number[], covers: (vertex: number) => unknown = () => true): number[] {
    const { surface } = this.analysis;
    const hit =
      this.bothSides && patch.length > 0
        ? surface.bvh.nearest(reflect(this.point(patch[0]), mirrorPlane(this.rig)))
        : undefined;
    return hit ? this.grow(nearestCorner(surface.triangles, hit), this.analysis.areaFraction(patch), covers) : [];
  }

  private grow(start: number, fraction: number, covers: (vertex: number) => unknown): number[] {
    const { surface } = this.analysis;
    let covered = 0;
    return shortestPaths(surface.positions, surface.topology, [start], { limit: 0.3 * surface.size }).reached.filter(
      (v) => {
        if (covered >= fraction || !covers(v)) return false;
        covered += this.analysis.areaFraction([v]);
        return true;
      },
    );
  }
}

/** Hands each joint's weight to the joint that `heirOf` names. */
export function remap(row: Influences, heirOf: (joint: number) => number): Influences {
  const entries = row.joints.slice(0, row.count).map((joint, i) => [heirOf(joint), row.values[i]]);
  row.clear();
  for (const [joint, value] of entries) row.add(joint, value);
  return row;
}

/** Paints a bone over a vertex, as a brush of that strength does. */
export function paintOver(row: Influences, bone: number, strength: number): Influences {
  return row
    .normalize(1 - strength)
    .add(bone, strength)
    .map((value) => value)
    .limit(4)
    .normalize();
}

/** The character with an edit on every copy of every vertex. */
export function applyEdit({ character, surface }: Analysis, edit: WeightEdit): Character {
  const meshes = character.meshes.map((mesh, index): Mesh => {
    const start = surface.meshStart[index];
    const weights =
      mesh.weights &&
      mapWeights(mesh.weights, (row, v) =>
        edit(row, surface.weldedOf[start + v], surface.firstCopy[surface.weldedOf[start + v]] === start + v),
      );
    return { ...mesh, weights };
  });
  return { ...character, meshes };
}
