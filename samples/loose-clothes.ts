import { radians, range } from '../core/numbers.ts';
import { translationOf } from '../core/transform.ts';
import { pointAt, type Vec3 } from '../core/vector.ts';
import type { Character } from '../rig/character.ts';
import { assemble, type JointSketch, type MeshSketch, type Shape } from './assemble.ts';
import { humanoidSample } from './humanoid.ts';

/** A height, a half width and a half depth, in metres. */
type Ring = readonly [number, number, number];

/** A sheet round the upright axis, through some rings and over `degrees` about the back. */
function sheet(rings: readonly Ring[], degrees: number): Shape {
  const [columns, rows] = [Math.round(degrees / 10), 4 * (rings.length - 1)];
  const across = degrees === 360 ? columns : columns + 1;
  const points = range((rows + 1) * across).map((i): Vec3 => {
    const [row, angle] = [Math.floor(i / across) / 4, radians(degrees * ((i % across) / columns - 0.5))];
    const [above, below] = [rings[Math.floor(row)], rings[Math.ceil(row)]];
    const [y, width, depth] = above.map((value, axis) => value + (row % 1) * (below[axis] - value));
    return [width * Math.sin(angle), y, -depth * Math.cos(angle)];
  });
  const faces = range(rows * columns).map((i) => {
    const [start, column] = [Math.floor(i / columns) * across, i % columns];
    const [a, b] = [start + column, start + ((column + 1) % across)];
    return [a, b, b + across, a + across];
  });
  return { points, faces };
}

const PIECES = {
  skirt: {
    rings: [
      [1.06, 0.165, 0.118],
      [0.93, 0.21, 0.145],
      [0.72, 0.26, 0.19],
      [0.48, 0.3, 0.24],
    ],
    degrees: 360,
  },
  cape: {
    rings: [
      [1.47, 0.17, 0.11],
      [1.33, 0.23, 0.165],
      [1, 0.28, 0.22],
      [0.62, 0.36, 0.3],
    ],
    degrees: 120,
  },
  hair: {
    rings: [
      [1.805, 0.02, 0.02],
      [1.765, 0.085, 0.1],
      [1.67, 0.1, 0.118],
      [1.52, 0.09, 0.14],
      [1.28, 0.1, 0.2],
    ],
    degrees: 150,
  },
} as const;

/** What `looseClothesSample` can put on. */
export type LoosePiece = keyof typeof PIECES;

/**
 * The humanoid's body in a skirt, a cape and long hair. Their meshes have names that say nothing.
 * @example const dancer = looseClothesSample(['skirt']);
 */
export function looseClothesSample(worn: readonly LoosePiece[] = ['skirt', 'cape', 'hair']): Character {
  const { joints, meshes } = humanoidSample();
  const [{ positions, triangles }] = meshes;
  const places = range(positions.length / 3).map((v) => pointAt(positions, v));
  const firstAt = new Map(places.map((point, v) => [point.join(), v]));
  const used = [...firstAt.values()];
  const numberOf = new Map(used.map((v, i) => [places[v].join(), i]));
  const body: Shape = {
    points: used.map((v) => places[v]),
    faces: range(triangles.length / 3).map((t) =>
      pointAt(triangles, t).map((v) => numberOf.get(places[v].join()) as number),
    ),
  };
  const colours: Record<LoosePiece, Vec3> = {
    skirt: [0.2, 0.38, 0.7],
    cape: [0.65, 0.15, 0.15],
    hair: [0.3, 0.17, 0.08],
  };
  return assemble(
    'loose-clothes',
    joints.map(({ name, parent, bind }): JointSketch => [name, joints[parent]?.name, translationOf(bind)]),
    [
      { name: 'Body', shape: body, colour: [0.8, 0.6, 0.48] },
      ...worn.map(
        (piece, i): MeshSketch => ({
          name: `Piece${i + 1}`,
          shape: sheet(PIECES[piece].rings, PIECES[piece].degrees),
          colour: colours[piece],
        }),
      ),
    ],
  );
}
