import type { Analysis } from '../../anatomy/analysis.ts';
import { DigitAxis } from '../../anatomy/digit-axes.ts';
import type { Hand } from '../../anatomy/rig.ts';
import { carriedBy } from '../../anatomy/rig.ts';
import { listOf, smoothstep, sum } from '../../core/numbers.ts';
import { distance, pointAt } from '../../core/vector.ts';
import { percent } from '../../core/wording.ts';
import { hasNeighbour, indicesOfKeys } from '../../geometry/topology.ts';
import { dominantJoint, weightOfSet } from '../../rig/weights.ts';
import type { Observation } from './observation.ts';

interface FingerSkin {
  readonly axis: DigitAxis;
  readonly others: readonly DigitAxis[];
  readonly vertices: number[];
  /** A flag for each bone of another finger of this hand. */
  readonly foreign: boolean[];
}

function fingerSkins({ rig, segmentation, judged, surface }: Analysis, hand: Hand): FingerSkin[] {
  // A wand or a hilt in the fist lies nearest to the fingers, but much of it is far from any bone.
  const reach =
    0.35 *
    Math.max(
      ...hand.digits.flatMap(({ bones }) =>
        bones.map((bone) => distance(rig.bones[hand.wrist].head, rig.bones[bone].tail)),
      ),
    );
  const farArea = surface.shells.map(() => 0);
  for (const v of indicesOfKeys(segmentation.owner, carriedBy(rig, hand.wrist)))
    if (segmentation.depth[v] > reach) farArea[surface.shellOf[v]] += surface.areas[v];
  const isProp = (v: number): boolean => farArea[surface.shellOf[v]] > 0.2 * surface.shells[surface.shellOf[v]].area;
  const onDigits = rig.bones.map(({ index }) => hand.digits.some(({ bones }) => bones.includes(index)));
  const inHand = listOf(indicesOfKeys(segmentation.owner, onDigits)).filter(
    (v) => judged[v] && (rig.measuresVersion < 2 || !isProp(v)),
  );
  const axes = hand.digits.map((digit) => new DigitAxis(rig, digit));
  return axes.map((axis) => {
    const others = axes.filter((other) => other !== axis);
    // The thumb's first bone lies in the palm, and shares its skin with everything there.
    const bones = ({ digit }: DigitAxis): readonly number[] =>
      digit.name === 'thumb' && digit.bones.length > 2 ? digit.bones.slice(1) : digit.bones;
    const [own, foreign] = [bones(axis), others.flatMap(bones)];
    const isOwn = rig.bones.map(({ index }) => own.includes(index));
    return {
      axis,
      others,
      vertices: inHand.filter((v) => isOwn[segmentation.owner[v]]),
      foreign: rig.bones.map(({ index }) => foreign.includes(index)),
    };
  });
}

/** The fraction of the fingers' weight that other fingers hold. */
export function measureFingerBleed(analysis: Analysis): number {
  const { areas } = analysis.surface;
  const skins = analysis.rig.hands.flatMap((hand) => fingerSkins(analysis, hand));
  const bled = sum(
    skins.flatMap(({ vertices, foreign }) => vertices.map((v) => areas[v] * weightOfSet(analysis.weights, v, foreign))),
  );
  return bled / (sum(skins.flatMap(({ vertices }) => vertices.map((v) => areas[v]))) || 1);
}

/** How far along a finger its skin is joined to a neighbour's, as a fraction of its length. */
function webLength(
  { surface, segmentation, rig }: Analysis,
  { axis, vertices, foreign }: FingerSkin,
): { length: number; vertices: number[] } {
  const digits = rig.digitOf;
  const isFinger = rig.bones.map(({ index, role }) => foreign[index] && digits[index] >= 0 && role !== 'thumb');
  const isOnFinger = (v: number): boolean => isFinger[segmentation.owner[v]];
  const joined = vertices.filter((v) => hasNeighbour(surface.topology, v, isOnFinger));
  const alongs = new Map(joined.map((v) => [v, axis.arcAt(pointAt(surface.positions, v)) / axis.length]));
  joined.sort((a, b) => (alongs.get(b) as number) - (alongs.get(a) as number));
  return { length: Math.min(1, alongs.get(joined[0]) ?? 0), vertices: joined };
}

function observeFinger(analysis: Analysis, skin: FingerSkin): Observation[] {
  const { surface, weights, rig } = analysis;
  const { axis, others, vertices, foreign } = skin;
  const bone = axis.digit.bones[0];
  const web = webLength(analysis, skin);
  // Where two fingers are one skin the weights have to blend, so only what goes beyond that is bleed.
  const excess = (v: number): number => {
    const held = weightOfSet(weights, v, foreign);
    if (held === 0) return 0;
    const point = pointAt(surface.positions, v);
    const own = axis.distanceTo(point);
    const between = own / (own + Math.min(...others.map((other) => other.distanceTo(point))));
    const webbed = 1 - smoothstep(web.length + 0.05, web.length + 0.3, axis.arcAt(point) / axis.length);
    return Math.max(0, held - 0.55 * webbed * smoothstep(web.length > 0.6 ? 0.1 : 0.25, 0.45, between));
  };
  const bled = vertices
    .map((vertex) => ({ vertex, over: excess(vertex) }))
    .filter(({ over }) => over > 0.02)
    .sort((a, b) => b.over - a.over);
  const bleed =
    sum(bled.map(({ vertex, over }) => over * surface.areas[vertex])) /
    (sum(vertices.map((v) => surface.areas[v])) || 1);
  const finger = `${rig.bones[bone].side} ${axis.digit.name}${axis.digit.name === 'thumb' ? '' : ' finger'}`;
  const observations: Observation[] = [];
  if (bled.length > 0) {
    const worst = bled[0].vertex;
    const entries = [...weights.joints.subarray(weights.offsets[worst], weights.offsets[worst + 1])];
    const culprit = entries.find((joint) => foreign[joint]) ?? dominantJoint(weights, worst);
    observations.push({
      code: 'finger-bleed',
      value: bleed,
      bones: [culprit, bone],
      vertices: bled.map(({ vertex }) => vertex),
      misweights: bled.map(({ vertex, over }) => ({
        vertex,
        weight: over,
        holder: culprit,
        owner: analysis.segmentation.owner[vertex],
      })),
      message: `Other fingers hold ${percent(bleed)} of the ${finger}.`,
    });
  }
  if (web.vertices.length > 0 && axis.digit.name !== 'thumb') {
    // The knuckle lies in the palm, so the first third of a finger is always joined.
    const fused = Math.max(0, (web.length - 1 / 3) * 1.5);
    observations.push({
      code: 'fused-digits',
      value: fused,
      bones: [bone],
      vertices: web.vertices,
      message: `The ${finger} is joined to its neighbour over ${percent(web.length)} of its length.`,
    });
  }
  return observations;
}

/**
 * Fingers that hold each other's skin, or are one surface.
 * @example const observations = observeFingers(analysis);
 */
export function observeFingers(analysis: Analysis): Observation[] {
  return analysis.rig.hands.flatMap((hand) =>
    fingerSkins(analysis, hand).flatMap((skin) => observeFinger(analysis, skin)),
  );
}

/** A finger that is joined to a neighbour over this much of its length is part of a mitten. */
const MITTEN = 0.7;

/**
 * The bones of fingers that are one skin with their neighbours, where a rig may well leave some or all of them unused.
 * @example const isMitten = mittenBones(analysis).has(bone);
 */
export function mittenBones(analysis: Analysis): Set<number> {
  const skins = analysis.rig.hands.flatMap((hand) => fingerSkins(analysis, hand));
  return new Set(skins.flatMap((skin) => (webLength(analysis, skin).length > MITTEN ? skin.axis.digit.bones : [])));
}
