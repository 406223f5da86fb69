import { requireChoice } from '../core/choices.ts';
import { type Character, SKINNINGS, type Skinning } from '../rig/character.ts';
import type { SkinPose } from '../rig/skinning.ts';
import { Skinner } from '../rig/skinning.ts';
import { gatherWeights, type Surface, surfaceOf } from '../rig/surface.ts';
import type { Weights } from '../rig/weights.ts';
import { type MeshType, type PartTypes, partTypes } from './parts.ts';
import type { Rig } from './rig.ts';
import { type Segmentation, segmentationOf } from './segmentation.ts';
import { type RigOptions, rigOf } from './skeleton/analyse.ts';

export interface AnalysisOptions extends RigOptions {
  readonly skinning?: Skinning | undefined;
  readonly meshTypes?: Readonly<Record<string, MeshType>> | undefined;
}

/** A character made ready to be posed and measured. */
export class Analysis {
  readonly surface: Surface;
  readonly rig: Rig;
  readonly weights: Weights;
  readonly skinning: Skinning;
  readonly types: PartTypes;
  /** Whether each vertex is judged: props, scenery and pieces far from the rest are not. */
  readonly judged: Uint8Array;
  /** Area of the judged vertices. */
  readonly area: number;
  readonly skinner: Skinner;

  constructor(
    readonly character: Character,
    options: AnalysisOptions = {},
  ) {
    const surface = surfaceOf(character.meshes);
    const skinned = character.meshes.map(
      (mesh, index) => mesh.weights !== undefined && !surface.strayMeshes.includes(index),
    );
    this.surface = surface;
    this.rig = rigOf(character, options);
    this.weights = gatherWeights(character.meshes, surface);
    this.skinning = requireChoice('skinning', options.skinning ?? character.skinning ?? 'linear', SKINNINGS);
    this.types = partTypes(character, surface, options.meshTypes);
    this.judged = Uint8Array.from(surface.meshOf.map((mesh) => Number(skinned[mesh])));
    this.area = surface.areas.reduce((total, area, v) => total + area * this.judged[v], 0) || 1;
    this.skinner = new Skinner(surface.positions, this.weights, character.joints.length, surface.bounds.centre);
  }

  get segmentation(): Segmentation {
    return segmentationOf(this.surface, this.rig);
  }

  /** The welded vertices in a pose, relative to the centre of the character at rest. The next call overwrites them. */
  pose(pose: SkinPose): Float32Array {
    return this.skinner.pose(pose.matrices, this.skinning, this.morphFor(pose));
  }

  private morphFor({ morphWeights }: SkinPose): Float64Array | undefined {
    const { surface } = this;
    let offsets: Float64Array | undefined;
    this.character.meshes.forEach(({ node, morphs }, mesh) => {
      morphWeights?.get(node)?.forEach((weight, target) => {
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

  /** The share of the judged surface that some vertices cover. */
  areaFraction(vertices: Iterable<number>): number {
    let area = 0;
    for (const vertex of vertices) area += this.surface.areas[vertex];
    return area / this.area;
  }
}
