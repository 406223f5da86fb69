// Other ways in which the same character could have been built. None is a fault, so none should bring a new error.

import { MeshoptSimplifier } from 'meshoptimizer';
import { Analysis } from '../../anatomy/analysis.ts';
import type { Role } from '../../anatomy/names.ts';
import { isDigit } from '../../anatomy/names.ts';
import { maxBy, range, sum } from '../../core/numbers.ts';
import { NO_ROTATION, translation } from '../../core/transform.ts';
import { add, addScaled, scale } from '../../core/vector.ts';
import { findCoincident } from '../../geometry/coincident.ts';
import type { Character, Joint, Mesh } from '../../rig/character.ts';
import { lineage } from '../../rig/character.ts';
import { selectVertices } from '../../rig/select-vertices.ts';
import { buildWeights, Influences, mapWeights } from '../../rig/weights.ts';
import { remap } from './site.ts';

type Restyling = (analysis: Analysis) => Character | undefined;

/** The mesh with other triangles, and only the vertices that `corners` names, each once unless `keys` tell copies apart. */
function withCorners(mesh: Mesh, corners: readonly number[], keys: readonly unknown[] = corners): Mesh {
  const places = new Map<unknown, number>();
  const vertices: number[] = [];
  const triangles = Uint32Array.from(keys, (key, corner) => {
    if (!places.has(key)) places.set(key, vertices.push(corners[corner]) - 1);
    return places.get(key) as number;
  });
  const bare = { ...mesh, attributes: {}, look: undefined, morphs: undefined, firstCopies: undefined };
  return { ...selectVertices(bare, vertices), triangles, triangleMaterials: new Uint16Array(triangles.length / 3) };
}

/** Fewer and larger triangles. The vertices that remain keep their weights. */
function decimated(triangleCount: number): Restyling {
  return ({ character, surface }) => {
    const ratio = (3 * triangleCount) / surface.triangles.length;
    if (ratio > 0.7) return undefined;
    const meshes = character.meshes.map((mesh) => {
      const first = findCoincident(mesh.positions, 1e-6 * surface.size);
      const [kept] = MeshoptSimplifier.simplify(
        mesh.triangles.map((v) => first[v]),
        Float32Array.from(mesh.positions),
        3,
        3 * Math.floor((ratio * mesh.triangles.length) / 3),
        0.004 * surface.size,
        ['ErrorAbsolute'],
      );
      return kept.length > 0 ? withCorners(mesh, [...kept]) : mesh;
    });
    return { ...character, meshes };
  };
}

/** The skeleton without the bones of some roles and their descendants, whose skin goes to the bone above. */
function without(goes: (role: Role) => boolean): Restyling {
  return ({ character, rig }) => {
    const isGone = (joint: number): boolean => lineage(rig.parents, joint).some((j) => goes(rig.bones[j].role));
    const kept = range(rig.bones.length).filter((joint) => !isGone(joint));
    if (kept.length === rig.bones.length || rig.humanoids.length === 0) return undefined;
    const heirs = rig.bones.map(({ index }) => kept.indexOf(lineage(rig.parents, index).find((j) => !isGone(j)) ?? -1));
    return {
      ...character,
      clips: [],
      joints: kept.map((joint) => ({
        ...character.joints[joint],
        parent: heirs[character.joints[joint].parent] ?? -1,
      })),
      meshes: character.meshes.map((mesh) => ({
        ...mesh,
        parentJoint: mesh.parentJoint && heirs[mesh.parentJoint],
        weights: mesh.weights && mapWeights(mesh.weights, (row) => remap(row, (joint) => heirs[joint])),
      })),
    };
  };
}

const withoutFingers = without((role) => isDigit(role) || role === 'palm');

function renamed(character: Character, nameOf: (joint: Joint, index: number) => string): Character {
  const joints = character.joints.map((joint, i) => ({ ...joint, name: nameOf(joint, i), humanoidName: undefined }));
  return { ...character, joints };
}

/** Two chains on the head that are longer than the arms. */
function withLongEars(analysis: Analysis): Character | undefined {
  const { character, rig } = analysis.with(withoutFingers(analysis) ?? analysis.character);
  const head = rig.humanoids[0]?.head;
  if (head === undefined) return undefined;
  const named = renamed(character, ({ name }, i) =>
    rig.bones[i].role === 'hand' ? `Mitt.${rig.bones[i].side}` : name,
  );
  const [joints, nodes] = [[...named.joints], [...named.nodes]];
  for (const sign of [1, -1]) {
    const step = scale(addScaled(rig.frame.up, rig.frame.left, 0.5 * sign), 0.2 * rig.size);
    let [parent, at] = [head, addScaled(rig.bones[head].tail, rig.frame.left, 0.04 * sign * rig.size)];
    for (const link of range(3)) {
      const name = `Ear${link}.${sign > 0 ? 'L' : 'R'}`;
      const node = nodes.push({ name, parent: -1, translation: at, rotation: NO_ROTATION, scale: [1, 1, 1] }) - 1;
      parent = joints.push({ name, parent, node, bind: translation(at) }) - 1;
      at = add(at, step);
    }
  }
  return { ...named, joints, nodes };
}

/** A doll or a robot: each triangle goes wholly to one limb bone, and the segments are drawn a little apart. */
function segmented({ character, rig }: Analysis): Character {
  const meshes = character.meshes.map((mesh): Mesh => {
    const { weights, triangles } = mesh;
    if (!weights) return mesh;
    const boneOf = range(triangles.length / 3).map((triangle) => {
      const row = new Influences();
      for (const v of triangles.subarray(3 * triangle, 3 * triangle + 3)) row.addVertex(weights, v);
      remap(row, (joint) => rig.bones[joint].main);
      return row.joints[maxBy(range(row.count), (i) => row.values[i]) ?? 0];
    });
    const keys = [...triangles].map((v, corner) => `${v} ${boneOf[Math.floor(corner / 3)]}`);
    const cut = withCorners(mesh, [...triangles], keys);
    const bones: number[] = [];
    cut.triangles.forEach((v, corner) => {
      bones[v] = boneOf[Math.floor(corner / 3)];
    });
    const middle = (bone: number, axis: number): number =>
      sum([rig.bones[bone].head[axis], rig.bones[bone].tail[axis]]) / 2;
    return {
      ...cut,
      positions: cut.positions.map((value, i) => 0.96 * value + 0.04 * middle(bones[Math.floor(i / 3)], i % 3)),
      weights: buildWeights(bones.length, (row, v) => row.add(bones[v], 1)),
    };
  });
  return { ...character, meshes };
}

const RESTYLINGS = {
  '3,000 triangles': decimated(3000),
  '1,000 triangles': decimated(1000),
  'no finger bones': withoutFingers,
  'no hand bones': without((role) => role === 'hand'),
  'no hand or foot bones': without((role) => role === 'hand' || role === 'foot'),
  'no names': ({ character }) => renamed(character, (_, i) => `Bone.${i}`),
  'long ears, and hands by another name': withLongEars,
  'rigid segments': segmented,
} satisfies Record<string, Restyling>;

export type RestylingKind = keyof typeof RESTYLINGS;
export const RESTYLING_KINDS = Object.keys(RESTYLINGS) as RestylingKind[];

/**
 * The character in another style; nothing if that would not change it.
 * @example const lowPoly = await restyle(hero, '1,000 triangles');
 */
export async function restyle(character: Character, kind: RestylingKind): Promise<Character | undefined> {
  await MeshoptSimplifier.ready;
  return RESTYLINGS[kind](new Analysis(character));
}
