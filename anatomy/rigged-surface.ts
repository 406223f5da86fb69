import { startTask, type Task, type TaskPool } from '../core/work.ts';
import { describeOriented, subMesh, WeldedMesh } from '../geometry/welded-mesh.ts';
import type { Integers } from '../kernels/host.ts';
import type { JointZones } from './joint-zones.ts';
import { findJointZones } from './joint-zones.ts';
import { findMirrorMap } from './mirror-map.ts';
import { type Rig, withIdleBones } from './rig.ts';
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
  /** Has a worker find the segmentation. Await the function that it returns before reading that. */
  prefetch?(pool: TaskPool): () => Promise<void>;
}

/** `segmentSkin` as a task for the worker pool. */
export const SEGMENT_TASK: Task<Pick<WeldedMesh, 'positions' | 'triangles'> & { readonly rig: Rig }, Segmentation> = {
  name: 'segment-skin',
  run: ({ positions, triangles, rig }) => segmentSkin(new WeldedMesh(describeOriented(positions, triangles)), rig),
};

class LazyRiggedSurface implements RiggedSurface {
  #segmentation: Segmentation | undefined;
  #mirrorMap: Int32Array | undefined;
  #zones: JointZones | undefined;

  constructor(
    readonly surface: WeldedMesh,
    readonly rig: Rig,
    private readonly idleBones: readonly number[],
  ) {}

  get #activeRig(): Rig {
    return withIdleBones(this.rig, ({ index }) => this.idleBones.includes(index));
  }

  get segmentation(): Segmentation {
    this.#segmentation ??= segmentSkin(this.surface, this.#activeRig);
    return this.#segmentation;
  }

  get mirrorMap(): Int32Array {
    this.#mirrorMap ??= findMirrorMap(this.surface, this.rig);
    return this.#mirrorMap;
  }

  get zones(): JointZones {
    this.#zones ??= findJointZones(this);
    return this.#zones;
  }

  prefetch(pool: TaskPool): () => Promise<void> {
    const { positions, triangles } = this.surface;
    const input = { positions, triangles, rig: this.#activeRig };
    const finish = this.#segmentation ? undefined : startTask(SEGMENT_TASK, input, pool);
    return async (): Promise<void> => {
      this.#segmentation ??= await finish?.();
    };
  }
}

/**
 * Pairs a mesh with a skeleton. What follows from the two is computed when it is first read. Idle bones get no skin.
 * @example const { owner } = rigSurface(proxy, analysis.rig).segmentation;
 */
export function rigSurface(surface: WeldedMesh, rig: Rig, idleBones: readonly number[] = []): RiggedSurface {
  return new LazyRiggedSurface(surface, rig, idleBones);
}

/** Some vertices of a rigged surface, with the triangles among them. All of them give the same object back. */
export function riggedPart(rigged: RiggedSurface, vertices: Integers): RiggedSurface {
  const part = subMesh(rigged.surface, vertices);
  return part === rigged.surface ? rigged : rigSurface(part, rigged.rig);
}
