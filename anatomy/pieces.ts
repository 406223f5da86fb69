// What each shell is: one table of rules over its features.

import { maxBy, sum } from '../core/numbers.ts';
import { groupByKey, neighboursOf } from '../geometry/topology.ts';
import { coversFace, findHanging, veilsFace } from './hair.ts';
import { type MeshType, type PartTypes, typeAt } from './parts.ts';
import type { RiggedSurface } from './rigged-surface.ts';
import { ShellFeatures } from './shell-features.ts';

/** A `trinket` is small enough to take one set of weights, a `belt` goes round the waist. */
export type PieceKind = MeshType | 'trinket' | 'belt';

/** A shell, and what the bind takes it for. */
export interface Piece {
  readonly vertices: Uint32Array;
  readonly kind: PieceKind;
  /** The rule that decided its kind, in words for the user. */
  readonly reason: string;
  /** A piece follows those that rank above it. */
  readonly rank: number;
  /** The segments of a robot stand beside each other, and follow nothing. */
  readonly follows: boolean;
  /** The wrist of the hand that holds it, if it is a prop. */
  readonly holder?: number | undefined;
}

/** The type of a vertex, whether a name or the user said so, and whether the user did. */
export type TypeOf = (vertex: number) => { type: MeshType; stated: boolean; given?: boolean };

/**
 * The types of a character's welded vertices, as `findPieces` takes them.
 * @example const pieces = findPieces(analysis, typeOfVertices(analysis.types));
 */
export function typeOfVertices(types: PartTypes): TypeOf {
  return (v) => ({ type: typeAt(types, v), stated: types.stated[v] === 1, given: types.given[v] === 1 });
}

/** What the rules know of a shell beside its own shape. */
interface Facts {
  readonly shape: ShellFeatures;
  readonly type: MeshType;
  readonly stated: boolean;
  readonly given?: boolean;
  /** The shell with the most area. */
  readonly largest: number;
  /** It is closed round bones of its own. */
  readonly isSegment: boolean;
  /** Most of the character is made of segments. */
  readonly inRobot: boolean;
  readonly hangsFromHead: boolean;
  readonly holder: number | undefined;
}

/** A piece under this fraction of the character's size is small. */
const SMALL = 0.025;

/** The first rule that holds gives the kind. With no `kind`, it is the shell's own type. */
const RULES: readonly { kind?: PieceKind; reason: string; holds: (facts: Facts) => boolean }[] = [
  { kind: 'rigid', reason: 'a hand holds it', holds: ({ holder }) => holder !== undefined },
  {
    kind: 'hair',
    reason: 'it hangs from the head, though its mesh is named as skin',
    holds: ({ stated, given, type, hangsFromHead }) => stated && !given && type === 'body' && hangsFromHead,
  },
  { reason: 'its name or the config says so', holds: ({ stated, type }) => stated && type !== 'clothing' },
  {
    reason: 'it is the largest shell',
    holds: ({ shape, largest, isSegment }) => shape.shell === largest && !isSegment,
  },
  { kind: 'trinket', reason: 'it has no area', holds: ({ shape }) => shape.area === 0 },
  {
    kind: 'rigid',
    reason: 'it is small, and threaded on a bone',
    holds: ({ shape, stated, isSegment }) => !stated && shape.size < (isSegment ? 0.06 : SMALL) && shape.isThreaded(),
  },
  { kind: 'trinket', reason: 'it is small', holds: ({ shape, isSegment }) => !isSegment && shape.size < SMALL },
  {
    kind: 'belt',
    reason: 'it is a narrow band round the waist',
    holds: ({ shape, isSegment }) => !isSegment && shape.circlesWaist(),
  },
  { reason: 'its name or the config says so', holds: ({ stated }) => stated },
  {
    kind: 'rigid',
    reason: 'it is closed, and lies on one bone',
    holds: ({ shape, isSegment }) =>
      (isSegment || shape.isClosed) && shape.owners.values[0] > (isSegment ? 0.85 : 0.97),
  },
  {
    kind: 'rigid',
    reason: 'it is a segment of a jointed figure',
    holds: ({ shape, isSegment, inRobot }) => inRobot && isSegment && !shape.spansJoint(),
  },
  {
    kind: 'hair',
    reason: 'it hangs from the head, and leaves the face free',
    holds: ({ shape, hangsFromHead }) => hangsFromHead && !coversFace(shape.rigged, shape.shell),
  },
  {
    kind: 'hair',
    reason: 'it hangs from the head, over the face',
    holds: ({ shape, hangsFromHead, largest }) => hangsFromHead && veilsFace(shape.rigged, shape.shell, largest),
  },
  { kind: 'clothing', reason: 'no other rule holds, so it bends with what it lies on', holds: () => true },
];

/** The wrist that holds each shell. A prop may be made of several shells, of which only the grip is near the hand. */
function findHolders(shapes: readonly ShellFeatures[], mayBeProp: readonly boolean[]): (number | undefined)[] {
  const holders = shapes.map((shape, shell) => (mayBeProp[shell] ? shape.findHolder() : undefined));
  const held = shapes.filter(({ shell }) => holders[shell] !== undefined);
  for (const part of held)
    for (const shape of shapes) {
      if (holders[shape.shell] !== undefined || !mayBeProp[shape.shell] || !shape.isMountedOn(part)) continue;
      holders[shape.shell] = holders[part.shell];
      held.push(shape);
    }
  return holders;
}

/**
 * What each shell is, from its stated type or else from its shape and place, and why.
 * @example const { kind, reason } = findPieces(rigged, typeOf)[shell];
 */
export function findPieces(rigged: RiggedSurface, typeOf: TypeOf): Piece[] {
  const { shells, shellOf, totalArea } = rigged.surface;
  const members = groupByKey(shellOf, shells.length);
  const shapes = shells.map((_, shell) => new ShellFeatures(rigged, shell, neighboursOf(members, shell)));
  const types = shells.map(({ firstVertex }) => typeOf(firstVertex));
  const largest = maxBy(shells.keys(), (shell) => shells[shell].area) as number;
  const segments = shapes.map(
    (shape, shell) =>
      !types[shell].stated &&
      shape.area > 0 &&
      (shape.isClosed || shape.area < 0.005 * totalArea) &&
      shape.area < 0.3 * totalArea &&
      shape.wrapsItsBones(),
  );
  const inRobot = sum(shapes.map(({ area }, shell) => (segments[shell] ? area : 0))) > 0.7 * totalArea;
  const hanging = shells.length > 1 ? findHanging(rigged, (v) => typeOf(v).type) : [false];
  const holders = findHolders(
    shapes,
    types.map(({ stated, type }, shell) => !segments[shell] && shell !== largest && (!stated || type === 'rigid')),
  );
  return shapes.map((shape, shell) => {
    const [{ vertices, area }, holder, isSegment] = [shape, holders[shell], segments[shell]];
    const facts = {
      ...types[shell],
      shape,
      largest,
      isSegment,
      inRobot,
      hangsFromHead: hanging[shell],
      holder,
    };
    const { kind = facts.type, reason } = RULES.find(({ holds }) => holds(facts)) as (typeof RULES)[number];
    if (holder !== undefined) return { vertices, kind, reason, follows: false, rank: -Infinity, holder };
    // Rounded, so that the two pieces of a pair rank alike.
    const rank =
      (kind === 'body' ? 100 : kind === 'clothing' ? 50 : 0) + Math.round(4 * Math.log(area / totalArea + 1e-9)) / 4;
    return { vertices, kind, reason, follows: !isSegment, rank };
  });
}
