import { Analysis } from '../../anatomy/analysis.ts';
import { type Markers, mapMarkers, mapSide, SIDE_MARKERS, type SideMarkers } from '../../anatomy/markers.ts';
import type { BodyFrame } from '../../anatomy/rig.ts';
import { type Plane, reflect } from '../../anatomy/skeleton/symmetry.ts';
import type { Message } from '../../core/errors.ts';
import { inputError } from '../../core/errors.ts';
import { indicesWhere, maxBy, range } from '../../core/numbers.ts';
import { transformPoint } from '../../core/transform.ts';
import type { Vec3 } from '../../core/vector.ts';
import { AXES, cross, distance, lerp, pointAt, scale } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import type { TriangleMesh } from '../../geometry/topology.ts';
import { fillHidden, voxelise } from '../../geometry/voxels.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import type { Character } from '../../rig/character.ts';
import { bodyToWorld, flipped, inBodySpace, mirrorPlanes, withoutOneSided, withoutSkirts } from './body.ts';
import { guessFingertips } from './fingertips.ts';
import { type Arm, guessArm } from './guess-arm.ts';
import { guessLeg, type Leg } from './guess-leg.ts';
import { handVolume } from './hand-volume.ts';
import { Relief } from './relief.ts';
import { RigTarget } from './rig-target.ts';

const RESOLUTION = 200;
/** Sides that agree to this fraction of the height are given as one, to be mirrored. */
const ALIKE = 0.03;
/** Sides that differ by this fraction of the height are not a pair of arms. */
const UNLIKE = 0.1;

const REMEDY: Message = (option) =>
  `For any other shape, make a skeleton and run "skinproof bind --skeleton FILE". For a humanoid, give ${option('markers')}, or place them in "skinproof studio".`;

/** Guessed markers, in world space. */
export interface Guess {
  readonly markers: Markers;
  /** What the guess is unsure of. */
  readonly doubts: readonly string[];
}

interface Figure {
  readonly frame: BodyFrame;
  readonly body: WeldedMesh;
  readonly halves: readonly { relief: Relief; arm: Arm; leg: Leg }[];
}

/** The head is one piece on the centre line, above the shoulders. */
function hasHead(relief: Relief, { shoulder, radius }: Arm): boolean {
  const room = relief.height - shoulder[1];
  return (
    room > Math.max(1.5 * radius, 0.07 * relief.height) &&
    room < 0.65 * relief.height &&
    relief.halfWidth(shoulder[1] + 0.5 * room) > 0
  );
}

function readFigure(whole: WeldedMesh, up: Vec3, plane: Plane, faces: number = 1): Figure | undefined {
  const left = scale(plane.normal, faces);
  const [frame, body] = [{ up, left, forward: cross(left, up), centre: plane.centre }, withoutOneSided(whole, plane)];
  const mesh = inBodySpace(body, frame);
  const { low, high } = boundsOf(mesh.positions);
  const [width, height, depth] = [0, 1, 2].map((axis) => high[axis] - low[axis]);
  if (!(depth < 0.9 * height && width < 2 * height && low[0] < 0 && high[0] > 0)) return undefined;
  const voxels = fillHidden(voxelise(mesh, RESOLUTION));
  const halves = [1, -1].flatMap((side) => {
    const relief = new Relief(voxels, side);
    const arm = guessArm(relief);
    const leg = arm && hasHead(relief, arm) && guessLeg(relief, arm);
    return arm && leg ? [{ relief, arm, leg }] : [];
  });
  const isPair =
    halves.length === 2 &&
    (['shoulder', 'wrist'] as const).every(
      (joint) => distance(halves[0].arm[joint], halves[1].arm[joint]) < UNLIKE * halves[0].relief.height,
    );
  return isPair ? { frame, body, halves } : undefined;
}

/** How far the feet stick out forward, as a fraction of the height. */
function feetAhead({ halves }: Figure): number {
  return (halves[0].leg.footAhead + halves[1].leg.footAhead) / 2 / halves[0].relief.height;
}

const CLEAR_FEET = 0.004;

const showsLegs = (figure: Figure | undefined): boolean => figure?.halves.every(({ leg }) => leg.seen) === true;

function facingForward(body: WeldedMesh, up: Vec3, plane: Plane): Figure | undefined {
  const first = readFigure(body, up, plane);
  // If the feet show no direction, assume glTF's convention, which is to face +Z.
  const backward =
    first && (Math.abs(feetAhead(first)) > CLEAR_FEET ? feetAhead(first) < 0 : first.frame.forward[2] < -0.5);
  return backward ? readFigure(body, up, plane, -1) : first;
}

function findFigure(whole: WeldedMesh): Figure | undefined {
  let skirted: Figure | undefined;
  for (const up of AXES) {
    for (const plane of mirrorPlanes(whole, up)) {
      const dressed = facingForward(whole, up, plane);
      const figure =
        dressed && !showsLegs(dressed) ? facingForward(withoutSkirts(whole, dressed.frame), up, plane) : dressed;
      if (showsLegs(figure)) return figure;
      if (up === AXES[0]) skirted ??= dressed;
    }
  }
  return skirted;
}

function guessCentreLine({ halves: [{ relief, arm, leg }] }: Figure): Pick<Markers, 'chin' | 'neck' | 'spineRoot'> {
  const [from, room] = [Math.round(arm.shoulder[1] + 0.6 * arm.radius), relief.height - arm.shoulder[1]];
  const rows = range(Math.ceil(0.4 * room))
    .map((step) => from + step)
    .filter((y) => relief.row(y)[0] > 0);
  const girthAt = (y: number): number => 2 * relief.halfWidth(y) + relief.row(y)[0];
  // A neck is narrower than the head above it. A body without one gets it low.
  const narrowing = (y: number): number =>
    girthAt(y) /
    Math.max(...range(Math.ceil(0.4 * room)).map((step) => girthAt(Math.min(y + step, relief.height - 1))));
  const narrowest = maxBy(rows, (y) => -narrowing(y) * (1 + (0.5 * (y - from)) / room)) ?? from;
  const frontAt = (y: number): number => relief.middle[relief.at(0, y)] + relief.row(y)[0] / 2;
  const chin =
    maxBy(
      rows.filter((y) => y >= narrowest),
      (y) => frontAt(y) - frontAt(narrowest) - 0.8 * (y - narrowest),
    ) ?? narrowest;
  const throat = relief.inside(0, narrowest);
  const base = lerp(relief.inside(0, arm.shoulder[1]), throat, 0.65);
  const root = relief.inside(0, leg.hip[1] + 0.06 * (arm.shoulder[1] - leg.hip[1]));
  return {
    chin: relief.toBodySpace([0, chin, Math.max(frontAt(chin), base[2])]),
    neck: relief.toBodySpace(base),
    spineRoot: relief.toBodySpace([0, root[1], (root[2] + leg.hip[2]) / 2]),
  };
}

/** Fingers are so thin that the smallest difference between the hands matters. */
function handsMatch({ body, frame }: Figure, { positions }: TriangleMesh, wrist: Vec3): boolean {
  const ofHand = indicesWhere(
    body.vertexCount,
    (v) => positions[3 * v] > wrist[0] && v % Math.ceil(body.vertexCount / 20_000) === 0,
  );
  const plane = { normal: frame.left, centre: frame.centre };
  return (
    ofHand.filter((v) => !body.bvh.nearest(reflect(pointAt(body.positions, v), plane), { far: 0.001 * wrist[0] }))
      .length <=
    0.05 * ofHand.length
  );
}

/**
 * Finds the markers of a humanoid in a T- or A-pose, whichever axis is up and wherever it faces.
 * @example const { markers, doubts } = guessMarkers(character);
 */
export function guessMarkers(
  character: Character,
  target: RigTarget = new RigTarget(new Analysis(character)),
  remedy: Message = REMEDY,
): Guess {
  const figure = findFigure(target.body);
  if (!figure)
    throw inputError(
      'not-applicable',
      (option) =>
        `It does not look like a humanoid in a T- or A-pose: a symmetric body with a head, two legs and two arms held away from it. ${typeof remedy === 'string' ? remedy : remedy(option)}`,
    );
  const { frame, halves } = figure;
  const mesh = inBodySpace(figure.body, frame);
  const { low, high } = boundsOf(mesh.positions);
  const [left, right] = halves.map(({ relief, arm, leg }) =>
    mapSide({ ...arm, ...leg }, (point) => relief.toBodySpace(point)),
  );
  const mirrored = mapSide(right, flipped);
  const pairs = SIDE_MARKERS.flatMap((name) =>
    left[name] && mirrored[name] ? [[name, left[name], mirrored[name]] as const] : [],
  );
  const tipsOf = ({ shoulder, elbow, wrist }: SideMarkers): SideMarkers =>
    guessFingertips(handVolume(mesh, elbow as Vec3, wrist as Vec3, shoulder as Vec3));
  // Only wrists and ankles are compared: they are found reliably, while a difference at a shoulder or hip is likely
  // noise.
  const alike = pairs.every(
    ([name, a, b]) => (name !== 'wrist' && name !== 'ankle') || distance(a, b) < ALIKE * (high[1] - low[1]),
  );
  const even: SideMarkers = Object.fromEntries(pairs.map(([name, a, b]) => [name, lerp(a, b, 0.5)]));
  const sides = !alike
    ? { left: { ...left, ...tipsOf(left) }, right: { ...right, ...tipsOf(right) } }
    : {
        left: { ...even, ...tipsOf(even) },
        ...(!handsMatch(figure, mesh, even.wrist as Vec3) && { right: tipsOf(mapSide(even, flipped)) }),
      };
  const rounded = (point: Vec3): Vec3 =>
    point.map(
      (value) => Number(value.toFixed(Math.max(0, 4 - Math.floor(Math.log10(high[1] - low[1]))))) + 0,
    ) as unknown as Vec3;
  const directionOf = (toward: Vec3): Vec3 => toward.map((value) => Number(value.toFixed(5)) + 0) as unknown as Vec3;
  const markers = { up: frame.up, forward: directionOf(frame.forward), ...guessCentreLine(figure), ...sides };
  return {
    markers: mapMarkers(markers, (point) => rounded(transformPoint(bodyToWorld(frame), point))),
    doubts: [
      ...(showsLegs(figure)
        ? []
        : ['The legs cannot be told apart, so their markers are placed by proportion. Check them.']),
      ...(Math.abs(feetAhead(figure)) > CLEAR_FEET
        ? []
        : ['The feet do not show which way it faces. Check "forward" in the markers.']),
    ],
  };
}
