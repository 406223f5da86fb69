// Bone chains for what hangs loose, and their weights.

import type { Analysis } from '../../anatomy/analysis.ts';
import { type Drape, findDrapes } from '../../anatomy/drapes.ts';
import type { Humanoid, Rig } from '../../anatomy/rig.ts';
import { clamp, maxBy, smoothstep } from '../../core/numbers.ts';
import { axisOf, decompose, determinant, fromAxes, invert, multiply, scaling } from '../../core/transform.ts';
import { cross, direction, distanceToSegment, length, perpendicularTo, pointAt, subtract } from '../../core/vector.ts';
import type { Character, Joint, Mesh, SceneNode } from '../../rig/character.ts';
import { scatterWeights } from '../../rig/surface.ts';
import { type Influences, mapWeights } from '../../rig/weights.ts';
import { type Cylindrical, layOutStrands, type Strand, toCylindrical, turnFrom } from './layout.ts';

/** A chain of bones that was added. */
export interface BoneChain {
  readonly kind: Drape['kind'];
  /** The bone that it hangs from. */
  readonly parent: string;
  /** Its joints from the top down. The last only marks the tip, and holds no skin. */
  readonly joints: readonly string[];
}

const NAMES = { skirt: 'Skirt', cape: 'Cape', hair: 'Hair' } as const;
/** The outer chain of a panel holds nothing further round than this, in radians. */
const FARTHEST = Math.PI / 2;
/** A skirt's chain lies between the legs if the sine of its angle is less than this. */
const BETWEEN_LEGS = 0.2;

/** A skirt hangs from the thighs, so that it keeps clear of the legs in an engine that has no springs. */
function parentOf({ bones }: Rig, body: Humanoid, { kind }: Drape, { points, angle }: Strand): number {
  if (kind === 'hair') return body.head as number;
  if (kind === 'skirt' && Math.abs(Math.sin(angle)) < BETWEEN_LEGS) return body.hips;
  const carriers = kind === 'skirt' ? body.legs.map(({ upper }) => upper) : [body.hips, ...body.spine];
  return maxBy(carriers, (bone) => -distanceToSegment(points[0], bones[bone].head, bones[bone].tail)) as number;
}

/** Appends a chain, with Y along each bone and Z away from the body, and returns the index of its first joint. */
function appendChain(
  joints: Joint[],
  nodes: SceneNode[],
  stem: string,
  root: number,
  { points }: Strand,
  drape: Drape,
): number {
  const first = joints.length;
  // The chain keeps the units and the handedness of its parent, so that its nodes need no scale.
  const unit = length(axisOf(joints[root].bind, 1));
  const units = scaling([Math.sign(determinant(joints[root].bind)) * unit, unit, unit]);
  points.forEach((point, i) => {
    const [parent, isTip] = [i === 0 ? root : joints.length - 1, i === points.length - 1];
    const along = isTip ? direction(points[i - 1], point) : direction(point, points[i + 1]);
    const outward = perpendicularTo(along, subtract(point, drape.centre));
    const bind = multiply(fromAxes(cross(along, outward), along, outward, point), units);
    const name = `${stem}_${isTip ? 'end' : i + 1}`;
    const local = decompose(multiply(invert(joints[parent].bind), bind));
    joints.push({ name, parent, bind, node: nodes.push({ name, parent: joints[parent].node, ...local }) - 1 });
  });
  return first;
}

/** Adds `share` to the two bones of a strand whose middles lie above and below a place. */
function addAlong(
  row: Influences,
  { places }: Strand,
  first: number,
  { height, radius }: Cylindrical,
  share: number,
): void {
  const count = places.length - 1;
  const along = (count * (places[0].height - height)) / (places[0].height - places[count].height);
  const at = clamp(along - 0.5, 0, count - 1);
  const bone = Math.floor(at);
  // Under a closed skirt, all angles meet at the axis.
  const held = share * smoothstep(0, 1, along) * smoothstep(0.15, 0.55, radius / places[bone].radius);
  row.add(first + bone, held * (1 - (at - bone))).add(first + Math.min(bone + 1, count - 1), held * (at - bone));
}

/** The strands on either side of an angle, with their shares. Across an opening, each fades out by its middle. */
function strandsBeside(strands: readonly Strand[], angle: number): [strand: number, share: number][] {
  const after = Math.max(
    0,
    strands.findIndex((strand) => strand.angle > angle),
  );
  const before = (after + strands.length - 1) % strands.length;
  const [back, ahead] = [turnFrom(strands[before].angle, angle), turnFrom(angle, strands[after].angle)];
  const share = (own: number, other: number): number =>
    strands[before].joinsNext
      ? other / (own + other)
      : 1 - smoothstep(0.6, 1, own / Math.min(FARTHEST, (own + other) / 2));
  return [
    [before, share(back, ahead)],
    [after, share(ahead, back)],
  ];
}

/**
 * Adds bone chains for the skirts, coats, capes and long hair of each humanoid. What has weights is weighted to them, with
 * at most `limit` influences, and all other skin keeps its weights bit for bit.
 * @example const { character, chains } = addChains(new Analysis(hero), 4);
 */
export function addChains(analysis: Analysis, limit: number): { character: Character; chains: BoneChain[] } {
  const { character, rig, surface } = analysis;
  const [joints, nodes] = [[...character.joints], [...character.nodes]];
  const [chains, touched] = [[] as BoneChain[], new Set<number>()];
  let { weights } = analysis;
  const freeStem = (kind: Drape['kind'], number: number = 1): string =>
    nodes.some(({ name }) => name.startsWith(`${NAMES[kind]}${number}_`))
      ? freeStem(kind, number + 1)
      : `${NAMES[kind]}${number}`;
  for (const body of rig.humanoids) {
    for (const drape of findDrapes(analysis, body)) {
      const strands = layOutStrands(surface, drape, body.frame, rig.size);
      const firsts = strands.map((strand) => {
        const parent = parentOf(rig, body, drape, strand);
        const first = appendChain(joints, nodes, freeStem(drape.kind), parent, strand, drape);
        chains.push({
          kind: drape.kind,
          parent: joints[parent].name,
          joints: joints.slice(first).map(({ name }) => name),
        });
        return first;
      });
      const isChain = (joint: number): boolean => joint >= firsts[0];
      weights = mapWeights(weights, (row, v) => {
        const freedom = drape.freedom.get(v);
        if (!freedom || row.count === 0 || strands.length === 0) return;
        const place = toCylindrical(drape, body.frame, pointAt(surface.positions, v));
        row.normalize();
        for (const [strand, share] of strandsBeside(strands, place.angle))
          addAlong(row, strands[strand], firsts[strand], place, freedom * share);
        const taken = row.total(isChain);
        if (taken > 1e-4) touched.add(v);
        row
          .map((value, joint) => (isChain(joint) ? value : value * (1 - taken)))
          .limitSmoothly(limit)
          .normalize();
      });
    }
  }
  if (chains.length === 0) return { character, chains };
  const meshes = new Set([...touched].map((v) => surface.meshOf[v]));
  const takes = ({ weights: own }: Mesh, mesh: number): boolean => own !== undefined || meshes.has(mesh);
  return {
    character: scatterWeights({ ...character, joints, nodes }, surface, weights, takes, (v) => touched.has(v)),
    chains,
  };
}
