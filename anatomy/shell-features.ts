// The measures of a shell from which its kind is told.

import { clamp, maxBy, sum } from '../core/numbers.ts';
import {
  direction,
  distance,
  distanceToSegment,
  dot,
  length,
  lerp,
  nearestOnSegment,
  parameterAlong,
  pointAt,
  reject,
  scale,
  subtract,
  type Vec3,
} from '../core/vector.ts';
import { type Bounds, boundsOf, extentOf, gapBetween } from '../geometry/bounds.ts';
import { spreadIndices } from '../geometry/overlap.ts';
import { neighboursOf } from '../geometry/topology.ts';
import { selectPoints } from '../geometry/welded-mesh.ts';
import { Influences } from '../rig/weights.ts';
import { type Bone, carriedBy, deformingBones } from './rig.ts';
import type { RiggedSurface } from './rigged-surface.ts';

/** A shell with fewer of its edges than this on a border is closed. */
const CLOSED = 0.01;

/**
 * What the rules of `findPieces` ask about one shell. The dearer measures are methods, so that only some shells pay.
 * @example const { size, isClosed } = new ShellFeatures(rigged, 0, vertices);
 */
export class ShellFeatures {
  readonly area: number;
  readonly openness: number;
  readonly isClosed: boolean;
  readonly bounds: Bounds;
  /** The longest side of its bounds, as a fraction of the character's size. */
  readonly size: number;
  /** The fraction of its area that each bone owns, the largest first. A twist bone counts as its limb bone. */
  readonly owners: Influences = new Influences();
  /** Some of its vertices, spread over it. */
  readonly samples: readonly number[];

  constructor(
    readonly rigged: RiggedSurface,
    readonly shell: number,
    readonly vertices: Uint32Array,
  ) {
    const { surface, rig, segmentation } = rigged;
    ({ area: this.area, openness: this.openness } = surface.shells[shell]);
    this.isClosed = this.openness < CLOSED;
    this.bounds = boundsOf(selectPoints(surface.positions, vertices));
    this.size = this.bounds.size / rig.size;
    for (const v of vertices)
      this.owners.add(rig.bones[segmentation.owner[v]].main, surface.areas[v] / (this.area || 1));
    this.owners.sort();
    const stride = Math.ceil(vertices.length / 200);
    this.samples = [...vertices].filter((_, i) => i % stride === 0);
  }

  #pointAt(vertex: number): Vec3 {
    return pointAt(this.rigged.surface.positions, vertex);
  }

  /** The fraction of its area at which a test holds. */
  fractionWhere(test: (vertex: number) => unknown): number {
    const { areas } = this.rigged.surface;
    return sum(this.samples.map((v) => (test(v) ? areas[v] : 0))) / sum(this.samples.map((v) => areas[v]));
  }

  /** The distance from a point to it, in metres. */
  gapTo(point: Vec3): number {
    return this.rigged.surface.bvh.nearest(point, { onlyGroup: this.shell })?.distance ?? Infinity;
  }

  /** Whether it is the innermost skin round its own bones, as a robot's segment is, and not something laid on. Unless `strictly`, a closed shell may have others within it. */
  wrapsItsBones(strictly: boolean = false): boolean {
    const { surface, rig, segmentation } = this.rigged;
    const wraps = (v: number): unknown => {
      const [point, bone] = [this.#pointAt(v), rig.bones[segmentation.owner[v]]];
      const core = nearestOnSegment(point, bone.head, bone.tail);
      const [toward, far] = [direction(point, core), distance(point, core)];
      // Segments sink into each other, but clothes are never closed.
      return (
        surface.bvh.cast(core, toward, { onlyGroup: this.shell, facing: 'back', far: 4 * far }) &&
        ((this.openness === 0 && !strictly) ||
          !surface.bvh.cast(point, toward, { skipGroup: this.shell, facing: 'front', far }))
      );
    };
    return this.fractionWhere(wraps) > 0.5;
  }

  /** Whether it is one part with a bone through its middle, as a phalanx or a ball joint is. A glove has many bones. */
  isThreaded(): boolean {
    const { owners, bounds } = this;
    return (
      (owners.values[0] > 0.6 || this.area > 1.5 * bounds.size ** 2) &&
      !(owners.count > 3 && owners.values[3] > 0.01) &&
      this.openness < 0.1 &&
      deformingBones(this.rigged.rig).some(
        ({ head, tail }) => distanceToSegment(bounds.centre, head, tail) < 0.25 * bounds.size,
      )
    );
  }

  /** Whether it runs along more than half of a second bone, so that a joint lies well within it. */
  spansJoint(): boolean {
    const { rig, segmentation } = this.rigged;
    return this.owners.joints.slice(1, this.owners.count).some((joint) => {
      const { head, tail } = rig.bones[joint];
      const along = this.samples
        .filter((v) => rig.bones[segmentation.owner[v]].main === joint)
        .map((v) => clamp(parameterAlong(this.#pointAt(v), head, tail), 0, 1));
      return this.owners.get(joint) > 0.05 && Math.max(...along) - Math.min(...along) > 0.5;
    });
  }

  /** Whether it is a narrow band round a waist, above the hip joints. */
  circlesWaist(): boolean {
    const { rig } = this.rigged;
    if (this.size < 0.06) return false;
    return rig.humanoids.some(({ hips, legs, frame }) => {
      const origin = rig.bones[hips].head;
      const offsets = Array.from(this.vertices, (v) => scale(subtract(this.#pointAt(v), origin), 1 / rig.size));
      const [height, ...sides] = [frame.up, frame.left, frame.forward].map((axis) => extentOf(offsets, axis));
      const low = height.low - dot(subtract(rig.bones[legs[0].upper].head, origin), frame.up) / rig.size;
      return (
        sides.every((side) => side.low < -0.03 && side.low + side.size > 0.03) &&
        height.size < 0.06 &&
        low > -0.01 &&
        low + height.size < 0.12
      );
    });
  }

  /** Whether it is at least three times as long as it is wide, in whatever direction it lies. */
  isSlender(): boolean {
    const points = spreadIndices(this.samples.length, 64).map((i) => this.#pointAt(this.samples[i]));
    const farthest = (from: Vec3): Vec3 => maxBy(points, (point) => distance(point, from)) as Vec3;
    const start = farthest(this.bounds.centre);
    const end = farthest(start);
    const axis = direction(start, end);
    return points.every((point) => length(reject(subtract(point, start), axis)) < distance(start, end) / 6);
  }

  /**
   * The wrist of the hand that holds it. A prop is closed, stands mostly clear of the body and comes nearest to it at a
   * hand. A staff may stand close along the body, but passes through the hand.
   */
  findHolder(): number | undefined {
    const { surface, rig, segmentation } = this.rigged;
    if (this.area === 0 || this.area > 0.25 * surface.totalArea) return undefined;
    const isClear = this.openness <= 0.1 && this.fractionWhere((v) => segmentation.depth[v] > 0.07 * rig.size) > 0.5;
    if (!isClear && !(this.size > 0.15 && this.isSlender() && !this.wrapsItsBones())) return undefined;
    const gapTo = ({ head, tail }: Bone): number =>
      Math.min(...[0, 0.5, 1].map((along) => this.gapTo(lerp(head, tail, along))));
    const nearest = maxBy(deformingBones(rig), (bone) => -gapTo(bone));
    const wrists = rig.humanoids.flatMap(({ arms }) => arms.map(({ end }) => end));
    return nearest && gapTo(nearest) < (isClear ? 0.05 : 0.015) * rig.size
      ? wrists.find((wrist) => carriedBy(rig, wrist)[nearest.index] && rig.bones[wrist].deforms)
      : undefined;
  }

  /** Whether it touches another shell, and stands clear of the body's own bones, as a blade on its hilt does. */
  isMountedOn(other: ShellFeatures): boolean {
    const { surface, rig, segmentation } = this.rigged;
    const reach = 0.005 * rig.size;
    // A coarse handle passes through a blade with no vertex of either near the other.
    const crosses = (v: number, onlyGroup: number): boolean =>
      neighboursOf(surface.topology, v).some((next) => {
        const [from, to] = [this.#pointAt(v), this.#pointAt(next)];
        return surface.bvh.cast(from, direction(from, to), { onlyGroup, far: distance(from, to) });
      });
    const touches = (a: ShellFeatures, b: ShellFeatures): boolean =>
      a.samples.some((v) => b.gapTo(this.#pointAt(v)) < reach || crosses(v, b.shell));
    return (
      gapBetween(this.bounds, other.bounds) < reach &&
      this.fractionWhere((v) => segmentation.depth[v] > 0.025 * rig.size) > 0.5 &&
      (touches(this, other) || touches(other, this)) &&
      !this.wrapsItsBones()
    );
  }
}
