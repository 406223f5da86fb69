// Cuts a mesh along seams and closes both sides. A thin strip along each seam is taken out, as by a saw, so that no old
// vertex moves and the two sides do not weld again.

import type { Fusion } from '../../anatomy/fusions.ts';
import { clamp, groupBy, maxBy, quantile, range, sum } from '../../core/numbers.ts';
import {
  addScaled,
  distance,
  distanceBetween,
  lerp,
  mean,
  normalize,
  parameterAlong,
  pointAt,
  scale,
  type Vec3,
} from '../../core/vector.ts';
import { fillHole, type Patch } from '../../geometry/fill-hole.ts';
import { KdTree } from '../../geometry/kd-tree.ts';
import { vertexNormals } from '../../geometry/normals.ts';
import type { Character } from '../../rig/character.ts';
import { attributesOf } from '../../rig/look.ts';
import type { Surface } from '../../rig/surface.ts';
import type { Blend } from './mesh-editor.ts';
import { type EdgeSplit, type SplitTriangle, splitEdges, triangleKey } from './split-edges.ts';

/** What a cut needs to know of a fusion. */
type Seam = Pick<Fusion, 'seam' | 'endsAtWeb' | 'inLining' | 'radius'>;

/** The gap between the two sides, in radii of the limb. */
const GAP = 0.06;
/** The most by which the edge of a cut is rounded off, in radii of the limb. */
const BEVEL = 0.12;
/** A cut keeps this fraction of an edge from its ends, which avoids slivers. */
const CLEARANCE = 0.25;
/** A cap's triangle takes its UVs from places on the rim that are at most this many steps apart. */
const UV_REACH = 6;
/** How many of the nearest places on the rim give a cap's vertex its colour, morph offsets and weights. */
const BLENDED = 16;

/** Where to cross each edge: the seam is pulled taut, which takes out the zigzag of the edges that it follows. */
function planSplits({ positions, topology }: Surface, { seam, endsAtWeb, radius }: Seam): EdgeSplit[] {
  const ends = seam.map(({ inner, outer }) => [pointAt(positions, inner), pointAt(positions, outer)]);
  const fractions = seam.map(() => 0.5);
  const at = (i: number): Vec3 => lerp(ends[i][0], ends[i][1], fractions[i]);
  const isEnd = (i: number): boolean => endsAtWeb && (i === 0 || i === seam.length - 1);
  for (let pass = 0; pass < 6; pass++) {
    for (const i of range(seam.length).filter((each) => !isEnd(each))) {
      const between = lerp(at((i + seam.length - 1) % seam.length), at((i + 1) % seam.length), 0.5);
      fractions[i] = clamp(parameterAlong(between, ends[i][0], ends[i][1]), CLEARANCE, 1 - CLEARANCE);
    }
  }
  // Where two sheets meet along an edge, the seam crosses it once in each.
  const passes = groupBy(seam.keys(), (i) => seam[i].edge);
  const splits = new Map(
    Array.from(passes, ([edge, places]): [number, EdgeSplit] => {
      const { inner, outer } = seam[places[0]];
      const middle = fractions[places[0]];
      const half = Math.min(0.6 * CLEARANCE, (GAP * radius) / 2 / distanceBetween(positions, inner, outer));
      // A triangle on the edge that is no part of the seam would be left with a slit.
      const stays = places.some(isEnd) || topology.edgeUses[edge] > 2 * places.length;
      return [edge, { from: inner, to: outer, fractions: stays ? [middle] : [middle - half, middle + half] }];
    }),
  );
  return seam.map(({ edge }) => splits.get(edge) as EdgeSplit);
}

/** A place on the boundary of a cap, with the step from it to the next. */
interface RimPlace {
  readonly position: Vec3;
  /** Absent on a chord, which crosses the inside of the mesh at the web, or a hole. */
  readonly split?: EdgeSplit;
  /** The triangle that the step runs through. */
  readonly wall?: SplitTriangle | undefined;
}

function rimOf(
  surface: Surface,
  { seam, endsAtWeb }: Seam,
  splits: readonly EdgeSplit[],
  walls: ReadonlyMap<string, SplitTriangle>,
  spacing: number,
): RimPlace[] {
  const points = splits.map(({ from, to, fractions }) =>
    lerp(pointAt(surface.positions, from), pointAt(surface.positions, to), sum(fractions) / fractions.length),
  );
  return seam.flatMap(({ triangle }, i): RimPlace[] => {
    const place = { position: points[i], split: splits[i] };
    const isLast = endsAtWeb && i === seam.length - 1;
    if (triangle >= 0 && !isLast)
      return [{ ...place, wall: walls.get(triangleKey(surface.triangles.subarray(3 * triangle, 3 * triangle + 3))) }];
    const next = points[(i + 1) % seam.length];
    // Without a vertex on it, the chord at the web could repeat an edge of the mesh.
    const steps = Math.max(2, Math.round(distance(points[i], next) / spacing));
    return [place, ...range(steps - 1).map((step) => ({ position: lerp(points[i], next, (step + 1) / steps) }))];
  });
}

/** Whether most of the stored triangles along a seam are wound against the welded surface, which faces outward. */
function isInsideOut(rim: readonly RimPlace[]): boolean {
  const agree = rim.flatMap(({ wall, split }) =>
    wall && split ? (wall.welded[(wall.welded.indexOf(split.from) + 1) % 3] === split.to ? 1 : -1) : [],
  );
  return sum(agree) < 0;
}

/** Spans a rim with one membrane, and adds it twice: for the limb, and for what the limb was joined to. */
function addCaps(rim: readonly RimPlace[], { points, triangles }: Patch, name: string, gap: number): void {
  const count = rim.length;
  const positions = Float64Array.from(points.flat());
  // The limb lies to the left of the seam, so the membrane's normals point into the limb.
  const normals = vertexNormals({ positions, triangles: Uint32Array.from(triangles.flat()) });
  const steps = range(count).filter((i) => rim[i].wall);
  const tree = new KdTree(positions, steps);
  const nearby = points.map((point) => tree.nearest(point, BLENDED));
  const wallAt = (step: number): SplitTriangle => rim[step].wall as SplitTriangle;
  /** The stored vertex at a place, as the triangle of a step has it. Side 0 is the limb's. */
  const storedAt = (step: number, place: number, side: number): number | undefined => {
    const { split } = rim[place];
    const vertices = split && rim[step].wall?.vertices.get(split);
    return vertices?.[Math.min(side, vertices.length - 1)];
  };
  /** Whether a short way along the rim leads from one step to another with no seam in the attributes. */
  const isNear = (from: number, to: number): boolean => {
    const [start, span] = [
      [from, (to - from + count) % count],
      [to, (from - to + count) % count],
    ].sort((a, b) => a[1] - b[1])[0];
    const continues = (step: number, next: number = (step + 1) % count): boolean =>
      rim[step].wall?.editor === rim[next].wall?.editor && storedAt(step, next, 0) === (storedAt(next, next, 0) ?? -1);
    return span <= UV_REACH && range(span).every((i) => continues((start + i) % count));
  };
  // The chord at the web belongs to both caps, as does a place that was not parted.
  const web = rim.reduce((last, { split }, i) => (split ? i : last), 0);
  const isShared = (v: number): boolean =>
    v < count && (rim[v].split?.fractions.length ?? (v > web ? rim[web].split?.fractions.length : 2)) === 1;

  const vertexFor = (v: number, step: number, givenSide: number): number => {
    const { editor } = wallAt(step);
    const side = isShared(v) ? 0 : givenSide;
    const own = v < count ? [step, v, (v + count - 1) % count].filter((each) => rim[each].wall?.editor === editor) : [];
    const [onRim] = own.filter((each) => isNear(step, each)).flatMap((each) => storedAt(each, v, side) ?? []);
    if (onRim !== undefined) return onRim;
    const isMapped = Object.keys(attributesOf(editor.mesh)).some((semantic) => semantic.startsWith('TEXCOORD'));
    const [anyCopy] = own.flatMap((each) => storedAt(each, v, side) ?? []);
    if (anyCopy !== undefined && !isMapped) return anyCopy;
    const near = nearby[v].filter(({ index }) => wallAt(index).editor === editor);
    const origin = near[0] && (!isMapped || isNear(step, near[0].index)) ? near[0].index : step;
    const source = storedAt(origin, origin, side) as number;
    const { split } = rim[v] ?? {};
    const rimCopy = [v, (v + count - 1) % count].find((each) => split && rim[each].wall);
    return editor.add(`${name} ${v} ${side} ${source}`, () => {
      const shares = near.map(({ index, distance: far }) => [index, 1 / (far + 0.01 * Math.abs(gap)) ** 3]);
      const total = sum(shares.map(([, share]) => share));
      const blend: Blend =
        anyCopy !== undefined || near.length === 0
          ? [[anyCopy ?? source, 1]]
          : shares.map(([index, share]) => [storedAt(index, index, side) as number, share / total]);
      const outward = scale(normalize(pointAt(normals, v), [0, 1, 0]), side === 0 ? -1 : 1);
      const twin =
        rimCopy === undefined ? undefined : wallAt(rimCopy).editor.added(storedAt(rimCopy, v, side) as number);
      return {
        position: twin?.position ?? addScaled(points[v], outward, isShared(v) ? 0 : -gap / 2),
        point: twin?.point ?? `${name} ${v} ${side}`,
        blend,
        patch: { normal: outward, source },
      };
    });
  };

  const insideOut = isInsideOut(rim);
  for (const corners of triangles) {
    const onRim = corners.find((v, i) => rim[v]?.wall && corners[(i + 1) % 3] === (v + 1) % count);
    const step = onRim ?? (maxBy(corners, (v) => -nearby[v][0].distance) as number);
    const anchor = onRim ?? nearby[step][0].index;
    for (const side of [0, 1]) {
      const stored = corners.map((v) => vertexFor(v, anchor, side));
      wallAt(anchor).editor.addTriangle(
        wallAt(anchor).triangle,
        (side === 0) === insideOut ? stored : stored.reverse(),
      );
    }
  }
}

/** Where the points of a rim go to take the sharp edge off both sides: toward the skin beside them, and into the cap. */
function bevel(
  surface: Surface,
  rim: readonly RimPlace[],
  { points, triangles }: Patch,
  most: number,
): [string, Vec3][] {
  const inner = rim.map((): Vec3[] => []);
  for (const corners of triangles)
    for (const v of corners)
      inner[v]?.push(...corners.filter((next) => next >= rim.length).map((next) => points[next]));
  return rim.flatMap(({ split, wall }, i) => {
    const stored = split && wall?.vertices.get(split);
    if (!split || !wall || stored?.length !== 2 || inner[i].length === 0) return [];
    return [split.from, split.to].map((skin, side): [string, Vec3] => {
      const { point, position } = wall.editor.added(stored[side]);
      const target = mean([position, pointAt(surface.positions, skin), mean(inner[i])]);
      return [point, lerp(position, target, Math.min(1, most / distance(position, target)))];
    });
  });
}

/**
 * Cuts along the seams of some fusions, which must not touch each other, and closes both sides of each cut.
 * @example const parted = cutSeams(character, analysis.surface, [fusion]);
 */
export function cutSeams(character: Character, surface: Surface, fusions: readonly Seam[]): Character {
  const plans = fusions.map((fusion) => planSplits(surface, fusion));
  const { editors, triangles } = splitEdges(character, surface, plans.flat());
  const moves = fusions.flatMap((fusion, index) => {
    const lengths = fusion.seam.map(({ inner, outer }) => distanceBetween(surface.positions, inner, outer));
    const spacing = clamp(1.2 * quantile(lengths, 0.5), 0.12 * fusion.radius, fusion.radius);
    // The caps of a lining face inward, and must lie behind those of the outer wall.
    const gap = (fusion.inLining ? -3 : 1) * GAP * fusion.radius;
    const rim = rimOf(surface, fusion, plans[index], triangles, spacing);
    const membrane = fillHole(
      rim.map(({ position }) => position),
      spacing,
    );
    addCaps(rim, membrane, `cap ${index}`, gap);
    return bevel(surface, rim, membrane, BEVEL * fusion.radius);
  });
  for (const editor of editors) editor.move(new Map(moves));
  return { ...character, meshes: editors.map((editor) => editor.finish()) };
}
