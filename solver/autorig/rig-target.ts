import type { Analysis } from '../../anatomy/analysis.ts';
import type { BodyFrame } from '../../anatomy/rig.ts';
import { inputError } from '../../core/errors.ts';
import { dot } from '../../core/vector.ts';
import type { Voxels } from '../../geometry/voxels.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { type Base, findBases, withoutBase } from './base.ts';
import { bodyOf, inBodySpace, withoutOneSided } from './body.ts';
import type { BodyVolume } from './bones.ts';
import { buildBodyVolume } from './bones.ts';
import { rankPlans } from './choose-plan.ts';
import { type Shape, ShapeView, shapeOf, solidOf } from './shape.ts';

/**
 * The mesh that a skeleton is built for. Dragging a marker builds many skeletons in it, so its voxels are kept.
 * @example
 * const target = new RigTarget(new Analysis(mesh));
 * const rigged = buildSkeleton(mesh, guessMarkers(mesh, target).markers, {}, target);
 */
export class RigTarget {
  /** The mesh without its props and its base. */
  readonly body: WeldedMesh;
  readonly base: Base | undefined;
  readonly #solid: Voxels;
  #shape: Shape | undefined;
  #last: { readonly key: string; readonly volume: BodyVolume } | undefined;

  constructor(analysis: Analysis) {
    if (analysis.character.meshes.length === 0) throw inputError('not-applicable', 'It has no mesh to rig.');
    this.body = bodyOf(analysis);
    this.#solid = solidOf(this.body);
    for (const base of findBases(this.#solid)) {
      const figure = withoutBase(this.body, base);
      if (!(figure.totalArea > 0)) continue;
      // A slab is a base only if what is left stands on it, as a body of some plan.
      const shape = shapeOf(figure);
      const [{ body, frame, creature }] = rankPlans(shape);
      if (dot(frame.up, base.up) < 0.9 || !(creature || body === 'humanoid')) continue;
      [this.body, this.base, this.#shape] = [figure, base, shape];
      break;
    }
  }

  /** The body's solid and its curve skeleton. */
  get shape(): Shape {
    this.#shape ??= shapeOf(this.body, this.#solid);
    return this.#shape;
  }

  /** The body's volume in a frame. If its limbs mirror each other, the pieces that only one side has are left out. */
  volumeIn(frame: BodyFrame, isMirrored: boolean): BodyVolume {
    const key = JSON.stringify([frame, isMirrored]);
    if (this.#last?.key !== key) {
      const kept = isMirrored ? withoutOneSided(this.body, { normal: frame.left, centre: frame.centre }) : this.body;
      this.#last = { key, volume: buildBodyVolume(inBodySpace(kept, frame), () => new ShapeView(this.shape, frame)) };
    }
    return this.#last.volume;
  }
}
