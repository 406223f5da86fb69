import {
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
import { inputError } from '../../core/errors.ts';
import { indicesWhere } from '../../core/numbers.ts';
import { transformPoint } from '../../core/transform.ts';
import { distance, pointAt, type Vec3 } from '../../core/vector.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { bodyToWorld, flipped, inBodySpace, onMirrorPlane, withoutOneSided, withoutSkirts } from './body.ts';
import { guessFingertips } from './fingertips.ts';
import { fitHumanoid, type HumanoidFit, withArmsFromChest } from './fit-humanoid.ts';
import { turnedRound } from './frames.ts';
import { humanoidChains } from './guess-chains.ts';
import { type BodyMarkers, guessHumanoid } from './guess-humanoid.ts';
import { feetAhead } from './guess-leg.ts';
import { armSurface } from './hand-region.ts';
import { handVolume } from './hand-volume.ts';
import type { RigTarget } from './rig-target.ts';
import { ShapeView, shapeOf } from './shape.ts';
import { FORWARD, UP } from './sketch.ts';
import { directionsOf, placeIn } from './world-markers.ts';

/** Feet that point ahead or back by this many radii of a leg show the facing. */
const CLEAR_FEET = 0.2;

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

/**
 * The markers of a humanoid that stands in a frame, in world space, and what the guess is unsure of.
 * @example const { markers, doubts } = guessPerson(target, rankPlans(target.shape)[0].frame);
 */
export function guessPerson(target: RigTarget, stance: BodyFrame): { markers: Markers; doubts: string[] } {
  const { body, fit: first } = undress(target, onMirrorPlane(target.body, stance));
  const lead = first.legs ? first.legs.score ** 2 * feetAhead(first.view, first.legs.limbs) : 0;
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
  const shellAt = (point: Vec3): number | undefined => {
    const hit = body.bvh.nearest(transformPoint(view.toWorld, point));
    return hit && body.shellOf[body.triangles[3 * hit.triangle]];
  };
  const chains = humanoidChains(
    fit,
    centre.spineRoot,
    centre.neck,
    (point) => shellAt(point) === shellAt(centre.spineRoot),
  );
  const markers = {
    ...directionsOf(view.frame),
    ...centre,
    left: { ...left, ...tipsOf(left) },
    ...(Object.keys(ownRight).length > 0 && { right: ownRight }),
    ...(Object.keys(chains).length > 0 && { chains }),
  };
  const doubts: [unknown, string][] = [
    [!fit.legs, 'The legs cannot be told apart, so their markers are placed by proportion. Check them.'],
    [!fit.arms, 'The arms cannot be told from the trunk, so their markers are estimated. Check them.'],
    [Math.abs(lead) < CLEAR_FEET, 'The feet do not show which way it faces. Check "forward" in the markers.'],
  ];
  return {
    markers: mapMarkers(markers, placeIn(view)),
    doubts: doubts.flatMap(([holds, doubt]) => (holds ? doubt : [])),
  };
}
