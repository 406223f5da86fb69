// Bones that belong to one piece, such as a skirt's, a ponytail's or a shoulder plate's, and not to the body near them.

import { maxBy, sum } from '../core/numbers.ts';
import { distance, lerp, pointAt, type Vec3 } from '../core/vector.ts';
import { Bvh, nearestCorner } from '../geometry/bvh.ts';
import { SegmentSet } from '../geometry/segment-set.ts';
import { selectTriangles } from '../geometry/welded-mesh.ts';
import { wordsOf } from './names.ts';
import { findPieces, type Piece, type TypeOf } from './pieces.ts';
import { type Bone, deformingBones, type Rig, withIdleBones } from './rig.ts';
import { type RiggedSurface, rigSurface } from './rigged-surface.ts';
import { ShellFeatures } from './shell-features.ts';

/** The bones that hold only some pieces. */
export interface ClothBones {
  /** The same surface with a rig in which these bones do not deform. */
  readonly body: RiggedSurface;
  readonly pieces: readonly Piece[];
  /** For each shell, the bones that may hold it. */
  readonly ofShell: readonly (readonly Bone[])[];
}

/** Hair bones, and on a humanoid the bones of no known role that carry no part of the body. */
function findAccessories(rig: Rig): Bone[] {
  const isExtra = ({ role }: Bone): boolean => role === 'hair' || (role === 'other' && rig.humanoids.length > 0);
  const carriesBody = rig.bones.map((bone) => bone.deforms && !isExtra(bone));
  for (const bone of rig.order.toReversed())
    if (carriesBody[bone] && rig.parents[bone] >= 0) carriesBody[rig.parents[bone]] = true;
  return carriesBody.includes(true) ? deformingBones(rig).filter(({ index }) => !carriesBody[index]) : [];
}

function withoutBones({ surface, rig }: RiggedSurface, idle: readonly Bone[]): RiggedSurface {
  return rigSurface(
    surface,
    withIdleBones(rig, (bone) => idle.some(({ index }) => index === bone.index)),
  );
}

/**
 * Finds the bones that lie in a piece other than the skin, and the shells that they may hold: that piece, and others that
 * hang beside it, such as more strands of hair. It returns nothing if there is no such bone.
 * @example const body = findClothBones(rigged, typeOf)?.body ?? rigged;
 */
export function findClothBones(rigged: RiggedSurface, typeOf: TypeOf): ClothBones | undefined {
  const { surface, rig } = rigged;
  const accessories = surface.shells.length > 1 ? findAccessories(rig) : [];
  if (accessories.length === 0) return undefined;
  const bare = withoutBones(rigged, accessories);
  const pieces = findPieces(bare, typeOf);
  const shapes = pieces.map(({ vertices }, shell) => new ShellFeatures(bare, shell, vertices));
  const largest = maxBy(shapes, ({ area }) => area);
  const isSkin = shapes.map((shape, shell) => {
    const [{ kind }, { stated }] = [pieces[shell], typeOf(shape.vertices[0])];
    if (kind === 'body' && shape === largest) return true;
    if (kind === 'eyes' || kind === 'teeth' || kind === 'tongue') return true;
    return (kind === 'body' || (kind === 'clothing' && (!stated || shape === largest))) && shape.wrapsItsBones(true);
  });
  const worn = new Bvh({
    positions: surface.positions,
    triangles: selectTriangles(surface.triangles, (t) => !isSkin[surface.shellOf[surface.triangles[3 * t]]]),
  });
  // A bone that is named as hair's may lie nearer to the scalp than to its hair.
  const shellNear = (point: Vec3, { role }: Bone): number => {
    const bvh = role === 'hair' ? worn : surface.bvh;
    const hit = bvh.nearest(point, { far: (surface.bvh.nearest(point)?.distance ?? 0) + 0.03 * rig.size });
    return hit ? surface.shellOf[nearestCorner(bvh.triangles, hit)] : -1;
  };
  const homes = new Map<Bone, number[]>();
  for (const bone of accessories) {
    const points = [0.3, 0.5, 0.7].map((along) => lerp(bone.head, bone.tail, along));
    const own = points.map((point) => shellNear(point, bone)).filter((shell) => shell >= 0 && !isSkin[shell]);
    // A bone under clothes with no skin beneath, such as a breast's, lies deep in them.
    const liesInIt = (shell: number): boolean =>
      shapes[shell].isClosed ||
      shapes[shell].gapTo(points[1]) < 0.02 * rig.size + 0.15 * distance(bone.head, bone.tail);
    if (own.length >= 2 && (bone.role === 'hair' || own.some(liesInIt))) homes.set(bone, own);
  }
  // The root of a chain may start under the skin, but a belly that carries a belt is no part of it.
  for (const index of rig.order.toReversed()) {
    const [bone, parent] = [rig.bones[index], rig.bones[rig.parents[index]]];
    if (
      homes.has(bone) &&
      accessories.includes(parent) &&
      !homes.has(parent) &&
      wordsOf(parent.name)[0] === wordsOf(bone.name)[0]
    )
      homes.set(parent, homes.get(bone) as number[]);
  }
  if (homes.size === 0) return undefined;

  const bones = [...homes.keys()];
  const segments = new SegmentSet(bones);
  const isHome = shapes.map((_, shell) => bones.some((bone) => homes.get(bone)?.includes(shell)));
  const hangsBeside = (shape: ShellFeatures): boolean => {
    const { depth } = bare.segmentation;
    const points = shape.samples.map((v) => pointAt(surface.positions, v));
    if (shape.fractionWhere((v) => segments.measure(pointAt(surface.positions, v)) < depth[v]) < 0.3) return false;
    if (pieces[shape.shell].kind === 'hair') return true;
    const liesOnHome = points.map((point) => {
      const hit = surface.bvh.nearest(point, { skipGroup: shape.shell });
      return Number(hit !== undefined && isHome[surface.shellOf[nearestCorner(surface.triangles, hit)]]);
    });
    // Trousers under a skirt lie near it too, but within it.
    return sum(liesOnHome) > 0.5 * points.length && !shape.wrapsItsBones(true);
  };
  const ofShell = shapes.map((shape, shell) => {
    const { holder } = pieces[shell];
    if (isSkin[shell] || shape.area === 0) return [];
    // All parts of a prop go with the bone that lies in one of them.
    if (holder !== undefined)
      return bones.filter((bone) => homes.get(bone)?.some((home) => pieces[home].holder === holder));
    const isHair = pieces[shell].kind === 'hair';
    if (isHome[shell] && !isHair) return chainsOf(rig, bones, (bone) => homes.get(bone)?.includes(shell));
    return isHome[shell] || hangsBeside(shape) ? bones.filter((bone) => !isHair || sameKind(bone, shell)) : [];
  });
  function sameKind(bone: Bone, shell: number): boolean {
    return (
      bone.role === 'hair' || (homes.get(bone) ?? []).some((home) => home === shell || pieces[home].kind === 'hair')
    );
  }
  return { body: bones.length === accessories.length ? bare : withoutBones(rigged, bones), pieces, ofShell };
}

/** Those of some bones that are in one chain with a bone that passes a test. */
function chainsOf(rig: Rig, bones: readonly Bone[], test: (bone: Bone) => unknown): Bone[] {
  const rootOf = (bone: Bone): Bone => (bones.includes(rig.bones[bone.parent]) ? rootOf(rig.bones[bone.parent]) : bone);
  const roots = new Set(bones.filter(test).map(rootOf));
  return bones.filter((bone) => roots.has(rootOf(bone)));
}
