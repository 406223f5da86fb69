import type { Analysis } from '../../anatomy/analysis.ts';
import { readName } from '../../anatomy/names.ts';
import { type Bone, deformingBones, type Rig } from '../../anatomy/rig.ts';
import { maxBy } from '../../core/numbers.ts';
import { distance, distanceToSegment } from '../../core/vector.ts';
import { lineage } from '../../rig/character.ts';

/** How the joints of a source skeleton correspond to those of a target. */
export interface JointMatch {
  /** For each source joint, the target joint that takes its weights. */
  readonly jointOf: readonly number[];
  /** The same, but only where the two are one joint of the body. */
  readonly direct: readonly (number | undefined)[];
  readonly notes: readonly string[];
}

/**
 * Maps each source joint to a target joint: by name, else by role and side, else as its nearest matched ancestor.
 * @example const { jointOf } = matchJoints(new Analysis(body), new Analysis(coat));
 */
export function matchJoints(ofSource: Analysis, ofTarget: Analysis): JointMatch {
  const [source, target] = [ofSource.character, ofTarget.character];
  const plainName = (name: string): string => JSON.stringify({ ...readName(name), role: undefined });
  const named = source.joints.map(({ name }) =>
    [
      (joint: { name: string }): boolean => joint.name === name,
      (joint: { name: string }): boolean => plainName(joint.name) === plainName(name),
    ]
      .map((matches) => target.joints.findIndex(matches))
      .find((index) => index >= 0),
  );
  if (named.every((joint) => joint !== undefined)) return { jointOf: named, direct: named, notes: [] };
  const [from, to] = [ofSource.rig, ofTarget.rig];
  const sameRole = (bones: readonly Bone[], bone: Bone): Bone[] =>
    bones.filter((other) => other.deforms && other.role === bone.role && other.side === bone.side);
  const byRole = (bone: Bone): number | undefined => {
    if (['other', 'face', 'hair', 'twist', 'palm'].includes(bone.role)) return undefined;
    const fromRoot = (rig: Rig): Bone[] =>
      sameRole(rig.bones, bone).sort(
        (a, b) => lineage(rig.parents, a.index).length - lineage(rig.parents, b.index).length,
      );
    const [own, theirs] = [fromRoot(from), fromRoot(to)];
    return (
      own.length === theirs.length
        ? theirs[own.indexOf(bone)]
        : maxBy(theirs, (other) => -distance(other.head, bone.head))
    )?.index;
  };
  const direct = from.bones.map((bone) => named[bone.index] ?? byRole(bone));
  const jointOf = from.bones.map((bone) => {
    const inherited = lineage(from.parents, bone.index)
      .map((above) => direct[above])
      .find((joint) => joint !== undefined);
    return (
      inherited ??
      (maxBy(deformingBones(to), (other) => -distanceToSegment(bone.head, other.head, other.tail)) as Bone).index
    );
  });
  const merged = from.bones.filter((bone) => bone.deforms && direct[bone.index] === undefined).map(({ name }) => name);
  return {
    jointOf,
    direct,
    notes:
      merged.length > 0
        ? [`The target has no bone for ${merged.join(', ')}; their weights went to the bones above them.`]
        : [],
  };
}
