// The face of a humanoid: jaw, mouth, eyes and lids. Heat goes by the nearest bone, which in a face is seldom the right one.

import { coversFace } from '../../anatomy/hair.ts';
import { findMouth, type Mouth } from '../../anatomy/mouth.ts';
import { FACE_ROLES } from '../../anatomy/names.ts';
import type { TypeOf } from '../../anatomy/pieces.ts';
import { type Bone, carriedBy, type Face, type Rig } from '../../anatomy/rig.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { indicesWhere, maxBy, quantile, smoothstep } from '../../core/numbers.ts';
import { addScaled, distance, dot, length, pointAt, reject, subtract, type Vec3 } from '../../core/vector.ts';
import { type Bounds, boundsOf } from '../../geometry/bounds.ts';
import { type Hit, interpolateAt, nearestCorner } from '../../geometry/bvh.ts';
import { spreadIndices } from '../../geometry/overlap.ts';
import { groupByKey, neighboursOf } from '../../geometry/topology.ts';
import { selectPoints, type WeldedMesh } from '../../geometry/welded-mesh.ts';
import { limitWeights, pickWeights, replaceWeights } from '../../rig/weight-sets.ts';
import { type Influences, mapWeights, type Weights, weightOfSet } from '../../rig/weights.ts';
import { addInterpolated } from '../shared/sampling.ts';
import { jawField } from './jaw.ts';

/** A shell that lies mostly on a head. */
interface Part extends Bounds {
  readonly shell: number;
  readonly vertices: Uint32Array;
  readonly type: ReturnType<TypeOf>['type'] | undefined;
}

/** One head, with the shell of its face's skin and its other shells. */
interface Head {
  readonly surface: WeldedMesh;
  readonly rig: Rig;
  readonly face: Face;
  readonly bone: number;
  readonly skin: number;
  readonly onSkin: readonly number[];
  readonly parts: readonly Part[];
  /** From the head's joint to the crown, in metres. */
  readonly height: number;
}

function findHead(
  { surface, rig }: RiggedSurface,
  typeOf: TypeOf,
  weights: Weights,
  face: Face,
  bone: number,
): Head | undefined {
  const { shells, shellOf, positions, areas } = surface;
  const inHead = carriedBy(rig, bone);
  const onHead = indicesWhere(surface.vertexCount, (v) => weightOfSet(weights, v, inHead) > 0.5);
  const origin = rig.bones[bone].head;
  const [held, inFront] = [shells.map(() => 0), shells.map(() => 0)];
  for (const v of onHead) {
    held[shellOf[v]] += areas[v];
    if (dot(subtract(pointAt(positions, v), origin), face.frame.forward) > 0) inFront[shellOf[v]] += areas[v];
  }
  const typeOfShell = (shell: number): Part['type'] => {
    const { type, stated } = typeOf(shells[shell].firstVertex);
    return stated ? type : undefined;
  };
  const skin = maxBy(shells.keys(), (shell) =>
    inFront[shell] > 0 && (typeOfShell(shell) ?? 'body') === 'body' && coversFace({ surface, rig }, shell)
      ? inFront[shell]
      : 0,
  ) as number;
  if (inFront[skin] === 0 || (typeOfShell(skin) ?? 'body') !== 'body') return undefined;
  const onSkin = onHead.filter((v) => shellOf[v] === skin);
  const members = groupByKey(shellOf, shells.length);
  const parts = indicesWhere(shells.length, (shell) => shell !== skin && held[shell] > 0.5 * shells[shell].area).map(
    (shell) => {
      const vertices = neighboursOf(members, shell);
      return { ...boundsOf(selectPoints(positions, vertices)), shell, vertices, type: typeOfShell(shell) };
    },
  );
  const height = onSkin.reduce(
    (most, v) => Math.max(most, dot(subtract(pointAt(positions, v), origin), face.frame.up)),
    0,
  );
  return { surface, rig, face, bone, skin, onSkin, parts, height };
}

/** Gives a set of bones `share` of a vertex. Its minor bones keep what they have if they can, and `main` makes up the rest. */
function setShare(row: Influences, members: readonly boolean[], main: number, share: number, otherwise: number): void {
  const minor = row.total((joint) => members[joint] && joint !== main);
  row.add(otherwise, 1e-3);
  const rest = row.total((joint) => !members[joint]);
  const kept = Math.min(minor, share);
  row
    .map((value, joint) =>
      joint === main ? 0 : members[joint] ? (value * kept) / minor : (value * (1 - share)) / rest,
    )
    .add(main, share - kept)
    .map((value) => (value > 2e-3 ? value : 0))
    .normalize();
}

/** The shells that go wholly with each eye bone, and the radius of the eyeball in metres. */
function findEyeballs({ surface, rig, face, parts, height }: Head): { bone: number; parts: Part[]; radius: number }[] {
  return face.eyes
    .filter((bone) => rig.bones[bone].deforms)
    .flatMap((bone) => {
      const { head } = rig.bones[bone];
      const gapsOf = ({ vertices }: Part): number[] =>
        Array.from(vertices, (v) => distance(pointAt(surface.positions, v), head));
      const isNearest = ({ centre }: Part): boolean =>
        face.eyes.every((other) => distance(centre, rig.bones[other].head) >= distance(centre, head));
      // An eyeball, or the cap of one, is about equally far from its joint all over, and faces straight ahead. Lashes do not.
      const isEyeball = (part: Part): boolean => {
        if (part.size > 0.4 * height || distance(part.centre, head) > 0.6 * part.size) return false;
        const offCentre = length(reject(subtract(part.centre, head), face.frame.forward));
        return (
          offCentre < 0.15 * part.size &&
          surface.bvh.cast(head, face.frame.forward, { onlyGroup: part.shell }) !== undefined
        );
      };
      const own = parts.filter(
        (part) => isNearest(part) && (part.type === 'eyes' || ((part.type ?? 'body') === 'body' && isEyeball(part))),
      );
      return own.length > 0 ? { bone, parts: own, radius: quantile(own.flatMap(gapsOf), 0.9) } : [];
    });
}

/**
 * How far skin near an eyeball goes with its upper or lower lid: wholly at the middle of the rim, and not at the corners.
 * A lash goes as its root does, however far it stands out.
 */
function lidShare(offset: Vec3, { frame }: Face, radius: number, isUpper: boolean, isLash: boolean): number {
  const [side, up, ahead] = [frame.left, frame.up, frame.forward].map((axis) => dot(offset, axis));
  const degrees = 180 / Math.PI;
  const elevation = (Math.atan2(up, ahead) * degrees + 8) * (isUpper ? 1 : -1);
  const azimuth = Math.abs(Math.asin(side / length(offset))) * degrees;
  const onRim = smoothstep(65, 18, azimuth) * smoothstep(0, 10, elevation);
  return isLash ? onRim : onRim * smoothstep(1.55, 1.2, length(offset) / radius) * smoothstep(60, 20, elevation);
}

/** Eyeballs go with their bones and nothing else does. A lid with a single bone takes the skin over the eyeball. */
function fitEyes(head: Head, weights: Weights): { weights: Weights; settled: Set<number> } {
  const { surface, rig, face } = head;
  const eyeballs = findEyeballs(head);
  const boneOf = new Map(eyeballs.flatMap(({ bone, parts }) => parts.map(({ shell }) => [shell, bone])));
  const isEye = carriedBy(rig, ...eyeballs.map(({ bone }) => bone)).map(
    (carried, bone) => carried && rig.bones[bone].role === 'eye',
  );
  const lids = eyeballs.flatMap(({ bone: eye, radius }) =>
    [true, false].flatMap((upper) => {
      const own = face.lids.filter(
        ({ bone, isUpper }) => isUpper === upper && rig.bones[bone].side === rig.bones[eye].side,
      );
      const isSingle = own.length === 1 && rig.bones[own[0].bone].deforms;
      return isSingle ? { ...own[0], centre: rig.bones[eye].head, radius, members: carriedBy(rig, own[0].bone) } : [];
    }),
  );
  const isLash = ({ shell, vertices, centre: middle, size }: Part): boolean =>
    !boneOf.has(shell) &&
    lids.some(
      ({ centre, radius }) =>
        size < 3 * radius &&
        distance(middle, centre) < 1.5 * radius &&
        vertices.some((v) => distance(pointAt(surface.positions, v), centre) < 1.2 * radius),
    );
  const lashes = new Set(head.parts.filter(isLash).map(({ shell }) => shell));
  if (eyeballs.length === 0) return { weights, settled: lashes };
  const fitted = mapWeights(weights, (row, v) => {
    const shell = surface.shellOf[v];
    const eye = boneOf.get(shell);
    if (eye !== undefined) return row.clear().add(eye, 1);
    const onEyes = row.total((joint) => isEye[joint]);
    if (onEyes > 0) row.map((value, joint) => (isEye[joint] ? 0 : value)).add(head.bone, onEyes);
    for (const { bone, isUpper, centre, radius, members } of lids) {
      const offset = subtract(pointAt(surface.positions, v), centre);
      const isNear = (shell === head.skin || lashes.has(shell)) && length(offset) < 2.5 * radius;
      const share = isNear ? lidShare(offset, face, radius, isUpper, lashes.has(shell)) : 0;
      if (share > 0 || row.total((joint) => members[joint]) > 0) setShare(row, members, bone, share, head.bone);
    }
    return row;
  });
  return { weights: fitted, settled: new Set([...boneOf.keys(), ...lashes]) };
}

/** For a shell within the mouth, the jaw's share in each of its vertices. A row of teeth or a tongue goes as a whole. */
function shareWithin(
  { surface, face, skin }: Head,
  mouth: Mouth,
  part: Part,
): ((vertex: number) => number) | undefined {
  const { side, height, ahead } = mouth.place(part.centre);
  const isInMouth =
    side < 0.35 &&
    Math.abs(height - mouth.height) < 0.35 &&
    ahead > 0 &&
    part.size < 1.2 * mouth.unit * Math.max(1, mouth.depth);
  const isBehindSkin = [0.1, -0.1].some((rise) =>
    surface.bvh.cast(addScaled(part.centre, face.frame.up, rise * mouth.unit), face.frame.forward, { onlyGroup: skin }),
  );
  if (!isInMouth || !isBehindSkin || !['body', 'tongue', 'teeth', undefined].includes(part.type)) return undefined;
  if (part.type === 'tongue') return () => 1;
  const overLips = (v: number): number => mouth.place(pointAt(surface.positions, v)).height - mouth.height;
  const heights = Array.from(part.vertices, overLips);
  if (quantile(heights, 0.15) < -0.08 && quantile(heights, 0.85) > 0.08)
    return (v) => smoothstep(0.02, -0.02, overLips(v));
  // A tongue fills the arch of the teeth, and may rise above the lips.
  const isFilled =
    distance(
      part.centre,
      interpolateAt(
        surface.positions,
        surface.triangles,
        surface.bvh.nearest(part.centre, { onlyGroup: part.shell }) as Hit,
      ),
    ) <
    0.15 * part.size;
  const isLower =
    height - mouth.height < (isFilled && part.size > 0.2 * mouth.unit && part.type !== 'teeth' ? 0.05 : 0);
  return () => Number(isLower);
}

/**
 * For each other shell that the jaw holds, no more than it holds of the nearest skin. A shell that moves as one, such as a
 * tusk or an eyeball with no bone, still does.
 */
function sharesOverSkin(
  { surface, skin, parts }: Head,
  field: Float32Array,
  heldOf: (vertex: number) => number,
): [shell: number, share: (vertex: number) => number][] {
  const { positions, triangles, bvh, shellOf, shells, vertexCount } = surface;
  const beneath = (v: number): number =>
    field[nearestCorner(triangles, bvh.nearest(pointAt(positions, v), { onlyGroup: skin }) as Hit)];
  const held = indicesWhere(vertexCount, (v) => shellOf[v] !== skin && heldOf(v) > 0);
  const members = groupByKey(shellOf, shells.length);
  return [...new Set(held.map((v) => shellOf[v]))].map((shell) => {
    const vertices = neighboursOf(members, shell);
    if (vertices.some((v) => Math.abs(heldOf(v) - heldOf(vertices[0])) > 1e-3))
      return [shell, (v) => heldOf(v) && Math.min(heldOf(v), beneath(v))];
    const samples = spreadIndices(vertices.length, 32).map((i) => beneath(vertices[i]));
    const median = quantile(samples, 0.5);
    const isRigid = parts.some((part) => part.shell === shell && part.type === 'rigid');
    const share = isRigid ? Math.round(median) : Math.min(heldOf(vertices[0]), median);
    return [shell, () => share];
  });
}

function fitJaw(head: Head, weights: Weights, settled: Set<number>): Weights {
  const { surface, rig, face } = head;
  const members = carriedBy(rig, ...(face.jaw?.bones ?? []));
  const holders = rig.bones.filter(({ index, deforms }) => members[index] && deforms);
  const main =
    holders.find(({ index }) => index === face.jaw?.bones[0]) ??
    holders.find(({ role }) => role === 'jaw') ??
    holders[0];
  const mouth = main && findMouth(surface, rig, face, head.onSkin);
  if (!mouth) return weights;
  const field = jawField(surface, mouth);
  const shares = new Map(sharesOverSkin(head, field, (v) => weightOfSet(weights, v, members)));
  shares.set(head.skin, (v) => field[v]);
  const inMouth = new Set<number>();
  for (const part of head.parts) {
    const share = settled.has(part.shell) ? undefined : shareWithin(head, mouth, part);
    if (!share) continue;
    shares.set(part.shell, share);
    settled.add(part.shell);
    inMouth.add(part.shell);
  }
  const isInner = ({ role }: Bone): boolean => role === 'tongue' || role === 'teeth';
  const shareAt = (v: number): number | undefined => shares.get(surface.shellOf[v])?.(v);
  const changed = indicesWhere(surface.vertexCount, (v) => {
    const share = shareAt(v);
    return (
      share !== undefined && (share > 0 || inMouth.has(surface.shellOf[v]) || weightOfSet(weights, v, members) > 0)
    );
  });
  const rows = mapWeights(pickWeights(weights, changed), (row, i) => {
    // Lips and cheeks do not move the teeth.
    if (inMouth.has(surface.shellOf[changed[i]])) row.map((value, joint) => (isInner(rig.bones[joint]) ? value : 0));
    setShare(row, members, main.index, shareAt(changed[i]) as number, head.bone);
  });
  return replaceWeights(weights, changed, rows);
}

/** Lashes, brows and beards take the weights of the skin that they grow from. */
function followSkin(
  { surface, rig, face, bone, skin, parts, height }: Head,
  weights: Weights,
  settled: Set<number>,
): Weights {
  const { positions, triangles, bvh } = surface;
  const inFace = rig.bones.map(({ role }) => FACE_ROLES.includes(role));
  const level =
    face.eyes.length > 0 ? rig.bones[face.eyes[0]].head : addScaled(rig.bones[bone].head, face.frame.up, 0.4 * height);
  const grows = ({ shell, vertices, type, size, centre }: Part): boolean => {
    const overEyes = dot(subtract(centre, level), face.frame.up) / height;
    if (settled.has(shell) || !['body', 'hair', undefined].includes(type) || overEyes > 0.2) return false;
    if (
      size > (overEyes < -0.25 ? 1 : 0.4) * height ||
      dot(subtract(centre, rig.bones[bone].head), face.frame.forward) < 0.2 * height
    )
      return false;
    const samples = spreadIndices(vertices.length, 32).map((i) =>
      bvh.nearest(pointAt(positions, vertices[i]), { onlyGroup: skin, far: 0.08 * height }),
    );
    return (
      samples.filter((hit) => hit && weightOfSet(weights, nearestCorner(triangles, hit), inFace) > 0.05).length >
      0.5 * samples.length
    );
  };
  const growing = new Set(parts.filter(grows).map(({ shell }) => shell));
  if (growing.size === 0) return weights;
  return mapWeights(weights, (row, v) => {
    const hit = growing.has(surface.shellOf[v]) ? bvh.nearest(pointAt(positions, v), { onlyGroup: skin }) : undefined;
    if (hit) addInterpolated(row.clear(), weights, triangles, hit).map((value) => (value > 2e-3 ? value : 0));
  });
}

/**
 * Corrects the weights of each humanoid's face. The jaw takes the chin, the lower lip, the lower teeth and the tongue; eyeballs
 * go with their bones and lids with theirs; lashes and beards follow the skin.
 * @example const weights = fitFaces(rigged, typeOf, fitted, 4);
 */
export function fitFaces(rigged: RiggedSurface, typeOf: TypeOf, start: Weights, limit: number): Weights {
  const { rig } = rigged;
  let weights = start;
  let hasFace = false;
  for (const { head: bone } of rig.humanoids) {
    if (bone === undefined || !rig.bones[bone].deforms) continue;
    const inHead = carriedBy(rig, bone);
    const face = rig.faces.find(({ jaw, eyes }) => inHead[jaw?.bones[0] ?? eyes[0]]);
    const head = face && findHead(rigged, typeOf, weights, face, bone);
    if (!head) continue;
    hasFace = true;
    const eyes = fitEyes(head, weights);
    weights = followSkin(head, fitJaw(head, eyes.weights, eyes.settled), eyes.settled);
  }
  return hasFace ? limitWeights(weights, limit) : start;
}
