import { maxBy } from '../../core/numbers.ts';
import { distance, dot, subtract } from '../../core/vector.ts';
import { lineage } from '../../rig/character.ts';
import { FACE_ROLES, type Role } from '../names.ts';
import type { Appendage, BodyFrame, Bone, Creature, Hand } from '../rig.ts';
import { type JointTree, subtree } from './joint-tree.ts';
import { ARM_ROLES, LEG_ROLES } from './limbs.ts';

type EditableBone = { -readonly [Key in keyof Bone]: Bone[Key] };

/** Makes each bone from `from` down to `to` end at the next one. */
function linkChain(tree: JointTree, bones: EditableBone[], from: number, to: number): void {
  const line = lineage(tree.parents, to);
  for (let i = line.indexOf(from); i > 0; i--) {
    const [bone, child] = [bones[line[i]], bones[line[i - 1]]];
    if (distance(bone.head, child.head) > 1e-4 * tree.size) [bone.next, bone.tail] = [child.index, child.head];
  }
}

function labelAppendage(
  tree: JointTree,
  bones: EditableBone[],
  { kind, girdle, joints }: Appendage,
  setRole: (joints: readonly number[], role: Role) => void,
): void {
  const [root, last] = [girdle[0] ?? joints[0], joints[joints.length - 1]];
  setRole(subtree(tree, root), 'other');
  setRole(girdle, kind === 'hindleg' ? 'hips' : 'clavicle');
  linkChain(tree, bones, root, last);
  if (kind === 'wing' || kind === 'fin') {
    setRole(subtree(tree, joints[0]), kind);
    return;
  }
  if (joints.length > 2) setRole(subtree(tree, joints[2]), kind === 'arm' ? 'palm' : 'toe');
  joints.slice(0, 3).forEach((joint, i) => {
    setRole([joint], (kind === 'hindleg' ? LEG_ROLES : ARM_ROLES)[i]);
    const line = i < 2 && i + 1 < joints.length ? lineage(tree.parents, joints[i + 1]) : [];
    const twists = line.slice(1, Math.max(1, line.indexOf(joint)));
    setRole(twists, 'twist');
    for (const twist of twists) bones[twist].main = joint;
  });
}

/** Where the bones on a head's midline fork, the branch that ends lowest and runs forward is the jaw. */
function jawByShape(tree: JointTree, bones: readonly Bone[], head: number, frame: BodyFrame): number | undefined {
  const central = (joint: number): number[] =>
    tree.children[joint].filter((child) => bones[child].twin === child && tree.hints[child].role !== 'hair');
  let fork = head;
  while (central(fork).length === 1) fork = central(fork)[0];
  const endOf = (joint: number): Bone => bones[subtree(tree, joint).at(-1) as number];
  const lowest = maxBy(central(fork), (joint) => -dot(endOf(joint).tail, frame.up));
  if (lowest === undefined || bones[lowest].role === 'tip' || /nose|trunk|tongue|upper/.test(tree.hints[lowest].stem))
    return undefined;
  return dot(subtract(endOf(lowest).tail, bones[head].head), frame.forward) > 0 ? lowest : undefined;
}

/**
 * The bones of a creature with the roles, ends and twist bones that its anatomy gives them.
 * @example labelCreature(tree, bones, creature, frame, hands)[creature.tail[0]].role; // 'tail'
 */
export function labelCreature(
  tree: JointTree,
  plain: readonly Bone[],
  creature: Creature,
  frame: BodyFrame,
  hands: readonly Hand[],
): Bone[] {
  const { root, spine, neck, head, tail, appendages } = creature;
  const bones: EditableBone[] = plain.map((bone) => ({ ...bone }));
  const setRole = (joints: readonly number[], role: Role): void => {
    for (const joint of joints)
      if (!tree.certain[joint] && !['root', 'tip'].includes(bones[joint].role)) bones[joint].role = role;
  };
  for (const appendage of appendages) labelAppendage(tree, bones, appendage, setRole);
  for (const { name, bones: phalanges } of hands.flatMap(({ digits }) => digits)) setRole(phalanges, name);
  const hasLimbs = appendages.some(({ kind }) => kind !== 'fin');
  setRole([root], hasLimbs || tree.hints[root].role === 'hips' ? 'hips' : 'spine');
  setRole(spine, 'spine');
  if (hasLimbs) setRole(spine.slice(-1), 'chest');
  setRole(neck, 'neck');
  setRole(tail, 'tail');
  if (tail.length > 0) linkChain(tree, bones, tail[0], tail[tail.length - 1]);
  if (head === undefined) return bones;
  setRole([head], 'head');
  // The root of a serpent may as well run toward its tail, and keeps the end that it has.
  const towardHead = lineage(tree.parents, head);
  linkChain(tree, bones, hasLimbs ? root : towardHead[Math.max(0, towardHead.indexOf(root) - 1)], head);
  const onHead = head === root ? [] : subtree(tree, head).slice(1);
  setRole(
    onHead.filter((joint) => !['hair', ...FACE_ROLES].includes(bones[joint].role)),
    'other',
  );
  if (head === root || bones.some(({ role }) => role === 'jaw')) return bones;
  const beside = neck.length > 0 ? jawByShape(tree, bones, neck[neck.length - 1], frame) : undefined;
  const jaw = jawByShape(tree, bones, head, frame) ?? (bones[beside ?? head].role === 'face' ? beside : undefined);
  if (jaw !== undefined) setRole([jaw], 'jaw');
  return bones;
}
