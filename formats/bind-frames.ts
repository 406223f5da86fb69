import { invert, type Matrix, multiply } from '../core/transform.ts';
import { type Character, type Joint, lineage, worldMatrices } from '../rig/character.ts';

/**
 * Where the nodes of a character stand in its bind pose.
 * @example const placement = new BindFrames(character).matrixOf(mesh.node);
 */
export class BindFrames {
  private readonly parents: number[];
  private readonly world: Matrix[];
  private readonly jointAt: Map<number, Joint>;

  constructor({ nodes, joints }: Pick<Character, 'nodes' | 'joints'>) {
    this.parents = nodes.map(({ parent }) => parent);
    this.world = worldMatrices(nodes);
    this.jointAt = new Map(joints.map((joint) => [joint.node, joint]));
  }

  /** The nearest joint at or above a node. */
  carrierOf(node: number): Joint | undefined {
    return this.jointAt.get(lineage(this.parents, node).find((above) => this.jointAt.has(above)) ?? -1);
  }

  matrixOf(node: number): Matrix {
    const carrier = this.carrierOf(node);
    return carrier ? multiply(carrier.bind, invert(this.world[carrier.node]), this.world[node]) : this.world[node];
  }
}
