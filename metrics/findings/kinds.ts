// The registry of findings: one entry says all about one code.

/** A value above `warning` warns and one above `error` fails; null turns that level off. */
export interface Limit {
  readonly warning?: number | null;
  readonly error?: number | null;
}

/** The ways in which `fix` can change weights. `solver/repair/strategies.ts` has them. */
export type RepairName =
  | 'attach'
  | 'close-seams'
  | 'follow-layer'
  | 'inpaint'
  | 'inpaint-wider'
  | 'inpaint-widest'
  | 'limit'
  | 'mirror-left'
  | 'mirror-right'
  | 'normalise'
  | 'reassign'
  | 'reassign-wider'
  | 'rebind'
  | 'rebind-all'
  | 'rebind-limb'
  | 'remove-limb'
  | 'rebind-wider'
  | 'rebind-widest'
  | 'refit-slip'
  | 'refit-tears'
  | 'refit-volume'
  | 'remove-bone'
  | 'remove-bone-wider'
  | 'remove-other-fingers'
  | 'remove-other-fingers-wider'
  | 'smooth'
  | 'smooth-web'
  | 'smooth-wider'
  | 'solve-fingers'
  | 'solve-hand'
  | 'store-again';

/** One kind of finding, with its default limits. */
export interface FindingKind extends Limit {
  readonly code: string;
  /**
   * - `invalid`: the stored skin is broken, which hides other faults at its place.
   * - `budget`: the skin needs more than an engine has.
   * - `cause`: weights that are valid but wrong.
   * - `symptom`: what a pose shows. At the place of an error of the kinds above, it is told as part of that error.
   * - `shape`: the mesh or the skeleton is at fault.
   */
  readonly category: 'invalid' | 'budget' | 'cause' | 'symptom' | 'shape';
  /** The version of the measures that brought it, or last made it stricter. The default is 1. */
  readonly since?: number;
  /** What its value measures. */
  readonly measures: string;
  readonly cause: string;
  /** The remedy: a command with FILE, MESH, BONE and LIMIT to fill in, a sentence, or both. */
  readonly command?: string;
  readonly advice?: string;
  /** Default limits on the fraction of the radius that is lost, which apply until the user sets a limit on the value. */
  readonly pinch?: Limit;
  /** The least displacement for an error by default, as a fraction of the size, where it is not the usual one. With 0, any counts. */
  readonly visible?: number;
  /** The default limits hold at this displacement, and fall as it grows: a few vertices that fly far are as bad as many that sag. */
  readonly atDisplacement?: number;
  /** The same, but the default limits never rise above their given values. */
  readonly stricterFrom?: number;
  /** The heat map that shows it best, which its close-up in a report is coloured by. */
  readonly heatMap?: 'lag' | 'bend' | 'roughness' | 'pinch';
  /** Errors at different bones are separate findings. */
  readonly listedByBone?: boolean;
  /** What `fix` tries, the gentlest first. With none, weights cannot mend it. */
  readonly repairs: readonly RepairName[];
}

/** The commands that mend errors, and warnings too. */
export const FIX = 'skinproof fix FILE -o FILE';
export const FIX_ALL = 'skinproof fix FILE --warnings -o FILE';
const FINGERS = 'skinproof fingers FILE -o FILE';
const MISPLACED = {
  measures: 'weight out of place, times its fraction of the surface',
  warning: 0.00006,
  error: 0.00022,
  atDisplacement: 0.05,
} as const;
const DRAGGED = { ...MISPLACED, warning: 0.00004, error: 0.00009 } as const;
const TAKE_OFF = [
  'remove-bone',
  'inpaint',
  'remove-bone-wider',
  'inpaint-wider',
  'inpaint-widest',
  'rebind',
  'rebind-wider',
  'rebind-limb',
  'rebind-all',
] as const;

const HELPER_ADVICE = 'Where weights cannot help, "skinproof helpers" adds joints that keep the volume.';

/** Reports list findings in this order, and `fix` mends them in it: causes before symptoms. */
const KINDS = [
  {
    code: 'unweighted',
    category: 'invalid',
    visible: 0,
    measures: 'vertices',
    error: 0,
    cause: 'Binding or painting missed these vertices, so they stay behind or fall to the origin.',
    command: FIX,
    repairs: ['inpaint', 'inpaint-wider', 'rebind', 'rebind-wider'],
  },
  {
    code: 'weight-sum',
    category: 'invalid',
    visible: 0,
    measures: 'vertices',
    error: 0,
    cause: 'The weights were edited or exported without being normalised.',
    command: 'skinproof weights cleanup FILE -o FILE',
    repairs: ['normalise', 'inpaint'],
  },
  {
    code: 'invalid-skin',
    since: 2,
    visible: 0,
    category: 'invalid',
    measures: 'faults in how the skin is stored',
    error: 0,
    cause: 'The exporter wrote a skin that breaks the rules of its format, and engines read it in different ways.',
    command: FIX,
    repairs: ['store-again'],
  },
  {
    code: 'bind-pose-mismatch',
    since: 2,
    visible: 0,
    category: 'shape',
    measures: 'how far a joint is from its bind pose, over the most that a pose explains',
    warning: 1,
    error: 1.5,
    listedByBone: true,
    cause: 'A joint was moved or scaled after binding, or its inverse bind matrix is wrong.',
    advice:
      'Weights cannot mend this. Restore the joint in the source file, or bind the mesh there again, and export again.',
    repairs: [],
  },
  {
    code: 'too-many-influences',
    category: 'budget',
    visible: 0,
    measures: 'influences on one vertex',
    warning: 4,
    error: 8,
    cause: 'Engines drop the weakest influences past their limit, and the skin then moves differently.',
    command: 'skinproof weights limit FILE --max-influences LIMIT -o FILE',
    repairs: ['limit'],
  },
  {
    code: 'over-budget',
    category: 'budget',
    visible: 0,
    measures: 'bones that one mesh uses',
    warning: 256,
    cause: 'The mesh uses more bones than the engine can bind in one draw call.',
    advice:
      'Weights alone will not mend this: split the mesh, or bind it again with fewer bones (skinproof bind FILE --overwrite --bones A,B -o FILE).',
    repairs: [],
  },
  {
    code: 'seam-split',
    category: 'invalid',
    visible: 0.004,
    measures: 'fraction of the weight that differs between copies of a vertex',
    warning: 0.02,
    error: 0.1,
    cause: 'The two sides of a UV or normal seam were weighted apart, so the seam opens.',
    command: FIX,
    repairs: ['close-seams', 'inpaint', 'normalise'],
  },
  {
    code: 'lagging-skin',
    heatMap: 'lag',
    category: 'cause',
    since: 2,
    measures: "fraction of its bone's motion that the skin lacks, beyond the tail of a blend",
    warning: 0.12,
    error: 0.16,
    stricterFrom: 0.08,
    cause:
      'Skin was left on the bone above, as when a vertex group is lost or a mesh is bound before its bones are added.',
    command: FIX,
    repairs: ['rebind', 'rebind-wider', 'rebind-limb', 'reassign-wider', 'reassign', 'rebind-all'],
  },
  {
    code: 'stray-influence',
    category: 'cause',
    since: 2,
    ...MISPLACED,
    cause: 'An island of a far bone, as a slip of the brush or a transfer leaves.',
    command: FIX,
    listedByBone: true,
    repairs: TAKE_OFF,
  },
  {
    code: 'cross-limb',
    category: 'cause',
    since: 2,
    ...MISPLACED,
    cause: 'One side holds skin of the other, as where the limbs stood close when they were bound.',
    command: FIX,
    listedByBone: true,
    repairs: TAKE_OFF,
  },
  {
    code: 'torso-pull',
    category: 'cause',
    since: 2,
    ...DRAGGED,
    cause: 'The upper arm holds the chest wall; that belongs to the chest and clavicle.',
    command: FIX,
    repairs: TAKE_OFF,
  },
  {
    code: 'hip-drag',
    category: 'cause',
    since: 2,
    ...DRAGGED,
    cause: 'A leg moves the waist or belt; that belongs to the pelvis.',
    command: FIX,
    repairs: TAKE_OFF,
  },
  {
    code: 'neck-drag',
    category: 'cause',
    since: 2,
    ...DRAGGED,
    cause: 'The arm moves the neck, the head or the hair.',
    command: FIX,
    repairs: ['remove-limb', ...TAKE_OFF],
  },
  {
    code: 'collar-drag',
    category: 'cause',
    since: 2,
    ...MISPLACED,
    warning: 0.0004,
    error: 0.002,
    cause: 'The head moves the collar or shoulders.',
    command: FIX,
    repairs: TAKE_OFF,
  },
  {
    code: 'finger-bleed',
    category: 'cause',
    measures: "fraction of a finger's weight that other fingers hold, away from the webs",
    warning: 0.015,
    error: 0.035,
    cause: 'Neighbouring fingers share weight, so one drags the next.',
    command: FINGERS,
    repairs: [
      'remove-other-fingers',
      'inpaint',
      'remove-other-fingers-wider',
      'solve-fingers',
      'rebind',
      'rebind-wider',
    ],
  },
  {
    code: 'bend-misplaced',
    heatMap: 'bend',
    category: 'cause',
    since: 2,
    measures: "distance from the joint to the middle of its bend, over the bone's length plus its radius",
    warning: 0.11,
    error: 0.15,
    cause: 'The weights pass from one bone to the next away from the joint, as when the joint was moved after binding.',
    command: FIX,
    repairs: ['rebind', 'rebind-wider', 'reassign', 'rebind-limb'],
  },
  {
    code: 'soft-joint',
    heatMap: 'bend',
    category: 'cause',
    since: 2,
    measures: "width of the bend, over the bone's length plus two radii",
    warning: 1,
    error: 1.12,
    cause: 'The weights were smoothed too far along the limb.',
    command: FIX,
    repairs: ['rebind', 'rebind-wider', 'reassign', 'rebind-limb'],
  },
  {
    code: 'hard-joint',
    heatMap: 'bend',
    category: 'cause',
    since: 2,
    measures: 'fraction of the bend for each limb radius, where one ring of edges takes nearly all of it',
    warning: 0.3,
    error: 0.4,
    cause: 'The joint was never blended, though the mesh has edge loops to spread the bend over.',
    command: FIX,
    repairs: ['smooth', 'reassign', 'rebind', 'rebind-wider'],
  },
  {
    code: 'noisy-weights',
    heatMap: 'roughness',
    category: 'cause',
    since: 2,
    measures: "mean height of the spikes in the weights over a bone's skin",
    warning: 0.003,
    error: 0.005,
    cause:
      'Single vertices differ from those round them, as a transfer between unlike meshes or a speckled brush leaves.',
    command: FIX,
    repairs: ['inpaint', 'inpaint-wider', 'rebind', 'rebind-wider'],
  },
  {
    code: 'broken-chain',
    category: 'cause',
    measures: 'fraction of its own skin that a bone lacks',
    warning: 0.97,
    cause: 'A bone in the middle of a chain holds nothing, so the limb bends in the wrong place.',
    command: FIX,
    repairs: ['rebind', 'rebind-wider'],
  },
  {
    code: 'rigid-bend',
    category: 'cause',
    measures: 'RMS stretch of a rigid piece',
    warning: 0.02,
    cause: 'A plate or prop is blended over a joint.',
    command: 'skinproof weights attach FILE --mesh MESH --bone BONE -o FILE',
    listedByBone: true,
    repairs: ['attach'],
  },
  {
    code: 'cross-digit-tear',
    category: 'symptom',
    measures: 'fraction of the surface that is torn between fingers',
    warning: 0.00001,
    error: 0.00005,
    cause:
      'The weights change from one finger to the next within one ring of edges; they must be graded across the web.',
    command: FINGERS,
    repairs: ['solve-fingers', 'solve-hand', 'smooth-web'],
  },
  {
    code: 'tear',
    category: 'symptom',
    measures: 'fraction of the surface that is torn',
    warning: 0.0004,
    error: 0.004,
    cause: 'The weights change too abruptly between neighbouring vertices.',
    command: FIX_ALL,
    repairs: ['smooth', 'smooth-wider', 'refit-tears', 'rebind', 'rebind-wider'],
  },
  {
    code: 'shell-gap',
    category: 'symptom',
    measures: 'RMS slip of touching shells at a joint, as a fraction of the size',
    warning: 0.012,
    error: 0.15,
    cause: 'Layers that touch were bound apart; the outer should follow the one beneath.',
    command: FIX_ALL,
    repairs: ['follow-layer', 'refit-slip', 'rebind', 'rebind-wider'],
  },
  {
    code: 'poke-through',
    category: 'symptom',
    measures: 'fraction of the surface that comes out through its cover',
    warning: 0.001,
    error: 0.03,
    cause: 'A layer does not follow the one beneath it.',
    command: FIX_ALL,
    repairs: ['follow-layer', 'refit-slip', 'rebind', 'rebind-wider'],
  },
  {
    code: 'armpit-collapse',
    category: 'symptom',
    measures: 'fraction of the volume round the shoulder that is lost',
    warning: 0.3,
    error: 0.7,
    cause: 'The upper arm holds too much of the shoulder and chest wall.',
    command: FIX_ALL,
    advice: HELPER_ADVICE,
    repairs: ['refit-volume', 'rebind-widest'],
  },
  {
    code: 'twist-collapse',
    since: 2,
    heatMap: 'pinch',
    category: 'symptom',
    measures: 'fraction of the volume round the joint that is lost',
    warning: 0.33,
    error: 0.9,
    pinch: { warning: 0.35, error: 0.55 },
    cause: 'The twist is blended over a long stretch with no bone to carry it.',
    command: FIX_ALL,
    advice: 'Twist bones, which "skinproof helpers" adds, or dual-quaternion skinning cure it fully.',
    repairs: ['refit-volume', 'rebind-widest'],
  },
  {
    code: 'volume-loss',
    category: 'symptom',
    measures: 'fraction of the volume round the joint that is lost',
    warning: 0.33,
    error: 0.9,
    cause: 'The bend is spread too far along the limb.',
    command: FIX_ALL,
    advice: HELPER_ADVICE,
    repairs: ['refit-volume', 'rebind-widest'],
  },
  {
    code: 'crease',
    category: 'symptom',
    measures: 'RMS change of curvature round the joint, times its radius',
    warning: 7,
    cause: 'The bend sits on one edge loop.',
    command: FIX_ALL,
    repairs: ['smooth', 'smooth-wider', 'refit-tears', 'rebind', 'rebind-wider'],
  },
  {
    code: 'self-intersection',
    category: 'symptom',
    measures: 'depth, as a fraction of the size',
    warning: 0.125,
    cause: 'The two sides of a bent joint pass through each other.',
    command: FIX_ALL,
    advice: 'A thick limb at a deep bend needs a corrective shape as well.',
    repairs: ['refit-volume', 'rebind-widest'],
  },
  {
    code: 'asymmetry',
    category: 'symptom',
    measures: 'fraction of the surface whose weights differ from its mirror image',
    warning: 0.01,
    cause: 'One side was edited and the other was not.',
    command: 'skinproof weights mirror FILE -o FILE',
    repairs: ['mirror-left', 'mirror-right'],
  },
  {
    code: 'fused-digits',
    category: 'shape',
    measures: 'fraction of a finger that is joined to its neighbour',
    warning: 0.3,
    cause: 'The fingers are one surface, with nothing between them that could part.',
    advice:
      'Weights cannot part them, only grade the web (skinproof fingers FILE -o FILE). Cut them apart with: skinproof separate FILE -o FILE',
    repairs: [],
  },
  {
    code: 'fused-limb',
    category: 'shape',
    since: 2,
    measures: 'how far along an arm or a leg it is joined to another part, as a fraction of its length',
    warning: 0.33,
    cause: 'The limb is one solid with what lies beside it, so it draws a web of skin as it moves away.',
    command: 'skinproof separate FILE -o FILE',
    advice: 'Weights cannot part them. This cuts the mesh.',
    repairs: [],
  },
  {
    code: 'too-few-loops',
    category: 'shape',
    measures: "length of the edges across a joint, over the limb's radius",
    warning: 2,
    cause: 'There are too few edge loops at the joint for it to bend smoothly.',
    advice:
      'Weights cannot mend this, as there are no vertices to take the bend. Add edge loops with: skinproof refine FILE -o FILE',
    repairs: [],
  },
  {
    code: 'joint-misplaced',
    category: 'shape',
    measures: 'how far off centre, from 0 in the middle to 1 at the skin',
    warning: 0.75,
    cause: 'The limb turns about a point that is not in its middle.',
    advice:
      'Weights cannot mend this, as they do not move the pivot. Move the joint to the middle of the limb and bind again.',
    repairs: [],
  },
] as const satisfies readonly FindingKind[];

/** The code of a finding that comes from measuring the character. */
export type MeasuredCode = (typeof KINDS)[number]['code'];
/** The code of a finding that comes from comparing with a baseline. */
export type BaselineCode = 'regression' | 'image-changed' | 'rig-changed' | 'missing-baseline' | 'stale-baseline';
/** What a finding is about. */
export type FindingCode = MeasuredCode | BaselineCode;

/** The codes that measures give, in the order of reports. */
export const MEASURED_CODES: readonly MeasuredCode[] = KINDS.map(({ code }) => code);

/**
 * The registry's entry for a code.
 * @example const { warning, error } = kindOf('tear');
 */
export function kindOf(code: MeasuredCode): FindingKind {
  return KINDS[MEASURED_CODES.indexOf(code)];
}

/** Whether `fix` has anything to try on a finding. */
export function weightsCanMend(code: FindingCode): boolean {
  return KINDS.some((kind) => kind.code === code && kind.repairs.length > 0);
}

/** The text of a remedy. Advice follows a command as a shell comment, so that the whole can be pasted. */
export function remedyOf({ command, advice }: Pick<FindingKind, 'command' | 'advice'>): string {
  return [command, advice].filter(Boolean).join(' # ');
}

/**
 * The heat map that shows a finding best, if any does.
 * @example heatMapOf('lagging-skin'); // 'lag'
 */
export function heatMapOf(code: FindingCode): FindingKind['heatMap'] {
  return (KINDS as readonly FindingKind[]).find((kind) => kind.code === code)?.heatMap;
}
