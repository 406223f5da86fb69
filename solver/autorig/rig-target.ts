import type { Analysis } from '../../anatomy/analysis.ts';
import type { BodyFrame } from '../../anatomy/rig.ts';
import { inputError } from '../../core/errors.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { bodyOf, inBodySpace, withoutOneSided } from './body.ts';
import type { BodyVolume } from './bones.ts';
import { buildBodyVolume } from './bones.ts';

/**
 * The mesh that a skeleton is built for. Dragging a marker builds many skeletons in it, so its voxels are kept.
 * @example
 * const target = new RigTarget(new Analysis(mesh));
 * const rigged = buildSkeleton(mesh, guessMarkers(mesh, target).markers, {}, target);
 */
export class RigTarget {
  readonly body: WeldedMesh;
  #last: { readonly frame: string; readonly volume: BodyVolume } | undefined;

  constructor(analysis: Analysis) {
    if (analysis.character.meshes.length === 0) throw inputError('not-applicable', 'It has no mesh to rig.');
    this.body = bodyOf(analysis);
  }

  /** The body's volume in a frame, without the pieces that only one side has. */
  volumeIn(frame: BodyFrame): BodyVolume {
    const key = JSON.stringify(frame);
    if (this.#last?.frame !== key) {
      const symmetric = withoutOneSided(this.body, { normal: frame.left, centre: frame.centre });
      this.#last = { frame: key, volume: buildBodyVolume(inBodySpace(symmetric, frame)) };
    }
    return this.#last.volume;
  }
}
