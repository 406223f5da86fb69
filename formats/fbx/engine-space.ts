// Engines want a skeleton in centimetres whose joints have no scale, and Blender's bones cannot hold any. So each node's
// scale and mirror in the bind pose are moved out of it, into the translations of its children and the vertices of its mesh.
import {
  determinant,
  type Matrix,
  multiply,
  multiplyRotations,
  NO_ROTATION,
  type Rotation,
  rotate,
  scaling,
} from '../../core/transform.ts';
import { pointAt, type Vec3 } from '../../core/vector.ts';
import { type Character, parentsFirst, type Track } from '../../rig/character.ts';
import { BindFrames } from '../bind-frames.ts';

const CENTIMETRES: Vec3 = [100, 100, 100];

/** From metres to the units of the file. */
export const TO_CENTIMETRES: Matrix = scaling(CENTIMETRES);

/**
 * The transforms of a character's nodes as a new FBX file has them. Every vertex is posed where it was. `dissolved` is a
 * root that only turns and scales evenly, and is left out: its children take on its rotation.
 * @example const hips = new EngineSpace(hero).local(node, 'translation', hero.nodes[node].translation);
 */
export class EngineSpace {
  /** By node, the centimetres in one of its own units along each axis. They differ only in sign. */
  private readonly units: Vec3[] = [];
  private readonly frames: Matrix[];

  constructor(
    private readonly character: Character,
    private readonly dissolved?: number,
  ) {
    const { nodes } = character;
    const frames = new BindFrames(character);
    this.frames = nodes.map((_, node) => {
      const carrier = frames.carrierOf(node);
      return carrier?.node === node ? carrier.bind : frames.matrixOf(node);
    });
    for (const node of parentsFirst(nodes.map(({ parent }) => parent))) {
      const above = this.units[nodes[node].parent] ?? CENTIMETRES;
      const size = 100 * Math.cbrt(Math.abs(determinant(this.frames[node]))) || Math.abs(above[0]);
      this.units[node] = pointAt(
        nodes[node].scale.map((factor, axis) => (factor * above[axis] < 0 ? -size : size)),
        0,
      );
    }
  }

  /** The world matrix of a node in the bind pose. */
  bindOf(node: number): Matrix {
    return multiply(
      TO_CENTIMETRES,
      this.frames[node],
      scaling(
        pointAt(
          this.units[node].map((unit) => 1 / unit),
          0,
        ),
      ),
    );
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
    if (path === 'translation')
      return [
        ...rotate(
          this.outerRotation(parent),
          pointAt(
            value.map((offset, axis) => offset * above[axis]),
            0,
          ),
        ),
      ];
    // The axis of a rotation is a pseudovector, which a mirror turns round once more.
    const handedness = above[0] * above[1] * above[2];
    const size = Math.hypot(...value);
    const mirrored = value.map((part, i) => (i < 3 ? Math.sign(handedness * above[i]) * part : part) / size);
    return multiplyRotations(this.outerRotation(parent), size > 0 ? mirrored : NO_ROTATION);
  }
}
