import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import { subMesh } from '../geometry/welded-mesh.ts';
import type { Integers } from '../kernels/host.ts';
import type { JointZones } from './joint-zones.ts';
import { findJointZones } from './joint-zones.ts';
import { findMirrorMap } from './mirror-map.ts';
import type { Rig } from './rig.ts';
import type { Segmentation } from './segmentation.ts';
import { segmentSkin } from './segmentation.ts';

/** A welded mesh with the skeleton inside it: a whole character, some of its meshes, or a proxy. */
export interface RiggedSurface {
  readonly surface: WeldedMesh;
  readonly rig: Rig;
  /** Which bone each vertex belongs to, by shape alone. */
  readonly segmentation: Segmentation;
  /** For each vertex its exact mirror image, which is itself on the centre line, or -1 where it has none. */
  readonly mirrorMap: Int32Array;
  readonly zones: JointZones;
}

/**
 * Pairs a mesh with a skeleton. What follows from the two is computed when it is first read. Idle bones get no skin.
 * @example const { owner } = rigSurface(proxy, analysis.rig).segmentation;
 */
export function rigSurface(surface: WeldedMesh, rig: Rig, idleBones: readonly number[] = []): RiggedSurface {
  const idle = new Set(idleBones);
  const active: Rig = {
    ...rig,
    bones: rig.bones.map((bone) => (idle.has(bone.index) ? { ...bone, deforms: false } : bone)),
  };
  let segmentation: Segmentation | undefined;
  let mirrorMap: Int32Array | undefined;
  let zones: JointZones | undefined;
  return {
    surface,
    rig,
    get segmentation(): Segmentation {
      segmentation ??= segmentSkin(surface, active);
      return segmentation;
    },
    get mirrorMap(): Int32Array {
      mirrorMap ??= findMirrorMap(surface, rig);
      return mirrorMap;
    },
    get zones(): JointZones {
      zones ??= findJointZones(this);
      return zones;
    },
  };
}

/** Some vertices of a rigged surface, with the triangles among them. All of them give the same object back. */
export function riggedPart(rigged: RiggedSurface, vertices: Integers): RiggedSurface {
  const part = subMesh(rigged.surface, vertices);
  return part === rigged.surface ? rigged : rigSurface(part, rigged.rig);
}
