// What a bone's name says, in the styles of Rigify, Mixamo, Unreal, Auto-Rig Pro, Character Creator, Biped, VRoid and WebXR.

import { MEASURES_VERSION } from './measures-version.ts';

/** The character's own left or right. */
export type Side = 'left' | 'right';

/** The digits of a hand, in order. */
export const DIGITS = ['thumb', 'index', 'middle', 'ring', 'little'] as const;
/** One of `DIGITS`. */
export type DigitName = (typeof DIGITS)[number];

/** What a bone can be. A `root`, a `helper` and a `tip` (an end marker) do not deform. */
export const ROLES = [
  'hips',
  'spine',
  'chest',
  'neck',
  'head',
  'jaw',
  'eye',
  'tongue',
  'teeth',
  'face',
  'hair',
  'clavicle',
  'upper-arm',
  'forearm',
  'hand',
  'palm',
  ...DIGITS,
  'thigh',
  'shin',
  'foot',
  'toe',
  'twist',
  'tail',
  'wing',
  'fin',
  'root',
  'helper',
  'tip',
  'other',
] as const;
/** One of `ROLES`. */
export type Role = (typeof ROLES)[number];

/** The roles from the pelvis to the chest. */
export const TRUNK_ROLES: readonly Role[] = ['hips', 'spine', 'chest'];
/** The roles of the face. Lids, lips, brows and cheeks are all `face`. */
export const FACE_ROLES: readonly Role[] = ['jaw', 'eye', 'tongue', 'teeth', 'face'];

/**
 * Whether a role is a finger's or the thumb's.
 * @example isDigit('ring'); // true
 */
export function isDigit(role: Role | undefined): role is DigitName {
  return DIGITS.includes(role as DigitName);
}

/** What a name suggests. The skeleton's shape may overrule it. */
export interface NameHints {
  readonly role?: Role | undefined;
  readonly side?: Side | undefined;
  /** It is named as the end of a chain. */
  readonly marksEnd: boolean;
  /** The name without its side, which a bone shares with its mirror image. */
  readonly stem: string;
}

/** The first match wins. Each is tried on the name's words, joined by single spaces. */
const PATTERNS: readonly [RegExp, Role][] = [
  [
    /^(org|mch|vis|wgt|drv) |\b(ik|pole|target|ctrl|control|socket|locator|footsteps|attach|weapon)\b|slot\b|\bprop \d/,
    'helper',
  ],
  [
    /^(armature )?(root|master|origin|reference|trajectory)( joint| bone)?( \d+)*$|^(b|c|cc base|rl) (bone )?root( \d+)?$|^bip \d+$/,
    'root',
  ],
  [/twist|\broll\b/, 'twist'],
  [/hair|ponytail|\bbangs?\b|braid/, 'hair'],
  [/tongue/, 'tongue'],
  [/teeth|tooth/, 'teeth'],
  [/\bjaw\b/, 'jaw'],
  [
    /brow|\blids?\b|eyelid|blink|lip\b|\blips\b|cheek|\bnose\b|mouth|masseter|caninus|\bchin\b|forehead|temple|facial|\bface\b/,
    'face',
  ],
  [/\beye(ball)?\b/, 'eye'],
  [/\btoes?( ?base)?\b|\bball\b/, 'toe'],
  [/thumb|\bfinger 0\d?$/, 'thumb'],
  [/\bpalm\b/, 'palm'],
  [/index|pointer/, 'index'],
  [/\b(middle|mid)\b(?! (spine|back|chest))/, 'middle'],
  [/\bring\b/, 'ring'],
  [/pinky|pinkie|little|\blit\b/, 'little'],
  [/plate|armou?r|\bpad\b|sleeve|skirt|cloth|cape|share/, 'other'],
  [/\b(fore|lower|low|lo) ?arm\b|\barm lower\b|\belbow\b/, 'forearm'],
  [/\bup(per)? ?arm\b|\barm upper\b|\bshldr\b|humerus/, 'upper-arm'],
  [/\bhand\b|\bwrist\b/, 'hand'],
  [/clavicle|collar|scapula/, 'clavicle'],
  [/thigh|\bup(per)? ?leg\b|\bleg upper\b|femur/, 'thigh'],
  [/\bshin\b|calf|\b(lower|low|lo) ?leg\b|\bleg lower\b|\bknee\b/, 'shin'],
  [/\bfoot\b|\bankle\b/, 'foot'],
  [/\bhead\b/, 'head'],
  [/\bneck\b/, 'neck'],
  [/\bhips?\b|pelvis/, 'hips'],
  [/\btail\b/, 'tail'],
];

/** From version 2 of the measures on, these are tried first, unless the name is a helper's or hair's. */
const VERSION_2_PATTERNS: readonly [RegExp, Role][] = [
  // Each export from Blender adds an end marker to every leaf, and so to the last export's markers.
  [/\b(end|leaf|tip|nub) end$/, 'helper'],
  [/(pony|pig|twin) ?tails?\b/, 'hair'],
  [/\btong\b/, 'tongue'],
  [/\b(upper|top) ?jaw\b|\bjaw (upper|top|clench)\b|\bbelow jaw\b|\beyes? (offset|root|master|ref)\b/, 'face'],
  [/\b(lower ?)?jaw ?(bone|root)\b|\blowerjaw\b|\bmandible\b|\b(mouth|beak) lower$|\blower (mouth|beak)$/, 'jaw'],
  [/\b(oris|oculi|orbicularis|levator|risorius|temporalis)\b|^special \d/, 'face'],
  [/nasolabial|nostril|squint|eyelash|\b(up|lo)lid\b|\blips\b|\bc skull\b/, 'face'],
  [/\bwings?\b/, 'wing'],
  [/\b(fins?|flipper)\b/, 'fin'],
  [/^(def )?tail\b/, 'tail'],
];

const SIDE_WORDS: ReadonlyMap<string, Side> = new Map([
  ['l', 'left'],
  ['left', 'left'],
  ['lf', 'left'],
  ['左', 'left'],
  ['r', 'right'],
  ['right', 'right'],
  ['rt', 'right'],
  ['右', 'right'],
]);

/**
 * The lower-case words of a name, without its namespace. ASCII names avoid the Unicode pattern, which is slow to
 * compile.
 * @example wordsOf('mixamorig:LeftHandIndex1'); // ['left', 'hand', 'index', '1']
 */
export function wordsOf(name: string): string[] {
  return name
    .slice(0, 256)
    .replace(/^.*[:|]/, '')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/([A-Z])([A-Z][a-z])/g, '$1 $2')
    .replace(/(\d+|[左右])/g, ' $1 ')
    .toLowerCase()
    .split(/^[ -~]*$/.test(name) ? /[^a-z\d]+/ : /[^\p{L}\p{N}]+/u)
    .filter(Boolean);
}

function roleOfStem(stem: string, measuresVersion: number): Role | undefined {
  const firstOf = (patterns: typeof PATTERNS): Role | undefined =>
    patterns.find(([pattern]) => pattern.test(stem))?.[1];
  const role = firstOf(PATTERNS);
  return measuresVersion < 2 || role === 'helper' || role === 'hair' ? role : (firstOf(VERSION_2_PATTERNS) ?? role);
}

/**
 * The role and side that a bone's name suggests.
 * @example readName('DEF-upper_arm.L'); // { role: 'upper-arm', side: 'left', marksEnd: false, stem: 'def upper arm' }
 */
export function readName(name: string, measuresVersion: number = MEASURES_VERSION): NameHints {
  const words = wordsOf(name);
  const stem = words.filter((word) => !SIDE_WORDS.has(word)).join(' ');
  return {
    role: roleOfStem(stem, measuresVersion),
    side: SIDE_WORDS.get(words.find((word) => SIDE_WORDS.has(word)) ?? ''),
    marksEnd: /\b(end|leaf|tip|nub)\b/.test(stem),
    stem,
  };
}
