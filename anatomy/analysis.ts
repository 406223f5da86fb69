import type { TaskPool } from '../core/work.ts';
import { Bvh } from '../geometry/bvh.ts';
import { pickIndices } from '../geometry/topology.ts';
import { kernels } from '../kernels/arena.ts';
import { type Character, type Skinning, withDefaultMorphs } from '../rig/character.ts';
import type { SkinPose } from '../rig/skinning.ts';
import { Skinner } from '../rig/skinning.ts';
import type { Surface } from '../rig/surface.ts';
import { gatherWeights, weldMeshes } from '../rig/surface.ts';
import type { Weights } from '../rig/weights.ts';
import type { Layers } from './contacts.ts';
import { findLayers, findProbes } from './contacts.ts';
import { DeformedMesh } from './deformed-mesh.ts';
import { type Fusion, findFusedLimbs } from './fusions.ts';
import { findHair } from './hair.ts';
import { findIdleBones } from './idle-bones.ts';
import type { JointZones } from './joint-zones.ts';
import { MEASURES_VERSION } from './measures-version.ts';
import { FACE_ROLES } from './names.ts';
import type { MeshType, PartTypes } from './parts.ts';
import { findRigidShells, nameShells, partTypes } from './parts.ts';
import { RestMesh } from './rest-mesh.ts';
import type { Rig } from './rig.ts';
import type { RiggedSurface } from './rigged-surface.ts';
import { rigSurface } from './rigged-surface.ts';
import { findScenery } from './scenery.ts';
import type { Segmentation } from './segmentation.ts';
import type { RigOptions } from './skeleton/analyse.ts';
import { analyseSkeleton } from './skeleton/analyse.ts';

/** What is otherwise guessed, or read from the file. */
export interface AnalysisOptions extends RigOptions {
  readonly skinning?: Skinning | undefined;
  readonly meshTypes?: Readonly<Record<string, MeshType>> | undefined;
  /** Give no skin to bones that hold no weight and need none, as a check does. A bind never reads the weights. */
  readonly skipIdleBones?: boolean | undefined;
}

/** Version 1 of the measures welds only vertices that coincide, and leaves out the default weights of morph targets. */
const isFirstVersion = ({ measuresVersion }: AnalysisOptions): boolean => measuresVersion === 1;

/** What follows from the positions and triangles alone. */
class OfShape {
  surface: Surface | undefined;
  posedBvh: Bvh | undefined;
}

/** What also follows from the joints. */
class OfSkeleton {
  rig: Rig | undefined;
  /** By the list of bones that get no skin. */
  readonly rigged: Map<string, RiggedSurface> = new Map();
  readonly fusedLimbs: Map<RiggedSurface, readonly Fusion[]> = new Map();
}

/** What also follows from the weights, or from which meshes have any. */
class OfSkin {
  rigged: RiggedSurface | undefined;
  hair: Uint8Array | undefined;
  weights: Weights | undefined;
  skinner: Skinner | undefined;
  restMesh: RestMesh | undefined;
  deformedMesh: DeformedMesh | undefined;
  types: PartTypes | undefined;
  shellNames: readonly string[] | undefined;
  judged: Uint8Array | undefined;
  area: number | undefined;
  jointAreas: Float64Array | undefined;
  jointVolumes: Float64Array | undefined;
  layers: Layers | undefined;
  probes: readonly number[] | undefined;
  rigidShells: ReadonlyMap<number, number[]> | undefined;
}

/**
 * All that is derived from a character. Each quantity is computed when it is first read, and kept. Per-vertex arrays are
 * indexed by welded vertex; lengths are in metres.
 * @example
 * const analysis = new Analysis(hero, { roles });
 * const posed = analysis.with(rebound).pose(squat); // The mesh is not welded again.
 */
export class Analysis implements RiggedSurface {
  readonly #ofShape: OfShape;
  readonly #ofSkeleton: OfSkeleton;
  readonly #ofSkin: OfSkin = new OfSkin();

  /** What `earlier` knows of the same meshes, or of the same skeleton in them, is not computed again. */
  constructor(
    readonly character: Character,
    readonly options: AnalysisOptions = {},
    earlier?: Analysis,
  ) {
    const { meshes, joints } = character;
    const sameShape =
      earlier?.character.meshes.length === meshes.length &&
      isFirstVersion(earlier.options) === isFirstVersion(options) &&
      earlier.character.meshes.every(
        ({ positions, triangles, morphs }, index) =>
          positions === meshes[index].positions &&
          triangles === meshes[index].triangles &&
          morphs === meshes[index].morphs,
      );
    const reading = ({ bones, roles, measuresVersion = MEASURES_VERSION }: RigOptions): string =>
      JSON.stringify([bones, roles ?? {}, measuresVersion]);
    const sameSkeleton =
      sameShape && earlier.character.joints === joints && reading(earlier.options) === reading(options);
    this.#ofShape = sameShape ? earlier.#ofShape : new OfShape();
    this.#ofSkeleton = sameSkeleton ? earlier.#ofSkeleton : new OfSkeleton();
  }

  /** The analysis of an edited character, with the same options. */
  with(character: Character): Analysis {
    return character === this.character ? this : new Analysis(character, this.options, this);
  }

  /** All meshes as one welded mesh. */
  get surface(): Surface {
    this.#ofShape.surface ??= this.#weld();
    return this.#ofShape.surface;
  }

  // The getters are inlined into hot loops, so what they do only once is kept out of them.
  #weld(): Surface {
    const { meshes } = this.character;
    return isFirstVersion(this.options)
      ? weldMeshes(meshes, false)
      : weldMeshes(meshes.map(withDefaultMorphs), true, findScenery(this.character));
  }

  get #rigged(): RiggedSurface {
    this.#ofSkin.rigged ??= this.#rigSurface();
    return this.#ofSkin.rigged;
  }

  #rigSurface(): RiggedSurface {
    const { rig } = this;
    const idle = this.options.skipIdleBones && rig.measuresVersion >= 2 ? findIdleBones(rig, this.weights) : [];
    const rigged = this.#ofSkeleton.rigged.get(idle.join()) ?? rigSurface(this.surface, rig, idle);
    this.#ofSkeleton.rigged.set(idle.join(), rigged);
    return rigged;
  }

  /** What the bones mean. It throws an `InputError` for a character with no skeleton. */
  get rig(): Rig {
    this.#ofSkeleton.rig ??= analyseSkeleton(this.character, this.surface, this.options);
    return this.#ofSkeleton.rig;
  }

  get segmentation(): Segmentation {
    return this.#rigged.segmentation;
  }

  get mirrorMap(): Int32Array {
    return this.#rigged.mirrorMap;
  }

  get zones(): JointZones {
    return this.#rigged.zones;
  }

  prefetch(pool: TaskPool): () => Promise<void> {
    return this.#rigged.prefetch?.(pool) ?? (async (): Promise<void> => undefined);
  }

  /** Where an arm or a leg has grown together with another part. */
  get fusedLimbs(): readonly Fusion[] {
    const rigged = this.#rigged;
    const found = this.#ofSkeleton.fusedLimbs.get(rigged) ?? findFusedLimbs(rigged);
    this.#ofSkeleton.fusedLimbs.set(rigged, found);
    return found;
  }

  get skinning(): Skinning {
    return this.options.skinning ?? this.character.skinning ?? 'linear';
  }

  /** The valid weights, with a mesh that hangs from a joint wholly on that joint. */
  get weights(): Weights {
    this.#ofSkin.weights ??= this.#gatherWeights();
    return this.#ofSkin.weights;
  }

  #gatherWeights(): Weights {
    return gatherWeights(this.character.meshes, this.surface);
  }

  get skinner(): Skinner {
    const { surface, character } = this;
    this.#ofSkin.skinner ??= new Skinner(
      surface.positions,
      this.weights,
      character.joints.length,
      surface.bounds.centre,
    );
    return this.#ofSkin.skinner;
  }

  get restMesh(): RestMesh {
    this.#ofSkin.restMesh ??= new RestMesh(this);
    return this.#ofSkin.restMesh;
  }

  get deformedMesh(): DeformedMesh {
    this.#ofSkin.deformedMesh ??= new DeformedMesh(this);
    return this.#ofSkin.deformedMesh;
  }

  /** What kind of thing each vertex is part of: body, clothing, hair and so on. */
  get types(): PartTypes {
    this.#ofSkin.types ??= partTypes(this.character, this.surface, this.options.meshTypes);
    return this.#ofSkin.types;
  }

  /** 1 for each vertex of hair, or of anything else that hangs from the head, whatever it lies on. */
  get hair(): Uint8Array {
    this.#ofSkin.hair ??= findHair(this, this.types);
    return this.#ofSkin.hair;
  }

  get shellNames(): readonly string[] {
    this.#ofSkin.shellNames ??= nameShells(this.character, this.surface);
    return this.#ofSkin.shellNames;
  }

  /** 1 for each vertex that is measured. Props, scenery and pieces far from the rest are not. */
  get judged(): Uint8Array {
    if (!this.#ofSkin.judged) {
      const { meshOf, strayMeshes } = this.surface;
      const skinned = this.character.meshes.map(({ weights }, mesh) =>
        Number(weights !== undefined && !strayMeshes.includes(mesh)),
      );
      this.#ofSkin.judged = new Uint8Array(pickIndices(skinned, meshOf));
    }
    return this.#ofSkin.judged;
  }

  /** The area of the judged vertices; 1 where there are none, so that it can always divide. */
  get area(): number {
    this.#ofSkin.area ??= kernels.sumByKey(this.surface.areas, this.judged, 2)[1] || 1;
    return this.#ofSkin.area;
  }

  /** The area of the judged skin round each joint. */
  get jointAreas(): Float64Array {
    this.#ofSkin.jointAreas ??= this.#sumByJoint(false);
    return this.#ofSkin.jointAreas;
  }

  /** The volume round each joint at rest, as a tube: half the skin's area times its depth. */
  get jointVolumes(): Float64Array {
    this.#ofSkin.jointVolumes ??= this.#sumByJoint(true);
    return this.#ofSkin.jointVolumes;
  }

  #sumByJoint(asVolume: boolean): Float64Array {
    return this.restMesh.kernels.sumByJoint(this.segmentation.joint, asVolume);
  }

  get #isJudged(): (vertex: number) => number {
    const { judged } = this;
    return (vertex: number): number => judged[vertex];
  }

  /** Where judged shells touch or cover each other at rest. */
  get layers(): Layers {
    this.#ofSkin.layers ??= this.#findLayers();
    return this.#ofSkin.layers;
  }

  #findLayers(): Layers {
    const { judged, rig } = this;
    if (rig.measuresVersion < 2) return findLayers(this, (v) => judged[v]);
    // Hair that lies on a shoulder leaves it when the head turns.
    const { hair } = this;
    const { owner } = this.segmentation;
    const inHead = rig.bones.map(({ role }) => role === 'head' || FACE_ROLES.includes(role));
    return findLayers(this, (v) => judged[v] && (!hair[v] || inHead[owner[v]]));
  }

  /** The vertices from which rays look for self-intersection. */
  get probes(): readonly number[] {
    this.#ofSkin.probes ??= findProbes(this.surface, this.#isJudged);
    return this.#ofSkin.probes;
  }

  /** The vertices of each judged shell that should move as one piece. */
  get rigidShells(): ReadonlyMap<number, number[]> {
    this.#ofSkin.rigidShells ??= findRigidShells(this.surface, this.types, this.#isJudged);
    return this.#ofSkin.rigidShells;
  }

  /** The welded vertices in a pose, relative to the centre of the character at rest. The next call overwrites them. */
  pose(pose: SkinPose): Float32Array {
    return this.skinner.pose(pose.matrices, this.skinning, this.#morphFor(pose));
  }

  /** A BVH over points that `pose` gave. The next call refits it. */
  refittedBvh(points: Float32Array): Bvh {
    const { positions, triangles, shellOf, bounds } = this.surface;
    this.#ofShape.posedBvh ??= new Bvh({ positions: kernels.relativeTo(positions, bounds.centre), triangles }, shellOf);
    this.#ofShape.posedBvh.refit(points);
    return this.#ofShape.posedBvh;
  }

  #morphFor({ morphWeights }: SkinPose): Float64Array | undefined {
    const { surface } = this;
    let offsets: Float64Array | undefined;
    this.character.meshes.forEach(({ node, morphs }, mesh) => {
      morphWeights?.get(node)?.forEach((posed, target) => {
        // The surface has the default weights in it already.
        const weight = posed - (isFirstVersion(this.options) ? 0 : (morphs?.[target]?.defaultWeight ?? 0));
        const morph = weight === 0 ? undefined : morphs?.[target]?.();
        if (!morph) return;
        offsets ??= new Float64Array(surface.positions.length);
        for (let i = 0; i < morph.length; i++) {
          const copy = surface.meshStart[mesh] + Math.floor(i / 3);
          if (surface.firstCopy[surface.weldedOf[copy]] === copy)
            offsets[3 * surface.weldedOf[copy] + (i % 3)] += weight * morph[i];
        }
      });
    });
    return offsets;
  }

  /** The fraction of the judged surface that some vertices cover. */
  areaFraction(vertices: Iterable<number>): number {
    const { areas } = this.surface;
    let area = 0;
    for (const vertex of vertices) area += areas[vertex];
    return area / this.area;
  }
}
