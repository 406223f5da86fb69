// Cloth and hair that hang loose. Cloth is told from the body by level sections: the body's go round the spine or round
// one leg, while a skirt's go round both legs and a cape's round nothing. That holds in a mesh of one shell too.

import { groupBy, indicesWhere, quantile, range, smoothstep, sum } from '../core/numbers.ts';
import { distance, distanceToSegment, dot, lerp, pointAt, subtract, type Vec3 } from '../core/vector.ts';
import { type ContourPoint, findContours } from '../geometry/contours.ts';
import { KdTree } from '../geometry/kd-tree.ts';
import { shortestPaths } from '../geometry/shortest-paths.ts';
import { connectedComponents } from '../geometry/topology.ts';
import type { Analysis } from './analysis.ts';
import { typeAt } from './parts.ts';
import { carriedBy, endOfLimb, type Humanoid } from './rig.ts';

/** All that hangs loose in one way: a skirt or the tails of a coat from the hips, a cape from the back, hair from the head. */
export interface Drape {
  readonly kind: 'skirt' | 'cape' | 'hair';
  /** The height along the body's up axis at which it comes loose, in metres. */
  readonly top: number;
  /** A point on the upright axis that it hangs round. */
  readonly centre: Vec3;
  /** For each of its vertices, from 0 where it is held by the body to 1 where it is free. */
  readonly freedom: ReadonlyMap<number, number>;
}

const LEVELS = 48;
/** The least lengths worth a chain, as fractions of the character's size: below the hips, the cape's top and the skull. */
const LEAST_LENGTH = { skirt: 0.09, cape: 0.15, hair: 0.035 } as const;
/** Narrower cloth than this fraction of the size is a strap. */
const LEAST_WIDTH = 0.08;
/** A skirt ends below this fraction of the thigh, which the seat of a pair of trousers does not. */
const LEAST_HEM = 0.42;
/** A section goes round a bone if it leaves no wider opening than this, in radians. */
const WIDEST_OPENING = 0.7 * Math.PI;
/** Cloth that is joined to the body comes free over this fraction of the size, and carries what lies as near to it. */
const MARGIN = 0.03;

/** A point of a section: how far to the left, and how far forward. */
type Flat = readonly [number, number];

function goesRound(section: readonly Flat[], [x, z]: Flat): boolean {
  const angles = Float64Array.from(section, (point) => Math.atan2(point[0] - x, point[1] - z)).sort();
  return angles.every((angle, i) => (angles[i + 1] ?? angles[0] + 2 * Math.PI) - angle < WIDEST_OPENING);
}

/** How deep a section is midway between two points, and how deep at most, both across the line that joins them. */
function depthsBetween(section: readonly Flat[], a: Flat, b: Flat): { middle: number; most: number } {
  const span = Math.hypot(b[0] - a[0], b[1] - a[1]) || 1;
  const [ux, uz] = [(b[0] - a[0]) / span, (b[1] - a[1]) / span];
  const local = section.map(([x, z]) => [
    (x - a[0]) * ux + (z - a[1]) * uz - span / 2,
    (z - a[1]) * ux - (x - a[0]) * uz,
  ]);
  const nearMiddle = (side: number): number =>
    local
      .filter(([, w]) => side * w > 0)
      .reduce((best, point) => (Math.abs(point[0]) < Math.abs(best[0]) ? point : best), [Infinity, 0])[1];
  const across = local.map(([, w]) => w);
  return { middle: nearMiddle(1) - nearMiddle(-1), most: quantile(across, 1) - quantile(across, 0) };
}

/** Where a line of joints that runs downward passes a height, or its nearer end. */
function pointAtHeight(line: readonly Vec3[], up: Vec3, height: number): Vec3 {
  const below = line.findIndex((point) => dot(point, up) < height);
  if (below <= 0) return line.at(below) as Vec3;
  const [from, to] = [dot(line[below - 1], up), dot(line[below], up)];
  return lerp(line[below - 1], line[below], (height - from) / (to - from));
}

/** Whether a vertex could be loose: no part of an arm, of something rigid, or of what has bones of its own already. */
function candidateTest({ rig, segmentation, types, surface }: Analysis): (vertex: number) => boolean {
  const hasOwn = rig.bones.map(({ role }) => ['other', 'hair', 'tail'].includes(role));
  return (v: number): boolean =>
    !hasOwn[segmentation.owner[v]] &&
    ['body', 'clothing', 'hair'].includes(typeAt(types, v)) &&
    !surface.strayMeshes.includes(surface.meshOf[v]);
}

/** For each vertex: 1 for cloth, -1 for the body, and 0 where no section says. */
function markSections(analysis: Analysis, body: Humanoid, heights: Float64Array): Int8Array {
  const { surface, rig, segmentation, hair } = analysis;
  const { left, up, forward } = body.frame;
  const headOf = (bone: number): Vec3 => rig.bones[bone].head;
  const legs = body.legs.map((leg) => [headOf(leg.upper), headOf(leg.lower), endOfLimb(rig, leg)]);
  const spine = [body.hips, ...body.spine, ...body.neck].map(headOf).reverse();
  const [bottom, hips] = [2, 0].map((joint) => sum(legs.map((leg) => dot(leg[joint], up))) / 2);
  const step = (Math.max(...body.arms.map(({ upper }) => dot(headOf(upper), up)), hips) - bottom) / (LEVELS - 1);
  const inArms = carriedBy(rig, ...body.arms.map(({ upper }) => upper));
  const isCandidate = candidateTest(analysis);
  const flatten = (point: Vec3): Flat => [dot(point, left), dot(point, forward)];

  const classify = (contour: readonly ContourPoint[], height: number): number => {
    const most = (test: (v: number) => unknown): boolean =>
      2 * contour.filter(({ vertex }) => test(vertex)).length > contour.length;
    if (most((v) => hair[v] || !isCandidate(v))) return -1;
    const section = contour.map(({ point }) => flatten(point));
    const [a, b] = legs.map((leg) => flatten(pointAtHeight(leg, up, height)));
    const [from, to] = [0, 1].map((end) =>
      quantile(
        section.map(([x]) => x),
        end,
      ),
    );
    const middle = height < hips ? (a[0] + b[0]) / 2 : flatten(pointAtHeight(spine, up, height))[0];
    const isWide = from < middle - 0.25 * Math.abs(a[0] - b[0]) && to > middle + 0.25 * Math.abs(a[0] - b[0]);
    if (height >= hips) {
      if (goesRound(section, flatten(pointAtHeight(spine, up, height)))) return -1;
      // A rucksack is as wide as a cape, but not as thin.
      const depths = section.filter(([x]) => Math.abs(x - middle) < 0.25 * (to - from)).map(([, z]) => z);
      if (isWide) return quantile(depths, 1) - quantile(depths, 0) > 0.3 * (to - from) ? -1 : 1;
    } else {
      const legsInside = [a, b].filter((leg) => goesRound(section, leg)).length;
      const { middle: waist, most: depth } = depthsBetween(section, a, b);
      // Legs that touch make one section, which is pinched between them.
      if (legsInside === 2) return waist > 0.7 * depth ? 1 : -1;
      // A low pelvis lies between the legs, and cloth beside them.
      const isBetween =
        from > Math.min(a[0], b[0]) && to < Math.max(a[0], b[0]) && goesRound(section, [middle, (a[1] + b[1]) / 2]);
      if (isWide) return isBetween ? -1 : 1;
      if (legsInside === 1) return -1;
    }
    return most((v) => inArms[segmentation.owner[v]]) ? -1 : 0;
  };

  const [marks, offsets] = [new Int8Array(surface.vertexCount), new Float32Array(surface.vertexCount).fill(Infinity)];
  findContours(
    surface,
    heights.map((height) => (height - bottom) / step),
    LEVELS,
  ).forEach((contours, level) => {
    for (const contour of contours) {
      const mark = classify(contour, bottom + level * step);
      for (const { vertex, offset } of mark === 0 ? [] : contour)
        if (offset < offsets[vertex]) [marks[vertex], offsets[vertex]] = [mark, offset];
    }
  });
  return marks;
}

/** Adds to a drape the shells, among some vertices, that lie on it. */
function carryTrims({ surface, rig }: Analysis, freedom: Map<number, number>, others: readonly number[]): void {
  const tree = new KdTree(surface.positions, [...freedom.keys()]);
  for (const trim of groupBy(others, (v) => surface.shellOf[v]).values()) {
    const under = trim.map((v) => tree.nearest(pointAt(surface.positions, v), 1)[0]);
    if (
      quantile(
        under.map((near) => near.distance),
        0.5,
      ) >
      MARGIN * rig.size
    )
      continue;
    for (const [i, v] of trim.entries()) freedom.set(v, freedom.get(under[i].index) as number);
  }
}

function findCloth(analysis: Analysis, body: Humanoid, heights: Float64Array): Drape[] {
  const { surface, rig } = analysis;
  const { positions, topology, vertexCount, shellOf } = surface;
  const marks = markSections(analysis, body, heights);
  const { seedOf } = shortestPaths(
    positions,
    topology,
    indicesWhere(vertexCount, (v) => marks[v]),
  );
  const [hip, knee] = [body.legs[0].upper, body.legs[0].lower].map((bone) => rig.bones[bone].head);
  const hips = dot(hip, body.frame.up);
  const shoulders = Math.max(...body.arms.map(({ upper }) => dot(rig.bones[upper].head, body.frame.up)), hips);
  const lowestHem = hips - Math.max(LEAST_HEM * distance(hip, knee), LEAST_LENGTH.skirt * rig.size);
  const pieces = connectedComponents(
    topology,
    indicesWhere(vertexCount, (v) => marks[seedOf[v]] === 1),
  ).flatMap((vertices) => {
    const [low, high] = [0, 1].map((end) =>
      quantile(
        vertices.map((v) => heights[v]),
        end,
      ),
    );
    const isCape = high > (hips + shoulders) / 2;
    const isLong = isCape
      ? Math.min(high, shoulders) - low > LEAST_LENGTH.cape * rig.size
      : low < lowestHem && high > lowestHem;
    const width = sum(vertices.map((v) => surface.areas[v])) / (high - low);
    return isLong && width > LEAST_WIDTH * rig.size
      ? [{ kind: isCape ? ('cape' as const) : ('skirt' as const), vertices, top: Math.min(high, shoulders) }]
      : [];
  });
  const marked = new Set(shellOf.filter((_, v) => marks[v] !== 0));
  return [...groupBy(pieces, ({ kind }) => kind)].map(([kind, members]) => {
    const cloth = new Set(members.flatMap(({ vertices }) => vertices));
    const held = indicesWhere(vertexCount, (v) => !cloth.has(v));
    const { distances } = shortestPaths(positions, topology, held, { limit: MARGIN * rig.size });
    const freedom = new Map([...cloth].map((v) => [v, smoothstep(0, MARGIN * rig.size, distances[v])]));
    // Buttons and trims are shells of their own, too small to be either cloth or body.
    carryTrims(
      analysis,
      freedom,
      held.filter((v) => !marked.has(shellOf[v])),
    );
    const top = kind === 'skirt' ? hips : Math.max(...members.map((piece) => piece.top));
    return { kind, top, centre: lerp(hip, rig.bones[body.legs[1].upper].head, 0.5), freedom };
  });
}

function findLongHair(analysis: Analysis, { head, frame }: Humanoid, heights: Float64Array): Drape[] {
  if (head === undefined) return [];
  const { surface, rig, hair, types } = analysis;
  const skull = rig.bones[head];
  const [base, length] = [dot(skull.head, frame.up), dot(subtract(skull.tail, skull.head), frame.up)];
  const isCandidate = candidateTest(analysis);
  // A head that is a shell of its own has a neck, which hangs as low as hair does.
  const face = surface.bvh.cast(lerp(skull.head, skull.tail, 0.15), frame.forward, { facing: 'back' });
  const faceShell = face ? surface.shellOf[surface.triangles[3 * face.triangle]] : -1;
  const isHair = (v: number): boolean =>
    hair[v] === 1 && (typeAt(types, v) === 'hair' || (!types.stated[v] && surface.shellOf[v] !== faceShell));
  const top = base + 0.3 * length;
  const shells = [...groupBy(range(surface.vertexCount).filter(isHair), (v) => surface.shellOf[v]).values()];
  const hanging = (vertices: readonly number[], below: number): number[] => vertices.filter((v) => heights[v] < below);
  // Unless it is known to be hair, it must grow from the skull, which a scarf or a strap round the neck does not.
  const isRooted = (shell: readonly number[]): boolean =>
    typeAt(types, shell[0]) === 'hair' ||
    shell.some(
      (v) => heights[v] > top && distanceToSegment(pointAt(surface.positions, v), skull.head, skull.tail) < length,
    );
  const strands = shells
    .filter((shell) => hanging(shell, base).length > 0 && isRooted(shell) && shell.every(isCandidate))
    .flat();
  if (hanging(strands, base - LEAST_LENGTH.hair * rig.size).length === 0) return [];
  const freedom = new Map(strands.map((v) => [v, 1]));
  carryTrims(
    analysis,
    freedom,
    shells.flat().filter((v) => !freedom.has(v) && isCandidate(v)),
  );
  return [{ kind: 'hair', top, centre: skull.head, freedom }];
}

/**
 * The skirt, cape and long hair of a humanoid, as far as it has them and they have no bones of their own.
 * @example const kinds = findDrapes(analysis, analysis.rig.humanoids[0]).map(({ kind }) => kind);
 */
export function findDrapes(analysis: Analysis, body: Humanoid): Drape[] {
  const { positions, vertexCount } = analysis.surface;
  const heights = Float64Array.from(range(vertexCount), (v) => dot(pointAt(positions, v), body.frame.up));
  return [
    ...(body.legs.length === 2 ? findCloth(analysis, body, heights) : []),
    ...findLongHair(analysis, body, heights),
  ];
}
