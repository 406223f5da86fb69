// Guesses the body plan of a bare mesh, and its markers.

import { Analysis } from '../../anatomy/analysis.ts';
import { type CreatureMarkers, mapChains } from '../../anatomy/chain-markers.ts';
import {
  type AnyMarkers,
  faultOfMarkers,
  frameOfMarkers,
  type Markers,
  mapMarkers,
  mapSide,
  type SideMarkers,
  type WholeSide,
} from '../../anatomy/markers.ts';
import type { BodyFrame } from '../../anatomy/rig.ts';
import { reflect } from '../../anatomy/skeleton/symmetry.ts';
import { inputError, type Message } from '../../core/errors.ts';
import { indicesWhere } from '../../core/numbers.ts';
import { transformPoint } from '../../core/transform.ts';
import { distance, pointAt, type Vec3 } from '../../core/vector.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import type { Character } from '../../rig/character.ts';
import { bodyToWorld, flipped, inBodySpace, onMirrorPlane, withoutOneSided, withoutSkirts } from './body.ts';
import { type Body, type Candidate, confidenceIn, rankPlans } from './choose-plan.ts';
import { guessFingertips } from './fingertips.ts';
import { fitCreatures } from './fit-creature.ts';
import { fitHumanoid, type HumanoidFit, withArmsFromChest } from './fit-humanoid.ts';
import { turnedRound } from './frames.ts';
import { genericChains, humanoidChains } from './guess-chains.ts';
import { guessCreature } from './guess-creature.ts';
import { type BodyMarkers, guessHumanoid } from './guess-humanoid.ts';
import { feetAhead } from './guess-leg.ts';
import { armSurface } from './hand-region.ts';
import { handVolume } from './hand-volume.ts';
import { RigTarget } from './rig-target.ts';
import { ShapeView, shapeOf } from './shape.ts';
import { FORWARD, UP } from './sketch.ts';

/** Feet that point ahead or back by this fraction of the height show the facing. */
const CLEAR_FEET = 0.008;
/** Below this confidence the user is asked to check the plan. */
const SURE = 0.6;

const REMEDY: Message = (option) =>
  `For any other shape, make a skeleton and run "skinproof bind --skeleton FILE". For a humanoid, give ${option('markers')}, or place them in "skinproof studio".`;

/** Guessed markers, in world space. */
export interface Guess<Kind extends AnyMarkers = Markers> {
  readonly markers: Kind;
  /** How far the plan stands out from the others that fit, from 0 to 1. */
  readonly confidence: number;
  /** What the guess is unsure of. */
  readonly doubts: readonly string[];
}

/** From body space to the world, with the digits that matter at the body's size. */
function placeIn({ toWorld, shape }: ShapeView): (point: Vec3) => Vec3 {
  const digits = Math.max(0, 4 - Math.floor(Math.log10(shape.size)));
  return (point) => transformPoint(toWorld, point).map((value) => Number(value.toFixed(digits)) + 0) as unknown as Vec3;
}

function directionsOf({ up, forward }: BodyFrame): { up: Vec3; forward: Vec3 } {
  const rounded = (toward: Vec3): Vec3 => toward.map((value) => Number(value.toFixed(5)) + 0) as unknown as Vec3;
  return { up: rounded(up), forward: rounded(forward) };
}

/** Fingers are so thin that the smallest difference between the hands matters. */
function handsMatch(body: WeldedMesh, frame: BodyFrame, wrist: Vec3, reach: number): boolean {
  const world = transformPoint(bodyToWorld(frame), wrist);
  const ofHand = indicesWhere(
    body.vertexCount,
    (v) => v % Math.ceil(body.vertexCount / 20_000) === 0 && distance(pointAt(body.positions, v), world) < reach,
  );
  const plane = { normal: frame.left, centre: frame.centre };
  const unmatched = ofHand.filter(
    (v) => !body.bvh.nearest(reflect(pointAt(body.positions, v), plane), { far: 0.003 * reach }),
  );
  return unmatched.length <= 0.05 * ofHand.length;
}

/** Fits again without the separate pieces that mislead, where that is no worse: props, and a skirt that hides the legs. */
function undress(target: RigTarget, frame: BodyFrame): { body: WeldedMesh; fit: HumanoidFit } {
  const fitOf = (body: WeldedMesh): HumanoidFit =>
    withArmsFromChest(fitHumanoid(new ShapeView(body === target.body ? target.shape : shapeOf(body), frame)));
  let best = { body: target.body, fit: fitOf(target.body) };
  const attempt = (body: WeldedMesh): void => {
    if (!(body.totalArea > 0 && body.totalArea < 0.98 * best.body.totalArea)) return;
    const fit = fitOf(body);
    if (fit.score > 0.9 * best.fit.score) best = { body, fit };
  };
  attempt(withoutOneSided(best.body, { normal: frame.left, centre: frame.centre }));
  if (!best.fit.legs?.limbs.every(({ length }) => length > 0.2 * best.fit.height))
    attempt(withoutSkirts(best.body, frame));
  return best;
}

/** The markers of a fit. Where its legs or arms give markers that make no body, those are placed by proportion. */
function soundMarkers(found: HumanoidFit): BodyMarkers & { fit: HumanoidFit } {
  for (const dropped of [{}, { legs: undefined }, { arms: undefined }, { legs: undefined, arms: undefined }]) {
    const fit = { ...found, ...dropped };
    const markers = guessHumanoid(fit);
    const [left, right] = [markers.left, { ...mapSide(markers.left, flipped), ...markers.right }] as WholeSide[];
    const whole = { ...markers, left, right };
    if (!faultOfMarkers(whole, frameOfMarkers({ ...whole, up: UP, forward: FORWARD }))) return { ...markers, fit };
  }
  throw inputError(
    'not-applicable',
    (option) =>
      `Its joints cannot be placed as a humanoid's. Choose another ${option('body')}, or give ${option('markers')}.`,
  );
}

function guessPerson(target: RigTarget, stance: BodyFrame): Omit<Guess, 'confidence'> {
  const { body, fit: first } = undress(target, onMirrorPlane(target.body, stance));
  const lead = first.legs ? (first.legs.score ** 2 * feetAhead(first.view, first.legs.limbs)) / first.height : 0;
  const facing =
    lead < -CLEAR_FEET
      ? withArmsFromChest(fitHumanoid(new ShapeView(first.view.shape, turnedRound(first.view.frame))))
      : first;
  const { view } = facing;
  const { fit, left, right, ...centre } = soundMarkers(facing);
  const wholeRight = { ...mapSide(left, flipped), ...right };
  const mesh = inBodySpace(body, view.frame);
  const tipsOf = (side: SideMarkers): SideMarkers => {
    const { shoulder, elbow, wrist } = side as Record<string, Vec3>;
    const arm = armSurface(mesh, () => view, { ...centre, left, right: wholeRight }, elbow, wrist, shoulder);
    return fit.arms ? guessFingertips(handVolume(arm, elbow, wrist, shoulder)) : {};
  };
  const reach = 0.4 * distance(left.shoulder as Vec3, left.wrist as Vec3);
  const isMirrored = !right.wrist && handsMatch(body, view.frame, left.wrist as Vec3, reach);
  const ownRight = { ...right, ...(!isMirrored && tipsOf(wholeRight)) };
  const chains = humanoidChains(fit, centre.spineRoot, centre.neck);
  const markers = {
    ...directionsOf(view.frame),
    ...centre,
    left: { ...left, ...tipsOf(left) },
    ...(Object.keys(ownRight).length > 0 && { right: ownRight }),
    ...(Object.keys(chains).length > 0 && { chains }),
  };
  const doubts: [unknown, string][] = [
    [!fit.legs, 'The legs cannot be told apart, so their markers are placed by proportion. Check them.'],
    [!fit.arms, 'The arms cannot be told from the trunk, so their markers are placed by proportion. Check them.'],
    [Math.abs(lead) < CLEAR_FEET, 'The feet do not show which way it faces. Check "forward" in the markers.'],
  ];
  return {
    markers: mapMarkers(markers, placeIn(view)),
    doubts: doubts.flatMap(([holds, doubt]) => (holds ? doubt : [])),
  };
}

function guessAnimal({ body: mesh, shape }: RigTarget, { body, frame, creature }: Candidate): CreatureMarkers {
  const exact = new ShapeView(shape, creature ? onMirrorPlane(mesh, frame) : frame);
  const again = creature && fitCreatures(exact).find((fit) => fit.body === body);
  const fit = again && again.score > 0.9 * creature.score ? again : creature;
  const view = fit?.view ?? exact;
  return {
    body: fit?.body ?? 'generic',
    ...directionsOf(view.frame),
    chains: mapChains(fit && body !== 'generic' ? guessCreature(fit) : genericChains(view), placeIn(view)),
  };
}

/**
 * Finds the markers of a body in any pose, whichever axis is up and wherever it faces. With `auto` it chooses the plan.
 * @example const { markers, confidence } = guessBody(new RigTarget(new Analysis(mesh)), 'auto');
 */
export function guessBody(target: RigTarget, body: Body | 'auto'): Guess<AnyMarkers> {
  const ranked = rankPlans(target.shape);
  // A bird whose wings are folded shows none, and is built as any other animal on two legs.
  const chosen = [body, body === 'bird' && 'biped'].flatMap((name) =>
    ranked.filter((each) => name === 'auto' || each.body === name),
  )[0];
  if (!chosen)
    throw inputError(
      'not-applicable',
      (option) =>
        `No ${body} can be found in it. Choose another ${option('body')} (it looks most like a ${ranked[0].body} one), or give ${option('markers')}.`,
    );
  const confidence = confidenceIn(chosen, ranked);
  const { markers, doubts } =
    chosen.body === 'humanoid'
      ? guessPerson(target, chosen.frame)
      : { markers: guessAnimal(target, chosen), doubts: [] };
  const rival = ranked.find((other) => other !== chosen);
  const unsure =
    body === 'auto' && confidence < SURE && rival
      ? [`The ${rival.body} plan fits nearly as well. If it is the right one, choose it as the body.`]
      : [];
  return { markers, confidence, doubts: [...unsure, ...doubts] };
}

/**
 * Finds the markers of a humanoid, and refuses a shape that another plan fits better.
 * @example const { markers, doubts } = guessMarkers(character);
 */
export function guessMarkers(
  character: Character,
  target: RigTarget = new RigTarget(new Analysis(character)),
  remedy: Message = REMEDY,
): Guess {
  const ranked = rankPlans(target.shape);
  if (ranked[0].body !== 'humanoid')
    throw inputError(
      'not-applicable',
      (option) =>
        `It does not look like a humanoid: an upright body with a head, two legs and two arms. ${typeof remedy === 'string' ? remedy : remedy(option)}`,
    );
  return { ...guessPerson(target, ranked[0].frame), confidence: confidenceIn(ranked[0], ranked) };
}
