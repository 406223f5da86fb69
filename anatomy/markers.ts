// The few points on a body from which its skeleton is built.

import { inputError } from '../core/errors.ts';
import { maxBy } from '../core/numbers.ts';
import {
  AXES,
  cross,
  distance,
  dot,
  length,
  mean,
  normalize,
  parameterAlong,
  reject,
  scale,
  subtract,
  type Vec3,
} from '../core/vector.ts';
import { type Chains, type CreatureMarkers, mapChains } from './chain-markers.ts';
import { DIGITS, type Side } from './names.ts';
import type { BodyFrame } from './rig.ts';
import { reflect } from './skeleton/symmetry.ts';

/** The markers on the midline, which are all required. */
export const CENTRE_MARKERS = ['chin', 'neck', 'spineRoot'] as const;
/** The markers that at least one side must have. */
export const NEEDED_SIDE_MARKERS = ['shoulder', 'wrist', 'ankle'] as const;
/** Those named after a digit mark its tip. */
export const SIDE_MARKERS = [...NEEDED_SIDE_MARKERS, 'elbow', 'hip', 'knee', ...DIGITS] as const;
const SIDES: readonly Side[] = ['left', 'right'];

/** The markers of one side, in metres. */
export type SideMarkers = { readonly [Name in (typeof SIDE_MARKERS)[number]]?: Vec3 | undefined };

/** Points in the character's own space: metres, Y up. A marker that one side lacks is mirrored from the other. */
export interface Markers extends Readonly<Record<(typeof CENTRE_MARKERS)[number], Vec3>> {
  /** The directions of the body. By default they follow from the markers. */
  readonly up?: Vec3 | undefined;
  readonly forward?: Vec3 | undefined;
  readonly left?: SideMarkers | undefined;
  readonly right?: SideMarkers | undefined;
  /** Further bones, such as a tail, wings or ears. */
  readonly chains?: Chains | undefined;
  readonly body?: 'humanoid' | undefined;
}

/** The markers of any body. Only a humanoid's have a chin. */
export type AnyMarkers = Markers | CreatureMarkers;

/** A side that has all its required markers. */
export type WholeSide = SideMarkers & Readonly<Record<(typeof NEEDED_SIDE_MARKERS)[number], Vec3>>;

/** Markers with both sides and both unit directions filled in. */
export interface WholeMarkers extends Markers {
  readonly up: Vec3;
  readonly forward: Vec3;
  readonly left: WholeSide;
  readonly right: WholeSide;
}

function nearestAxis(toward: Vec3): Vec3 {
  return maxBy(AXES, (axis) => dot(axis, toward)) as Vec3;
}

/**
 * The body's directions, as given or as the markers imply them.
 * @example frameOfMarkers(markers).up; // [0, 1, 0]
 */
export function frameOfMarkers({ up: givenUp, forward, neck, spineRoot, left = {}, right = {} }: Markers): BodyFrame {
  const up = normalize(givenUp ?? nearestAxis(subtract(neck, spineRoot)));
  const bothSides = left.shoulder && right.shoulder && reject(subtract(left.shoulder, right.shoulder), up);
  const oneSide = nearestAxis(reject(subtract(left.shoulder ?? neck, right.shoulder ?? neck), up));
  const toLeft = normalize(
    forward
      ? cross(up, forward)
      : bothSides && dot(normalize(bothSides), oneSide) < 0.99
        ? bothSides
        : reject(oneSide, up),
  );
  if (length(toLeft) === 0) throw inputError('invalid-file', '"up" and "forward" must be two different directions.');
  return { up, left: toLeft, forward: cross(toLeft, up), centre: scale(toLeft, dot(mean([neck, spineRoot]), toLeft)) };
}

/** One marker with its place in metres. */
export interface ListedMarker {
  readonly name: (typeof CENTRE_MARKERS | typeof SIDE_MARKERS)[number];
  readonly side?: Side | undefined;
  readonly point: Vec3;
}

/**
 * Whether a marker's name is that of a digit.
 * @example isFingertip('thumb'); // true
 */
export const isFingertip = (name: string): boolean => DIGITS.some((digit) => digit === name);

/**
 * The markers that are set, as a flat list.
 * @example listMarkers({ chin: [0, 1.6, 0.1] }); // [{ name: 'chin', point: [0, 1.6, 0.1] }]
 */
export function listMarkers(markers: Partial<Markers>): ListedMarker[] {
  return [
    ...CENTRE_MARKERS.map((name) => ({ name, point: markers[name] })),
    ...SIDES.flatMap((side) => SIDE_MARKERS.map((name) => ({ name, side, point: markers[side]?.[name] }))),
  ].flatMap(({ point, ...marker }) => (point ? [{ ...marker, point }] : []));
}

/**
 * Moves each marker of one side.
 * @example mapSide(markers.left, (point) => reflect(point, plane));
 */
export function mapSide(side: SideMarkers, change: (point: Vec3) => Vec3): SideMarkers {
  return Object.fromEntries(SIDE_MARKERS.flatMap((name) => (side[name] ? [[name, change(side[name])]] : [])));
}

/**
 * Moves every marker. `up` and `forward` stay as they are.
 * @example mapMarkers(markers, (point) => scale(point, 0.01));
 */
export function mapMarkers<Given extends Markers>(markers: Given, change: (point: Vec3) => Vec3): Given {
  const sides = SIDES.flatMap((side) => (markers[side] ? [[side, mapSide(markers[side], change)]] : []));
  return {
    ...markers,
    ...Object.fromEntries([...CENTRE_MARKERS.map((name) => [name, change(markers[name])]), ...sides]),
    ...(markers.chains && { chains: mapChains(markers.chains, change) }),
  };
}

const isBetween = (point: Vec3 | undefined, start: Vec3, end: Vec3): boolean =>
  !point || Math.abs(parameterAlong(point, start, end) - 0.5) < 0.4;

/**
 * The first reason why some markers make no body, if there is one.
 * @example faultOfMarkers(swapped, frame); // 'The chin is behind the neck. …'
 */
export function faultOfMarkers(
  { chin, neck, spineRoot, left, right }: Omit<WholeMarkers, 'up' | 'forward'>,
  frame: BodyFrame,
): string | undefined {
  const ahead = (a: Vec3, b: Vec3, toward: Vec3): number => dot(subtract(a, b), toward) / distance(neck, spineRoot);
  const rules: [boolean, string][] = [
    [
      ahead(neck, spineRoot, frame.up) > 0.5,
      'The neck must be above the spine root. Markers have Y up, unless "up" says otherwise.',
    ],
    [ahead(chin, neck, frame.up) > -0.15, 'The chin must not be below the neck.'],
    ...[left, right].flatMap(({ shoulder, elbow, wrist, hip = spineRoot, knee, ankle }, side): [boolean, string][] => [
      [isBetween(elbow, shoulder, wrist), `The ${SIDES[side]} elbow must be between its shoulder and its wrist.`],
      [isBetween(knee, hip, ankle), `The ${SIDES[side]} knee must be between its hip and its ankle.`],
      [ahead(spineRoot, ankle, frame.up) > 0.1, `The ${SIDES[side]} ankle must be below the spine root.`],
      [
        distance(shoulder, wrist) > 0.1 * distance(neck, spineRoot),
        `The ${SIDES[side]} wrist must be apart from its shoulder.`,
      ],
      [
        [shoulder, hip === spineRoot ? ankle : hip].every(
          (point) => ahead(point, frame.centre, scale(frame.left, side ? -1 : 1)) > 0,
        ),
        `The ${SIDES[side]} shoulder and leg must be on the character's own ${SIDES[side]}. Check them, and "forward".`,
      ],
    ]),
    [
      ahead(chin, neck, frame.forward) > -0.03,
      "The chin is behind the neck. Left and right are the character's own, and may be swapped.",
    ],
  ];
  return rules.find(([holds]) => !holds)?.[1];
}

/**
 * Fills in the directions and the mirrored markers, and refuses those that make no body.
 * @example completeMarkers({ chin, neck, spineRoot, left }).right.wrist;
 */
export function completeMarkers(markers: Markers): WholeMarkers {
  const missing = NEEDED_SIDE_MARKERS.find((name) => !markers.left?.[name] && !markers.right?.[name]);
  if (missing) throw inputError('invalid-file', `The marker "${missing}" is missing. Give it under "left" or "right".`);
  const frame = frameOfMarkers(markers);
  const sideFrom = (own: SideMarkers = {}, other: SideMarkers = {}): WholeSide => {
    const image = mapSide(other, (point) => reflect(point, { normal: frame.left, centre: frame.centre }));
    const { wrist = own.wrist as Vec3 } = image;
    // The mirror image of a fingertip says nothing of a hand that is held elsewhere.
    const applies = ([name, point]: [string, Vec3 | undefined]): boolean =>
      !isFingertip(name) || distance(wrist, own.wrist ?? wrist) < 0.5 * distance(wrist, point as Vec3);
    return {
      ...Object.fromEntries(Object.entries(image).filter(applies)),
      ...mapSide(own, (point) => point),
    } as WholeSide;
  };
  const { chin, neck, spineRoot, left, right } = markers;
  const whole = {
    up: frame.up,
    forward: frame.forward,
    chin,
    neck,
    spineRoot,
    left: sideFrom(left, right),
    right: sideFrom(right, left),
  };
  const fault = faultOfMarkers(whole, frame);
  if (fault) throw inputError('invalid-file', `The markers make no body. ${fault}`);
  return whole;
}
