// The bones that open a mouth, turn the eyes and close the lids, and the points about which they do it.

import { maxBy } from '../../core/numbers.ts';
import { addScaled, distance, dot, mean, type Vec3 } from '../../core/vector.ts';
import { lineage } from '../../rig/character.ts';
import { FACE_ROLES } from '../names.ts';
import type { BodyFrame, Bone, Eyelid, Face } from '../rig.ts';
import { type JointTree, subtree } from './joint-tree.ts';

const LID = /\b(eye)?lids?\b|uplid|lolid|blink|orbicularis 0?[34]/;
const UPPER = /\b(up|upper|top|t)\b|uplid|orbicularis 0?3/;
const LOWER = /\b(lo|low|lower|bot|bottom|down|b)\b|lolid|orbicularis 0?4/;

/** Those of some bones that no other of them carries. */
function topmost({ parents }: JointTree, bones: readonly Bone[]): Bone[] {
  const members = new Set(bones.map(({ index }) => index));
  return bones.filter(({ parent }) => !lineage(parents, parent).some((above) => members.has(above)));
}

/** A name without its first word if that is one letter: the `b` of `b_eyelid` is a prefix, and means no bottom lid. */
const stemOf = ({ hints }: JointTree, { index }: Bone): string => hints[index].stem.replace(/^\w /, '');

function findJaw(tree: JointTree, face: readonly Bone[], frame: BodyFrame): Face['jaw'] {
  const [jaw] = topmost(
    tree,
    face.filter(({ role, side }) => role === 'jaw' && !side),
  );
  if (!jaw) return undefined;
  // A face with no hierarchy, such as Rigify's, outlines the mandible with bones that start at its hinges.
  const outline = face.filter((bone) => bone.side && /\bjaw( \d+)?$/.test(stemOf(tree, bone)));
  const hinge = maxBy(outline, ({ head }) => dot(head, frame.up));
  const followers = face.filter((bone) => {
    const stem = stemOf(tree, bone);
    if (outline.includes(bone)) return bone !== hinge && bone.twin !== hinge?.index;
    return bone.role === 'tongue' || /\bchin\b/.test(stem) || (/lip|teeth/.test(stem) && LOWER.test(stem));
  });
  const above = lineage(tree.parents, jaw.index);
  const moving = topmost(tree, [jaw, ...followers.filter(({ index }) => !above.includes(index))]);
  return {
    bones: moving.map(({ index }) => index),
    pivot: hinge ? mean([hinge.head, tree.heads[hinge.twin]]) : jaw.head,
  };
}

/** Lids slide over the eyeball. With no eye bone, a ring of lids shows where that is, and a single lid turns in place. */
function eyeCentre(lid: Bone, ring: readonly Bone[], eyes: readonly Bone[], frame: BodyFrame): Vec3 {
  const eye = eyes.find(({ side }) => side === lid.side);
  if (eye) return eye.head;
  if (ring.length < 4) return lid.head;
  const centre = mean(ring.map(({ head }) => head));
  return addScaled(centre, frame.forward, -Math.max(...ring.map(({ head }) => distance(head, centre))));
}

function findLids(tree: JointTree, face: readonly Bone[], eyes: readonly Bone[], frame: BodyFrame): Eyelid[] {
  const lids = face.filter((bone) => LID.test(stemOf(tree, bone)));
  const [upper, lower] = [UPPER, LOWER].map((pattern) => lids.filter((bone) => pattern.test(stemOf(tree, bone))));
  // Beside named upper lids, the rest are the corners of the eye.
  const closing = upper.length > 0 ? [...upper, ...lower.filter((lid) => !upper.includes(lid))] : lids;
  return topmost(tree, closing).map((lid) => ({
    bone: lid.index,
    isUpper: upper.includes(lid) || !lower.includes(lid),
    pivot: eyeCentre(
      lid,
      lids.filter(({ side }) => side === lid.side),
      eyes,
      frame,
    ),
  }));
}

/**
 * The face on a head bone. Its lists are empty where the rig has no such bones.
 * @example findFace(tree, bones, humanoid.head, humanoid.frame).eyes.length; // 2
 */
export function findFace(tree: JointTree, bones: readonly Bone[], head: number, frame: BodyFrame): Face {
  const face = subtree(tree, head)
    .map((joint) => bones[joint])
    .filter(({ role }) => FACE_ROLES.includes(role));
  const eyes = topmost(
    tree,
    face.filter(({ role }) => role === 'eye'),
  );
  return {
    frame,
    jaw: findJaw(tree, face, frame),
    eyes: eyes.map(({ index }) => index),
    lids: findLids(tree, face, eyes, frame),
  };
}
