import { inputError } from '../../core/errors.ts';
import { indicesWhere } from '../../core/numbers.ts';
import type { Vec3 } from '../../core/vector.ts';
import {
  cross,
  dot,
  lerp,
  mean,
  normalize,
  parameterAlong,
  perpendicularTo,
  scale,
  subtract,
} from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { indicesOfKeys, pickIndices } from '../../geometry/topology.ts';
import { selectPoints } from '../../geometry/welded-mesh.ts';
import type { Character } from '../../rig/character.ts';
import { constraintsOf } from '../../rig/constraints.ts';
import type { Surface } from '../../rig/surface.ts';
import { MEASURES_VERSION } from '../measures-version.ts';
import type { NameHints, Role } from '../names.ts';
import type { BodyParts } from '../plans/body-plan.ts';
import { choosePlan } from '../plans/registry.ts';
import { type BodyFrame, type Bone, boneNamed, hasEnd, indexRig, type Rig } from '../rig.ts';
import { findCarriers } from './carriers.ts';
import { findCreature } from './creature.ts';
import { labelCreature } from './creature-roles.ts';
import { attachDetachedFeet, attachTargets, findLoneControls, joinTrees } from './detached-bones.ts';
import { findExtents } from './extents.ts';
import { findFace } from './faces.ts';
import { findCreatureHands, findHands } from './hands.ts';
import { findHumanoids } from './humanoid.ts';
import { buildJointTree, type JointTree } from './joint-tree.ts';
import { endsInLeafBone, isLeafBone } from './leaf-bones.ts';
import { findProps } from './props.ts';
import { labelJoints } from './roles.ts';
import { findPlane, findTwins, namedLeft, type Plane } from './symmetry.ts';

/** What a user may say about a skeleton, over what is read from it. */
export interface RigOptions {
  /** Only these bones deform. */
  readonly bones?: readonly string[] | undefined;
  /** Roles by bone name, which override everything else. */
  readonly roles?: Readonly<Record<string, Role>> | undefined;
  /** Read and pose the skeleton as this version of the measures did, to compare with its baselines. */
  readonly measuresVersion?: number | undefined;
}

/** Enough vertices to tell where a fingertip ends. */
const SAMPLE_COUNT = 30_000;

function samplePoints(character: Character, surface: Surface): Float64Array {
  const stride = Math.ceil(surface.vertexCount / SAMPLE_COUNT);
  const solid = surface.shells.map(({ area }) => area >= 1e-5 * surface.totalArea);
  const skinned = character.meshes.map(
    ({ parentJoint }, mesh) => parentJoint === undefined && !surface.strayMeshes.includes(mesh),
  );
  const onSolid = indicesOfKeys(surface.shellOf, solid, stride);
  return selectPoints(
    surface.positions,
    pickIndices(onSolid, indicesOfKeys(pickIndices(surface.meshOf, onSolid), skinned)),
  );
}

function frameOfAnyRig(tree: JointTree, plane: Plane | undefined): BodyFrame {
  const centre = plane?.centre ?? mean(tree.heads);
  const across = plane?.normal ?? normalize(namedLeft(tree), [1, 0, 0]);
  const up = perpendicularTo(across, [0, 1, 0]);
  const head = tree.hints.findIndex((hint) => hint.role === 'head');
  const toHead = head < 0 ? 0 : dot(subtract(tree.heads[head], mean(tree.heads)), cross(across, up));
  const left = scale(across, Math.sign(dot(namedLeft(tree), across)) || Math.sign(toHead) || Math.sign(across[0]) || 1);
  return { left, up, forward: cross(left, up), centre };
}

/** The skeleton's bones and bodies, before the user's choices are applied. */
interface Reading extends BodyParts {
  readonly bones: readonly Bone[];
  readonly frame: BodyFrame;
}

const IDLE_ROLES: readonly Role[] = ['helper', 'root', 'tip'];

const isNamedFoot = ({ role, marksEnd }: NameHints): boolean => (role === 'foot' || role === 'hand') && !marksEnd;

function readBones(character: Character, surface: Surface, tree: JointTree, points: ArrayLike<number>): Reading {
  const { joints } = character;
  let humanoids = findHumanoids(tree, points);
  const mayBeCreature = humanoids.length === 0 && tree.measuresVersion >= 2;
  const lacksFeet = humanoids.length === 1 && !humanoids[0].legs.some(hasEnd);
  const feet = mayBeCreature || lacksFeet ? attachDetachedFeet(tree, joints, surface) : [];
  const isJoined = mayBeCreature && joinTrees(tree, surface);
  if (feet.length > 0 || isJoined) humanoids = findHumanoids(tree, points);
  if (tree.measuresVersion >= 2) attachTargets(tree);
  const plane =
    humanoids.length > 0 ? { normal: humanoids[0].frame.left, centre: humanoids[0].frame.centre } : findPlane(tree);
  const frame = humanoids[0]?.frame ?? frameOfAnyRig(tree, plane);
  const twins = findTwins(tree, plane);
  const props = findProps(tree, humanoids, surface);
  // A prop is no part of the hand or the trunk that carries it.
  tree.children = tree.children.map((children) => children.filter((child) => !props.has(child)));
  const { tails, next, isTip } = findExtents(tree, joints, humanoids, twins, props, { surface, points });
  // A paw on the ground has no mesh beyond it in the line of its leg, and is no end marker for all that.
  const paws = indicesWhere(joints.length, (joint) => mayBeCreature && isNamedFoot(tree.hints[joint]));
  for (const foot of [...feet, ...paws]) isTip[foot] = false;
  const hands = findHands(tree, humanoids, isTip, twins);
  const { roles, sides, mains } = labelJoints(tree, humanoids, hands);
  const carriers = findCarriers(
    tree,
    tails,
    humanoids,
    (joint) => roles[joint] !== undefined && roles[joint] !== 'root',
    surface,
  );
  const isFree = (joint: number): boolean =>
    (tree.parents[joint] < 0 || carriers.has(tree.parents[joint])) && !roles[joint] && !props.has(joint);
  const controls = tree.measuresVersion >= 2 ? findLoneControls(tree, isFree, isTip, humanoids, surface) : [];
  // A twist bone beside the chain has no mesh beyond it to measure: it runs on along its limb.
  const tailOf = (joint: number): Vec3 => {
    const main = mains[joint];
    if (main === joint || next[joint] >= 0) return tails[joint];
    return parameterAlong(tree.heads[joint], tree.heads[main], tails[main]) < 0.25
      ? lerp(tree.heads[main], tails[main], 0.5)
      : tails[main];
  };
  const bones = joints.map(({ name }, index): Bone => {
    const isHelper = tree.helper[index] || controls.includes(index);
    const idle = isHelper ? 'helper' : carriers.has(index) ? 'root' : isTip[index] ? 'tip' : undefined;
    return {
      index,
      name,
      head: tree.heads[index],
      tail: tailOf(index),
      parent: tree.parents[index],
      next: next[index],
      deforms: idle === undefined,
      role: idle ?? (roles[index] === 'root' ? 'other' : roles[index]) ?? 'other',
      side: sides[index],
      twin: twins[index],
      main: mains[index],
    };
  });
  return { bones, frame, humanoids, hands, creature: undefined };
}

/** Reads a skeleton again as an animal's, if it is no humanoid or hand and some body plan fits what is found. */
function asCreature(tree: JointTree, plain: Reading, points: ArrayLike<number>): Reading {
  if (tree.measuresVersion < 2 || choosePlan(plain) !== 'generic') return plain;
  const found = findCreature(tree, plain.bones, plain.frame, points);
  if (!found || choosePlan({ ...plain, ...found }) === 'generic') return plain;
  const { creature, frame } = found;
  const hands = findCreatureHands(
    tree,
    creature,
    frame,
    plain.bones.map(({ role }) => role === 'tip'),
  );
  return { bones: labelCreature(tree, plain.bones, creature, frame, hands), frame, humanoids: [], hands, creature };
}

/** Applies the user's roles and list of deforming bones, and gives a side to the twins that have none yet. */
function finishBones({ bones, frame }: Reading, { joints }: Character, options: RigOptions): Bone[] {
  const chosen = options.bones && new Set(options.bones.map((name) => boneNamed(bones, name)));
  if (chosen?.size === 0)
    throw inputError('invalid-option', 'The list of bones is empty. Name at least one, or leave the option out.');
  return bones.map((bone): Bone => {
    const { index, name, head, tail, twin } = bone;
    const role = (Object.hasOwn(options.roles ?? {}, name) ? options.roles?.[name] : undefined) ?? bone.role;
    const sideways = dot(subtract(mean([head, tail]), frame.centre), frame.left);
    return {
      ...bone,
      role,
      deforms: joints[index].deforms !== false && (chosen ? chosen.has(index) : !IDLE_ROLES.includes(role)),
      side: bone.side ?? (twin === index ? undefined : sideways > 0 ? 'left' : 'right'),
    };
  });
}

/**
 * Works out the bones of a character: their ends, roles and sides, which of them deform, and the body plan that they make.
 * `Analysis.rig` keeps the result.
 * @example analyseSkeleton(character, surface, {}).plan; // 'quadruped'
 */
export function analyseSkeleton(character: Character, surface: Surface, options: RigOptions): Rig {
  const { joints } = character;
  const { roles = {}, measuresVersion = MEASURES_VERSION } = options;
  const points = samplePoints(character, surface);
  const size = points.length > 0 ? surface.size : boundsOf(joints.flatMap((joint) => joint.bind.slice(12, 15))).size;
  const readWith = (given: Readonly<Record<string, Role>>): [JointTree, Reading] => {
    const tree = buildJointTree(character, surface, size, given, measuresVersion);
    return [tree, readBones(character, surface, tree, points)];
  };
  let [tree, plain] = readWith(roles);
  // Leaf bones tell where bones end, so they are set aside only where they have passed for a part of the body.
  if (measuresVersion >= 2 && plain.humanoids.some((body) => endsInLeafBone(joints, body))) {
    const leaves = joints.filter((_, joint) => isLeafBone(joints, joint)).map(({ name }) => [name, 'helper']);
    const again = readWith({ ...Object.fromEntries(leaves), ...roles });
    if (again[1].humanoids.length === plain.humanoids.length) [tree, plain] = again;
  }
  const reading = asCreature(tree, plain, points);
  const bones = finishBones(reading, character, options);
  if (!bones.some((bone) => bone.deforms))
    throw inputError(
      'not-applicable',
      (option) => `None of its bones deforms. Name the ones that should with ${option('bones')}.`,
    );
  const { humanoids, creature, frame } = reading;
  // An animal's jaw may hang from the end of its neck, beside the head.
  const faces = [...humanoids, { head: creature?.neck.at(-1) ?? creature?.head, frame }].flatMap((body) =>
    body.head === undefined ? [] : [findFace(tree, bones, body.head, body.frame)],
  );
  const constraints = measuresVersion >= 2 ? constraintsOf(character) : undefined;
  return indexRig({ ...reading, bones, faces, constraints, plan: choosePlan(reading), size, measuresVersion });
}
