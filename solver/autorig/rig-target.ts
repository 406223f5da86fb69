import type { Analysis } from '../../anatomy/analysis.ts';
import type { BodyFrame } from '../../anatomy/rig.ts';
import { inputError } from '../../core/errors.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { bodyOf, inBodySpace, withoutOneSided } from './body.ts';
import type { BodyVolume } from './bones.ts';
import { buildBodyVolume } from './bones.ts';
import { type Shape, ShapeView, shapeOf } from './shape.ts';

/**
 * The mesh that a skeleton is built for. Dragging a marker builds many skeletons in it, so its voxels are kept.
 * @example
 * const target = new RigTarget(new Analysis(mesh));
 * const rigged = buildSkeleton(mesh, guessMarkers(mesh, target).markers, {}, target);
 */
export class RigTarget {
  readonly body: WeldedMesh;
  #shape: Shape | undefined;
  #last: { readonly key: string; readonly volume: BodyVolume } | undefined;

  constructor(analysis: Analysis) {
    if (analysis.character.meshes.length === 0) throw inputError('not-applicable', 'It has no mesh to rig.');
    this.body = bodyOf(analysis);
  }

  /** The body's solid and its curve skeleton. */
  get shape(): Shape {
    this.#shape ??= shapeOf(this.body);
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
