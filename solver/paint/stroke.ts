import { mirrorPlane } from '../../anatomy/mirror-map.ts';
import type { Rig } from '../../anatomy/rig.ts';
import { reflect } from '../../anatomy/skeleton/symmetry.ts';
import { clamp, indicesWhere } from '../../core/numbers.ts';
import { pointAt } from '../../core/vector.ts';
import { interpolateAt, nearestCorner, type SurfacePoint } from '../../geometry/bvh.ts';
import { shortestPaths } from '../../geometry/shortest-paths.ts';
import { neighboursOf } from '../../geometry/topology.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { replaceWeights } from '../../rig/weight-sets.ts';
import { buildWeights, Influences, type Weights } from '../../rig/weights.ts';
import { type Brush, coverageOf } from './brush.ts';

/** The bone that a stroke paints, and the constraints on the result. */
export interface StrokeRules {
  readonly bone: number;
  readonly locked: readonly number[];
  readonly normalize: boolean;
  /** Paint the mirror image too, with the bone's twin. */
  readonly mirror: boolean;
  readonly maxInfluences: number;
  readonly paintable?: (vertex: number) => boolean;
}

/** Smaller weights are set to zero, so that a bone can be painted away completely. */
const FAINT = 1e-3;
/** A point that lies this close to a reflection, as a fraction of the size, is its exact mirror image. */
const MIRROR_SLACK = 2e-4;

/**
 * The mirror image of each of some vertices, or -1 where no skin lies there.
 * @example const [image] = mirrorImages(surface, rig, [vertex]);
 */
export function mirrorImages(
  { positions, triangles, bvh }: WeldedMesh,
  rig: Rig,
  vertices: readonly number[],
): number[] {
  const plane = mirrorPlane(rig);
  return vertices.map((vertex) => {
    const hit = bvh.nearest(reflect(pointAt(positions, vertex), plane), { far: MIRROR_SLACK * rig.size });
    return hit ? nearestCorner(triangles, hit) : -1;
  });
}

/**
 * One stroke of a brush. Overlapping dabs take their maximum, so the result does not depend on the pointer's speed.
 * Only blurring accumulates.
 * @example const stroke = new Stroke(surface, rig, weights, brush, rules); stroke.dab(hit); stroke.finish();
 */
export class Stroke {
  private readonly rows: Map<number, Influences> = new Map();
  /** The bone and, with a mirror, its twin; and how far each has been painted on each vertex. */
  private readonly bones: number[];
  private readonly covered: Map<number, number>[];
  private nearestOther: Int32Array | undefined;

  constructor(
    private readonly surface: WeldedMesh,
    private readonly rig: Rig,
    private readonly before: Weights,
    private readonly brush: Brush,
    private readonly rules: StrokeRules,
  ) {
    const { twin } = rig.bones[rules.bone];
    this.bones = rules.mirror && twin !== rules.bone ? [rules.bone, twin] : [rules.bone];
    this.covered = this.bones.map(() => new Map());
  }

  /** Paints once, and returns the vertices that changed. A pen's `pressure`, from 0 to 1, scales the strength. */
  dab(hit: SurfacePoint, pressure: number = 1): number[] {
    const brush = { ...this.brush, strength: pressure * this.brush.strength };
    const image = this.rules.mirror && this.imageOf(hit);
    return this.paint((image ? [hit, image] : [hit]).map((at) => coverageOf(this.surface, at, brush)));
  }

  /** Paints each of some vertices by its own amount from 0 to 1, as a flood or a gradient does. Returns those that changed. */
  cover(amounts: ReadonlyMap<number, number>): number[] {
    if (!this.rules.mirror) return this.paint([amounts]);
    const images = mirrorImages(this.surface, this.rig, [...amounts.keys()]);
    const mirrored = [...amounts.values()].map((amount, i) => [images[i], amount] as const);
    return this.paint([amounts, new Map(mirrored.filter(([image]) => image >= 0))]);
  }

  /** Takes the coverage of the bone's own side, and then that of its mirror image. */
  private paint(sides: readonly ReadonlyMap<number, number>[]): number[] {
    const { brush, rules } = this;
    const changed = new Map<number, number>();
    sides.forEach((coverage, side) => {
      const covered = this.covered[side % this.bones.length];
      for (const [vertex, amount] of coverage) {
        if (rules.paintable?.(vertex) === false) continue;
        if (brush.kind !== 'blur' && amount <= (covered.get(vertex) ?? 0)) continue;
        covered.set(vertex, amount);
        changed.set(vertex, Math.max(amount, changed.get(vertex) ?? 0));
      }
    });
    const rows = [...changed].map(([vertex, amount]): [number, Influences] => [
      vertex,
      this.limited(brush.kind === 'blur' ? this.blurred(vertex, amount) : this.painted(vertex)),
    ]);
    for (const [vertex, row] of rows) this.rows.set(vertex, row);
    return [...changed.keys()];
  }

  /**
   * The mirror point: an exact match, or else the closest on the same shell, so that a one-sided belt does not paint
   * the body.
   */
  private imageOf(hit: SurfacePoint): SurfacePoint | undefined {
    const { positions, triangles, shellOf } = this.surface;
    const [bvh, point] = [this.surface.bvh, reflect(interpolateAt(positions, triangles, hit), mirrorPlane(this.rig))];
    return (
      bvh.nearest(point, { far: MIRROR_SLACK * this.rig.size }) ??
      bvh.nearest(point, { far: this.brush.radius, onlyGroup: shellOf[triangles[3 * hit.triangle]] })
    );
  }

  touches(vertex: number): boolean {
    return this.rows.has(vertex);
  }

  /** The vertices that have been painted. */
  get vertices(): number[] {
    return [...this.rows.keys()];
  }

  get isEmpty(): boolean {
    return this.rows.size === 0;
  }

  /** The weights of some vertices as they are now. */
  weightsOf(vertices: readonly number[]): Weights {
    return buildWeights(vertices.length, (row, index) => this.addCurrent(row, vertices[index], 1));
  }

  /** The weights of all vertices as they are now. */
  finish(): Weights {
    const { vertices } = this;
    return replaceWeights(this.before, vertices, this.weightsOf(vertices));
  }

  private addCurrent(row: Influences, vertex: number, factor: number): Influences {
    const own = this.rows.get(vertex);
    if (!own) return row.addVertex(this.before, vertex, factor);
    for (let i = 0; i < own.count; i++) row.add(own.joints[i], factor * own.values[i]);
    return row;
  }

  private readonly isLocked = (joint: number): boolean => this.rules.locked.includes(joint);

  private painted(vertex: number): Influences {
    const { kind, weight } = this.brush;
    const row = new Influences().addVertex(this.before, vertex);
    const painted = this.bones.filter((bone, side) => this.covered[side].has(vertex) && !this.isLocked(bone));
    for (const bone of painted) {
      const [was, amount] = [row.get(bone), this.covered[this.bones.indexOf(bone)].get(vertex) ?? 0];
      const value = clamp(was + amount * (kind === 'add' ? 1 : kind === 'subtract' ? -1 : weight - was), 0, 1);
      row.set(bone, value < FAINT ? 0 : value);
    }
    // Even with normalising off, some unlocked bone keeps a weight, or the vertex could never be normalised.
    const canWait = !this.rules.normalize && row.total((joint) => !this.isLocked(joint)) > 0;
    if (canWait || painted.length === 0) return row.dropZeros();
    const isFree = (joint: number): boolean => !painted.includes(joint) && !this.isLocked(joint);
    const unlocked = Math.max(0, 1 - row.total(this.isLocked));
    const taken = row.total((joint) => painted.includes(joint));
    if (taken < unlocked && row.total(isFree) === 0) this.addFallbackBones(row, vertex, isFree);
    const free = row.total(isFree);
    const paintedTotal = free > 0 ? Math.min(unlocked, taken) : unlocked;
    if (free === 0 && taken === 0) return row.clear().addVertex(this.before, vertex);
    return row.map((value, joint) => {
      if (this.isLocked(joint)) return value;
      return isFree(joint) ? (value * (unlocked - paintedTotal)) / free : (value * paintedTotal) / taken;
    });
  }

  /**
   * Where a vertex has no other bone to take the freed weight, uses those of the geodesically nearest vertex that has.
   */
  private addFallbackBones(row: Influences, vertex: number, isFree: (joint: number) => boolean): void {
    this.nearestOther ??= this.findNearestOther();
    const donor = this.nearestOther[vertex];
    const fallback = donor < 0 ? new Influences() : new Influences().addVertex(this.before, donor);
    for (let i = 0; i < fallback.count; i++)
      if (isFree(fallback.joints[i])) row.add(fallback.joints[i], fallback.values[i]);
  }

  private findNearestOther(): Int32Array {
    const { positions, topology, vertexCount } = this.surface;
    const { offsets, joints } = this.before;
    const isOther = this.rig.bones.map(({ index }) => !this.bones.includes(index) && !this.isLocked(index));
    const hasOther = new Uint8Array(vertexCount);
    for (let v = 0; v < vertexCount; v++)
      for (let i = offsets[v]; i < offsets[v + 1]; i++) if (isOther[joints[i]]) hasOther[v] = 1;
    const rim = indicesWhere(vertexCount, (v) => !hasOther[v]).flatMap((v) =>
      [...neighboursOf(topology, v)].filter((next) => hasOther[next]),
    );
    return shortestPaths(positions, topology, rim, { cost: (_from, to, length) => (hasOther[to] ? Infinity : length) })
      .seedOf;
  }

  private blurred(vertex: number, amount: number): Influences {
    const own = this.addCurrent(new Influences(), vertex, 1);
    const neighbours = neighboursOf(this.surface.topology, vertex);
    const row = this.addCurrent(new Influences(), vertex, 1 - amount / 2);
    for (const next of neighbours) this.addCurrent(row, next, amount / 2 / neighbours.length);
    row.map((value, joint) => (this.isLocked(joint) || value < FAINT ? 0 : value));
    if (row.count === 0) return own;
    if (this.rules.normalize) row.normalize(Math.max(0, 1 - own.total(this.isLocked)));
    for (const joint of this.rules.locked) row.add(joint, own.get(joint));
    return row.dropZeros();
  }

  /**
   * Drops the weakest unlocked influences to meet the limit. If that is the painted bone, its weight is deducted from
   * the next weakest, so that faint strokes accumulate and the weights stay continuous.
   */
  private limited(row: Influences): Influences {
    const [total, locked] = [row.total(), row.total(this.isLocked)];
    while (row.sort().count > this.rules.maxInfluences) {
      const [weakest, next] = row.joints
        .slice(0, row.count)
        .filter((joint) => !this.isLocked(joint))
        .reverse();
      if (next === undefined) break;
      const deducted = this.brush.kind !== 'blur' && this.bones.includes(weakest) ? 0.99 * row.get(weakest) : 0;
      row.map((value, joint) => (joint === weakest ? 0 : joint === next ? value - deducted : value));
    }
    const factor = (total - locked) / (row.total() - locked || 1);
    return row.map((value, joint) => (this.isLocked(joint) ? value : value * factor));
  }
}
