/** A value above `warning` warns and one above `error` fails; null turns that level off. */
export interface Limit {
  readonly warning?: number | null;
  readonly error?: number | null;
}

interface CodeEntry extends Limit {
  /** What its value measures. */
  readonly measures: string;
  readonly cause: string;
  /** A command with FILE, MESH and BONE to fill in, or why there is none. */
  readonly remedy: string;
}

export const FIX = 'skinproof fix FILE -o FILE';
export const FIX_ALL = 'skinproof fix FILE --warnings -o FILE';
const FINGERS = 'skinproof fingers FILE -o FILE';
const MISPLACED = 'weight out of place, times its share of the surface';

/** Every finding that the measures give, causes before symptoms, with its default limits. */
export const MEASURED_CODES = {
  unweighted: {
    measures: 'vertices',
    error: 0,
    cause: 'Binding or painting missed these vertices, so they stay behind or fall to the origin.',
    remedy: FIX,
  },
  'weight-sum': {
    measures: 'vertices',
    error: 0,
    cause: 'The weights were edited or exported without being normalised.',
    remedy: 'skinproof weights cleanup FILE -o FILE',
  },
  'too-many-influences': {
    measures: 'influences on one vertex',
    warning: 4,
    error: 8,
    cause: 'Engines drop the weakest influences past their limit, and the skin then moves differently.',
    remedy: 'skinproof weights limit FILE --max-influences LIMIT -o FILE',
  },
  'over-budget': {
    measures: 'bones that one mesh uses',
    warning: 256,
    cause: 'The mesh uses more bones than the engine can bind in one draw call.',
    remedy:
      'Weights alone will not mend this: split the mesh, or bind it again with fewer bones (skinproof bind FILE --overwrite --bones A,B -o FILE).',
  },
  'seam-split': {
    measures: 'share of the weight that differs between copies of a vertex',
    warning: 0.02,
    error: 0.1,
    cause: 'The two sides of a UV or normal seam were weighted apart, so the seam opens.',
    remedy: FIX,
  },
  'stray-influence': {
    measures: MISPLACED,
    warning: 0.00004,
    error: 0.00015,
    cause: 'An island of a far bone, as a slip of the brush or a transfer leaves.',
    remedy: FIX,
  },
  'cross-limb': {
    measures: MISPLACED,
    warning: 0.00004,
    error: 0.00015,
    cause: 'One side holds skin of the other, as where the limbs stood close when they were bound.',
    remedy: FIX,
  },
  'torso-pull': {
    measures: MISPLACED,
    warning: 0.00004,
    error: 0.00015,
    cause: 'The upper arm holds the chest wall; that belongs to the chest and clavicle.',
    remedy: FIX,
  },
  'hip-drag': {
    measures: MISPLACED,
    warning: 0.00004,
    error: 0.00015,
    cause: 'A leg moves the waist or belt; that belongs to the pelvis.',
    remedy: FIX,
  },
  'neck-drag': {
    measures: MISPLACED,
    warning: 0.00004,
    error: 0.0002,
    cause: 'The arm moves the neck or head.',
    remedy: FIX,
  },
  'collar-drag': {
    measures: MISPLACED,
    warning: 0.0002,
    error: 0.002,
    cause: 'The head moves the collar or shoulders.',
    remedy: FIX,
  },
  'finger-bleed': {
    measures: "share of a finger's weight that other fingers hold, away from the webs",
    warning: 0.007,
    error: 0.014,
    cause: 'Neighbouring fingers share weight, so one drags the next.',
    remedy: FINGERS,
  },
  'broken-chain': {
    measures: 'share of its own skin that a bone lacks',
    warning: 0.97,
    cause: 'A bone in the middle of a chain holds nothing, so the limb bends in the wrong place.',
    remedy: FIX,
  },
  'rigid-bend': {
    measures: 'RMS stretch of a rigid piece',
    warning: 0.02,
    cause: 'A plate or prop is blended over a joint.',
    remedy: 'skinproof weights attach FILE --mesh MESH --bone BONE -o FILE',
  },
  'cross-digit-tear': {
    measures: 'share of the surface that is torn between fingers',
    warning: 0,
    error: 0.00005,
    cause:
      'The weights change from one finger to the next within one ring of edges; they must be graded across the web.',
    remedy: FINGERS,
  },
  tear: {
    measures: 'share of the surface that is torn',
    warning: 0.0001,
    error: 0.004,
    cause: 'The weights change too abruptly between neighbouring vertices.',
    remedy: FIX_ALL,
  },
  'shell-gap': {
    measures: 'RMS slip of touching shells at a joint, as a share of the size',
    warning: 0.012,
    error: 0.15,
    cause: 'Layers that touch were bound apart; the outer should follow the one beneath.',
    remedy: FIX_ALL,
  },
  'poke-through': {
    measures: 'share of the surface that comes out through its cover',
    warning: 0.001,
    error: 0.03,
    cause: 'A layer does not follow the one beneath it.',
    remedy: FIX_ALL,
  },
  'armpit-collapse': {
    measures: 'share of the volume round the shoulder that is lost',
    warning: 0.3,
    error: 0.7,
    cause: 'The upper arm holds too much of the shoulder and chest wall.',
    remedy: FIX_ALL,
  },
  'twist-collapse': {
    measures: 'share of the volume round the joint that is lost',
    warning: 0.2,
    error: 0.6,
    cause: 'The twist is blended over a long stretch with no bone to carry it.',
    remedy: `${FIX_ALL} # Twist bones or dual-quaternion skinning cure it fully.`,
  },
  'volume-loss': {
    measures: 'share of the volume round the joint that is lost',
    warning: 0.33,
    error: 0.9,
    cause: 'The bend is spread too far along the limb.',
    remedy: FIX_ALL,
  },
  crease: {
    measures: 'RMS change of curvature round the joint, times its radius',
    warning: 6,
    cause: 'The bend sits on one edge loop.',
    remedy: FIX_ALL,
  },
  'self-intersection': {
    measures: 'depth, as a share of the size',
    warning: 0.04,
    cause: 'The two sides of a bent joint pass through each other.',
    remedy: `${FIX_ALL} # A thick limb at a deep bend needs a corrective shape as well.`,
  },
  asymmetry: {
    measures: 'share of the surface whose weights differ from its mirror image',
    warning: 0.01,
    cause: 'One side was edited and the other was not.',
    remedy: 'skinproof weights mirror FILE -o FILE',
  },
  'fused-digits': {
    measures: 'share of a finger that is joined to its neighbour',
    warning: 0.3,
    cause: 'The fingers are one surface, with nothing between them that could part.',
    remedy:
      'Weights cannot part them, only grade the web (skinproof fingers FILE -o FILE). Cut the fingers apart in the mesh.',
  },
  'too-few-loops': {
    measures: "length of the edges across a joint, over the limb's radius",
    warning: 2,
    cause: 'There are too few edge loops at the joint for it to bend smoothly.',
    remedy: 'Weights cannot mend this, as there are no vertices to take the bend. Add edge loops at the joint.',
  },
  'joint-misplaced': {
    measures: 'how far off centre, from 0 in the middle to 1 at the skin',
    warning: 0.75,
    cause: 'The limb turns about a point that is not in its middle.',
    remedy:
      'Weights cannot mend this, as they do not move the pivot. Move the joint to the middle of the limb and bind again.',
  },
} as const satisfies Record<string, CodeEntry>;

export type MeasuredCode = keyof typeof MEASURED_CODES;
export type BaselineCode = 'regression' | 'image-changed' | 'missing-baseline' | 'stale-baseline';
export type FindingCode = MeasuredCode | BaselineCode;

export const CODE_ORDER = Object.keys(MEASURED_CODES) as MeasuredCode[];

/** What the shape of the mesh or skeleton causes, which no weights can mend. */
export const BEYOND_WEIGHTS: readonly MeasuredCode[] = [
  'over-budget',
  'fused-digits',
  'too-few-loops',
  'joint-misplaced',
];

/** These can follow from another finding at the same place, and are then told as part of it. */
export const SYMPTOMS: readonly MeasuredCode[] = CODE_ORDER.slice(
  CODE_ORDER.indexOf('cross-digit-tear'),
  CODE_ORDER.indexOf('fused-digits'),
);

/** Something measured, before limits say whether it matters. */
export interface Observation {
  readonly code: MeasuredCode;
  readonly value: number;
  /** The bone at fault first. */
  readonly bones: readonly number[];
  /** Welded vertices, the worst first. */
  readonly vertices: readonly number[];
  readonly message: string;
  /** Where it shows; left out for what is in the weights themselves. */
  readonly pose?: string;
  /** Where it is not the mesh of its first vertex. */
  readonly mesh?: number;
}

export function percent(share: number): string {
  return `${Number((100 * share).toPrecision(2))}%`;
}

export function counted(count: number, one: string, many: string = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}
