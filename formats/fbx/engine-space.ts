// Engines want a skeleton in centimetres whose joints have no scale, and Blender's bones cannot hold any. So each node's
// scale and mirror in the bind pose are moved out of it, into the translations of its children and the vertices of its mesh.

import {
  axisOf,
  type Matrix,
  multiply,
  multiplyRotations,
  NO_ROTATION,
  type Rotation,
  rotate,
  scaling,
} from '../../core/transform.ts';
import { length, pointAt, type Vec3 } from '../../core/vector.ts';
import { type Character, lineage, parentsFirst, type Track, worldMatrices } from '../../rig/character.ts';
import { BindFrames } from '../bind-frames.ts';
import { meanScale } from '../transform-attributes.ts';
import { product, reciprocal } from './transforms.ts';

const CENTIMETRES: Vec3 = [100, 100, 100];

/** From metres to the units of the file. */
export const TO_CENTIMETRES: Matrix = scaling(CENTIMETRES);

/**
 * The transforms of a character's nodes as a new FBX file has them. Every vertex is posed where it was. `dissolved` is a
 * root that only turns and scales evenly, and is left out: its children take on its rotation.
 * @example const hips = new EngineSpace(hero).local(node, 'translation', hero.nodes[node].translation);
 */
export class EngineSpace {
  /** By node, the centimetres in one of its own units along each axis, negative where it is mirrored. */
  private readonly units: Vec3[] = [];
  private readonly frames: Matrix[];

  constructor(
    private readonly character: Character,
    private readonly dissolved?: number,
  ) {
    const { nodes, joints, meshes } = character;
    const parents = nodes.map(({ parent }) => parent);
    const holders = new Set(
      meshes.flatMap(({ node, weights }) =>
        weights ? [...new Set(weights.joints)].map((joint) => joints[joint]?.node) : node,
      ),
    );
    const carriers = new Set([...holders].flatMap((node) => lineage(parents, parents[node] ?? -1)));
    const [frames, world] = [new BindFrames(character), worldMatrices(nodes)];
    this.frames = nodes.map((_, node) => {
      const joint = frames.carrierOf(node);
      if (joint?.node !== node) return frames.matrixOf(node);
      // Exporters give any scale to the bind pose of a joint that holds no skin, so it takes the one that it has at rest.
      const factor = holders.has(node) ? 1 : meanScale(world[node]) / meanScale(joint.bind);
      return factor > 0 && factor < Infinity ? multiply(joint.bind, scaling([factor, factor, factor])) : joint.bind;
    });
    for (const node of parentsFirst(parents)) {
      const [above, frame] = [this.units[parents[node]] ?? CENTIMETRES, this.frames[node]];
      const units = nodes[node].scale.map((factor, axis) => {
        // An uneven scale cannot move past the rotation of a child, which matters if that holds some mesh.
        const size =
          100 * (carriers.has(node) ? meanScale(frame) : length(axisOf(frame, axis))) || Math.abs(above[axis]);
        return factor * above[axis] < 0 ? -size : size;
      });
      this.units[node] = pointAt(units, 0);
    }
  }

  /** The world matrix of a node in the bind pose. */
  bindOf(node: number): Matrix {
    return multiply(TO_CENTIMETRES, this.frames[node], scaling(reciprocal(this.units[node])));
  }

  private outerRotation(parent: number): Rotation {
    return parent === this.dissolved
      ? this.local(parent, 'rotation', this.character.nodes[parent].rotation)
      : NO_ROTATION;
  }

  /** A value of one property of a node, at rest or in a clip. */
  local(node: number, path: Exclude<Track['path'], 'weights'>, value: readonly number[]): number[] {
    const { parent } = this.character.nodes[node];
    const above = this.units[parent] ?? CENTIMETRES;
    if (path === 'scale') return value.map((factor, axis) => (factor * above[axis]) / this.units[node][axis]);
    if (path === 'translation') return [...rotate(this.outerRotation(parent), product(pointAt(value, 0), above))];
    // The axis of a rotation is a pseudovector, which a mirror turns round once more.
    const handedness = above[0] * above[1] * above[2];
    const size = Math.hypot(...value);
    const mirrored = value.map((part, i) => (i < 3 ? Math.sign(handedness * above[i]) * part : part) / size);
    return multiplyRotations(this.outerRotation(parent), size > 0 ? mirrored : NO_ROTATION);
  }
}
