// What goes wrong in real rigs. Each fault is described by what happened to the file, not by the finding that it should get.

import type { Analysis } from '../../anatomy/analysis.ts';
import type { Role } from '../../anatomy/names.ts';
import { FACE_ROLES, isDigit, TRUNK_ROLES } from '../../anatomy/names.ts';
import { verticesOfMesh } from '../../anatomy/parts.ts';
import type { Bone } from '../../anatomy/rig.ts';
import { carriedBy, deformingBones, deformingParent, jointsBetween } from '../../anatomy/rig.ts';
import { clamp, indicesWhere, maxBy, range, seededRandom, smoothstep } from '../../core/numbers.ts';
import { invert, multiply, rotationAbout, rotationMatrix, transformDirection } from '../../core/transform.ts';
import type { Vec3 } from '../../core/vector.ts';
import { add, distance, distanceToSegment, dot, parameterAlong, pointAt, scale, subtract } from '../../core/vector.ts';
import { measureJointShapes } from '../../metrics/findings/joints.ts';
import type { Character, SceneNode } from '../../rig/character.ts';
import { worldMatrices } from '../../rig/character.ts';
import type { Weights } from '../../rig/weights.ts';
import { weightDistance } from '../../rig/weights.ts';
import type { Fault, WeightEdit } from './site.ts';
import { applyEdit, paintOver, remap, Site } from './site.ts';

type Seed = (site: Site) => Fault | undefined;

const indicesOf = (bones: readonly Bone[]): number[] => bones.map(({ index }) => index);

/** All that some bones and their descendants held goes to the bone above, as when their vertex groups were lost. */
function leftBehind(
  site: Site,
  roots: readonly Bone[],
  amount: number = 1,
  where: (vertex: number) => unknown = () => true,
): Fault {
  const below = roots.map(({ index }) => carriedBy(site.rig, index));
  const heirOf = (joint: number): number => {
    const root = roots.find((_, i) => below[i][joint]);
    return root ? site.parentOf(root).index : joint;
  };
  const { weights } = site.analysis;
  return {
    bones: indicesWhere(site.rig.bones.length, (joint) => below.some((flags) => flags[joint])),
    edit: (row, v) =>
      where(v) &&
      remap(row, heirOf)
        .normalize(amount)
        .addVertex(weights, v, 1 - amount)
        .map((value) => value)
        .limit(4)
        .normalize(),
  };
}

const frozen =
  (...roles: Role[]): Seed =>
  (site) =>
    leftBehind(site, site.bonesOf(...roles));

/** The bones of a role get all that the bone above them held, as when two vertex groups were merged. */
function takenOver(role: Role): Seed {
  return (site) => {
    const heirs = new Map(site.bonesOf(role).map((bone) => [site.parentOf(bone).index, bone.index]));
    return {
      bones: [...heirs].flat(),
      edit: (row) => remap(row, (joint) => heirs.get(site.rig.bones[joint].main) ?? joint),
    };
  };
}

/** On a limb that is nearly as thick as it is long, any blend covers most of the bone, so none is misplaced or too wide. */
function isSlender(site: Site, hinge: Bone): boolean {
  const [parent, { radius }] = [site.parentOf(hinge), site.analysis.segmentation];
  return distance(parent.head, hinge.head) > 2.5 * Math.max(radius[hinge.index], radius[parent.index]);
}

/** Paints a hinge again. `profile` gives the lower bone's weight along the limb: -1 at the joint above, 0 at the hinge, 1 at the joint below. */
function repainted(
  role: Role,
  profile: (along: number) => number,
  applies: (site: Site, hinge: Bone) => boolean = isSlender,
): Seed {
  return (site) => {
    const { bones } = site.rig;
    const hinges = site.bonesOf(role).filter((hinge) => applies(site, hinge));
    const edit: WeightEdit = (row, v) => {
      for (const lower of hinges) {
        const upper = site.parentOf(lower);
        const inPair = (joint: number): boolean => [upper.index, lower.index].includes(bones[joint].main);
        const held = row.total(inPair);
        if (held === 0) continue;
        const end =
          bones.find(
            (bone) =>
              bone.main !== lower.index &&
              bones[bone.parent]?.main === lower.index &&
              bones[bone.parent].next === bone.index,
          )?.head ?? lower.tail;
        const [before, after] = [
          parameterAlong(site.point(v), upper.head, lower.head) - 1,
          parameterAlong(site.point(v), lower.head, end),
        ];
        const weight = profile(Math.min(0, before) + Math.max(0, after));
        row
          .map((value, joint) => (inPair(joint) ? 0 : value))
          .add(upper.index, held * (1 - weight))
          .add(lower.index, held * weight)
          .map((value) => value);
      }
    };
    return { bones: hinges.flatMap((hinge) => [hinge.index, site.parentOf(hinge).index]), edit };
  };
}

/** A joint can only be too hard where the edge loops lie closer than the limb's radius; elsewhere it is a low-poly hinge. */
function isSpreadOverLoops(site: Site, hinge: Bone): boolean {
  return (
    isSlender(site, hinge) &&
    measureJointShapes(site.analysis).some(({ bone, spacing }) => bone === hinge && spacing > 0 && spacing < 1)
  );
}

/** A slip of the brush: 0.1–2% of the surface at 30–100% strength. */
function brushed(
  site: Site,
  starts: (vertex: number) => unknown,
  takerOf: (vertex: number, start: number) => Bone | undefined,
  covers?: (vertex: number) => unknown,
): Fault | undefined {
  const strength = site.between(0.3, 1);
  const patch = site.patch(site.vertices(starts), 0.001 * 20 ** site.random(), covers);
  const first = patch.length > 0 ? takerOf(patch[0], patch[0]) : undefined;
  if (!first) return undefined;
  const other = site.opposite(patch, covers);
  const takers = new Map([other, patch].flatMap((own) => own.map((v) => [v, takerOf(v, own[0])] as const)));
  const bones = [...takers].flatMap(([v, taker]) => (taker ? [taker.index, site.dominant(v).index] : []));
  return {
    bones: [...new Set(bones)],
    edit: (row, v) => takers.get(v) && paintOver(row, (takers.get(v) as Bone).index, strength),
  };
}

/** A patch of the trunk, between two heights from the hips (0) to the shoulders (1), goes to the nearest limb. */
function trunkTo(role: 'upper-arm' | 'thigh', low: number, high: number): Seed {
  return (site) => {
    const [body] = site.rig.humanoids;
    if (!body) return undefined;
    const { bones } = site.rig;
    const [hip, shoulder] = [bones[body.legs[0].upper].head, bones[body.arms[0].upper].head];
    const height = (v: number): number =>
      dot(subtract(site.point(v), hip), body.frame.up) / dot(subtract(shoulder, hip), body.frame.up);
    const onTrunk = (v: number): boolean => TRUNK_ROLES.includes(site.dominant(v).role);
    const onFlank = (v: number): boolean =>
      Math.abs(dot(pointAt(site.analysis.surface.normals, v), body.frame.left)) > 0.5;
    const limbs = bones.filter((bone) => bone.role === role);
    const fault = brushed(
      site,
      (v) => onTrunk(v) && height(v) > low && height(v) < high && (role === 'thigh' || onFlank(v)),
      (_, start) => maxBy(limbs, ({ head }) => -distance(head, site.point(start))),
      onTrunk,
    );
    return fault && { ...fault, bones: indicesOf(limbs) };
  };
}

/** A patch whose stored weights are broken. */
function corrupted(
  spoil: (site: Site, ...values: Parameters<WeightEdit>) => unknown,
  starts: (site: Site, vertex: number) => unknown = () => true,
): Seed {
  return (site) => {
    const patch = site.patch(
      site.vertices((v) => starts(site, v)),
      0.001 * 20 ** site.random(),
    );
    const spoilt = new Set([...patch, ...site.opposite(patch)]);
    const near = [...spoilt].map((v) => site.dominant(v).index);
    return {
      bones: indicesWhere(site.rig.bones.length, (joint) =>
        near.some((bone) => jointsBetween(site.rig, bone, joint) <= 1),
      ),
      edit: (row, v, isFirstCopy) => spoilt.has(v) && spoil(site, row, v, isFirstCopy),
    };
  };
}

/** The shells, other than the largest, of which bones of some roles hold at least `least` by area. */
function shellsOn(site: Site, least: number, most: number, ...roles: Role[]): (vertex: number) => boolean {
  const { shells, shellOf, areas } = site.analysis.surface;
  const held = shells.map(() => 0);
  for (const v of site.vertices((vertex) => roles.includes(site.dominant(vertex).role))) held[shellOf[v]] += areas[v];
  const largest = maxBy(shells.keys(), (shell) => shells[shell].area);
  return (v) =>
    shellOf[v] !== largest &&
    held[shellOf[v]] > least * shells[shellOf[v]].area &&
    held[shellOf[v]] <= most * shells[shellOf[v]].area;
}

function everywhere(site: Site, edit: WeightEdit): Fault {
  return { bones: range(site.rig.bones.length), edit };
}

/** One joint's node or inverse bind matrix is changed, and the mesh is not. */
function mismatched(change: (site: Site, character: Character, bone: Bone) => Character): Seed {
  return (site) => {
    const bone = site.pick(site.bonesOf('upper-arm', 'forearm', 'thigh', 'shin', 'head'));
    return bone && { bones: [bone.index], character: change(site, site.analysis.character, bone) };
  };
}

function withNode(character: Character, { index }: Bone, change: (node: SceneNode) => Partial<SceneNode>): Character {
  const { node } = character.joints[index];
  return {
    ...character,
    nodes: character.nodes.with(node, { ...character.nodes[node], ...change(character.nodes[node]) }),
  };
}

const CATALOGUE = {
  'head left on the chest': (site) => {
    const [head] = site.bonesOf('head');
    return (
      head &&
      leftBehind(site, [site.bonesOf('neck').find(({ index }) => carriedBy(site.rig, index)[head.index]) ?? head])
    );
  },
  'arm that never bends': frozen('forearm'),
  'leg that never bends': frozen('shin'),
  'hand left on the forearm': frozen('hand'),
  'foot left on the shin': frozen('foot'),
  'rigid fingers': frozen('index', 'middle', 'ring', 'little'),
  'frozen tail': frozen('tail'),
  'forearm half on the upper arm': (site) => leftBehind(site, site.bonesOf('forearm'), 0.5),
  'face half on the neck': (site) => {
    const [head] = site.bonesOf('head');
    return (
      head && leftBehind(site, [head], 0.5, (v) => dot(subtract(site.point(v), head.head), site.rig.frame.forward) > 0)
    );
  },
  'shoe on the shin': (site) => leftBehind(site, site.bonesOf('foot'), 1, shellsOn(site, 0.5, 1.01, 'foot', 'toe')),
  'frozen shirt': (site) => {
    const [onTrunk, onArms] = [shellsOn(site, 0.2, 1, ...TRUNK_ROLES), shellsOn(site, 0.1, 1, 'upper-arm', 'forearm')];
    const [chest] = site.bonesOf('chest');
    return (
      chest && {
        bones: indicesOf(site.rig.bones.filter(({ role }) => ['upper-arm', 'forearm', 'clavicle'].includes(role))),
        edit: (row, v) => onTrunk(v) && onArms(v) && row.clear().add(chest.index, 1),
      }
    );
  },
  'elbow in mid-forearm': repainted('forearm', (along) => smoothstep(0.35, 0.65, along)),
  'knee in mid-thigh': repainted('shin', (along) => smoothstep(-0.65, -0.35, along)),
  'rubber knee': repainted('shin', (along) => clamp(0.5 + along / 2, 0, 1)),
  'rubber elbow': repainted('forearm', (along) => clamp(0.5 + along / 2, 0, 1)),
  'hard knee': repainted('shin', (along) => Number(along > 0), isSpreadOverLoops),
  'hard elbow': repainted('forearm', (along) => Number(along > 0), isSpreadOverLoops),
  'swapped sides': (site) => {
    const { bones } = site.rig;
    const root = site.pick(site.bonesOf('upper-arm', 'hand', 'thigh', 'foot'));
    const swapped = root && carriedBy(site.rig, root.index, root.twin);
    return (
      swapped && {
        bones: indicesWhere(bones.length, (joint) => swapped[joint]),
        edit: (row) => remap(row, (joint) => (swapped[joint] ? bones[joint].twin : joint)),
      }
    );
  },
  'eyes on the jaw': (site) => {
    const [[jaw], eyes] = [site.bonesOf('jaw'), indicesOf(site.bonesOf('eye'))];
    return (
      jaw && {
        bones: [jaw.index, ...eyes],
        edit: (row) => remap(row, (joint) => (eyes.includes(joint) ? jaw.index : joint)),
      }
    );
  },
  'head half on an arm': (site) => {
    const [[head], arms] = [site.bonesOf('head'), site.bonesOf('upper-arm')];
    const inHead = carriedBy(site.rig, head?.index);
    const sideways = (point: Vec3): number => dot(subtract(point, site.rig.frame.centre), site.rig.frame.left);
    return (
      head && {
        bones: [head.index, ...indicesOf(arms)],
        edit: (row, v) => {
          const arm = arms.find((bone) => sideways(bone.head) * sideways(site.point(v)) > 0);
          return (
            arm &&
            paintOver(
              row,
              arm.index,
              0.5 *
                row.total((joint) => inHead[joint]) *
                smoothstep(0, 0.04 * site.rig.size, Math.abs(sideways(site.point(v)))),
            )
          );
        },
      }
    );
  },
  speckle: (site) => {
    const hinges = site.bonesOf(site.pick(['forearm', 'shin'] as const) as Role);
    const noise = Array.from({ length: site.analysis.surface.vertexCount }, () =>
      site.random() < 0.3 ? site.between(0.3, 0.7) : 0,
    );
    const edit: WeightEdit = (row, v) => {
      for (const pair of hinges.map((hinge) => [hinge, site.parentOf(hinge)]))
        if (pair.includes(site.dominant(v))) paintOver(row, pair[1 - pair.indexOf(site.dominant(v))].index, noise[v]);
    };
    return { bones: hinges.flatMap((hinge) => [hinge.index, site.parentOf(hinge).index]), edit };
  },
  'joint indices off by one': (site) =>
    everywhere(site, (row) => remap(row, (joint) => (joint + 1) % site.rig.bones.length)),
  'weight leaked to the root': (site) => {
    const [root, amount] = [
      deformingBones(site.rig).find(({ index }) => deformingParent(site.rig, index) < 0) as Bone,
      site.between(0.15, 0.3),
    ];
    return everywhere(site, (row) => paintOver(row, root.index, amount));
  },
  'patch on a far bone': (site) => {
    const turn = site.random();
    return brushed(
      site,
      () => true,
      (_, start) => {
        const far = deformingBones(site.rig).filter(
          ({ head, tail }) => distanceToSegment(site.point(start), head, tail) > 0.3 * site.rig.size,
        );
        return far[Math.floor(turn * far.length)];
      },
    );
  },
  'patch on the opposite limb': (site) => {
    const onLimb = (v: number): boolean =>
      site.dominant(v).twin !== site.dominant(v).index && !FACE_ROLES.includes(site.dominant(v).role);
    return brushed(site, onLimb, (v) => site.rig.bones[site.dominant(v).twin], onLimb);
  },
  'chest wall on the arm': trunkTo('upper-arm', 0.45, 0.75),
  'waist on the thigh': trunkTo('thigh', 0.2, 0.45),
  'fingers mixed': (site) => {
    const neighbourOf = (v: number): Bone | undefined => {
      const { index } = site.dominant(v);
      const fingers =
        site.rig.hands
          .find(({ digits }) => digits.some(({ bones }) => bones.includes(index)))
          ?.digits.filter(({ name }) => name !== 'thumb') ?? [];
      const own = fingers.findIndex(({ bones }) => bones.includes(index));
      return own < 0
        ? undefined
        : site.rig.bones[(fingers[own + 1] ?? fingers[own - 1])?.bones[fingers[own].bones.indexOf(index)]];
    };
    return brushed(site, neighbourOf, neighbourOf, (v) => isDigit(site.dominant(v).role));
  },
  'patch with no weight': corrupted((_, row) => row.clear()),
  'sums that are not one': corrupted((_, row) => row.normalize(0.6)),
  'seam split': corrupted(
    (site, row, v, isFirstCopy) => !isFirstCopy && paintOver(row, Math.max(0, site.dominant(v).parent), 0.7),
    ({ analysis: { surface } }, v) => surface.weldedOf.lastIndexOf(v) !== surface.firstCopy[v],
  ),
  'joint node scaled by 100': mismatched((_, character, bone) =>
    withNode(character, bone, ({ scale: by }) => ({ scale: scale(by, 100) })),
  ),
  'joint node moved': mismatched((site, character, bone) => {
    const parent = character.nodes[character.joints[bone.index].node].parent;
    const far = transformDirection(invert(worldMatrices(character.nodes)[parent]), [0.55 * site.rig.size, 0, 0]);
    return withNode(character, bone, ({ translation }) => ({ translation: add(translation, far) }));
  }),
  'inverse bind matrix turned': mismatched((_, character, { index }) => {
    const joint = character.joints[index];
    return {
      ...character,
      joints: character.joints.with(index, {
        ...joint,
        bind: multiply(joint.bind, rotationMatrix(rotationAbout([1, 0, 1], 90))),
      }),
    };
  }),
  'rigid thumb': frozen('thumb'),
  'one rigid finger': (site) => leftBehind(site, site.bonesOf(site.pick(['index', 'middle', 'ring'] as const) as Role)),
  'wing that never opens': frozen('wing'),

  'arm left on the chest': frozen('upper-arm'),
  'trunk left on the hips': (site) => {
    const [body] = site.rig.humanoids;
    return (
      body && {
        bones: [body.hips, ...body.spine],
        edit: (row) => remap(row, (joint) => (body.spine.includes(joint) ? body.hips : joint)),
      }
    );
  },
  'eyes swapped': (site) => {
    const eyes = site.rig.bones.filter(({ role }) => role === 'eye');
    return {
      bones: indicesOf(eyes),
      edit: (row) => remap(row, (joint) => eyes.find(({ index }) => index === joint)?.twin ?? joint),
    };
  },
  'hat or hair left on the chest': (site) => {
    const [[head], [chest]] = [site.bonesOf('head'), site.bonesOf('chest')];
    const { shells, shellOf } = site.analysis.surface;
    const onHead = site.vertices(shellsOn(site, 0.9, 1.01, 'head', 'hair'));
    const top = maxBy(onHead, (v) => dot(site.point(v), site.rig.frame.up));
    return head && chest && top !== undefined && shells[shellOf[top]].area > 0.005 * site.analysis.area
      ? {
          bones: [head.index, chest.index],
          edit: (row, v) => shellOf[v] === shellOf[top] && row.clear().add(chest.index, 1),
        }
      : undefined;
  },
  'upper and lower bone swapped': (site) => {
    const hinges = site.bonesOf(site.pick(['forearm', 'shin'] as const) as Role);
    const pairs = hinges.map((hinge) => [hinge.index, site.parentOf(hinge).index]);
    const swapped = (joint: number): number => {
      const { main } = site.rig.bones[joint];
      return pairs.find((pair) => pair.includes(main))?.find((other) => other !== main) ?? joint;
    };
    return { bones: pairs.flat(), edit: (row) => remap(row, swapped) };
  },
  'forearm on the hand': takenOver('hand'),
  'shin on the foot': takenOver('foot'),
  'chest on the head': (site) => {
    const [[head], [chest]] = [site.bonesOf('head'), site.bonesOf('chest')];
    return (
      head &&
      chest && {
        bones: [head.index, chest.index],
        edit: (row) => paintOver(row, head.index, 0.6 * row.get(chest.index)),
      }
    );
  },
} satisfies Record<string, Seed>;

export type FaultKind = keyof typeof CATALOGUE;
export const FAULT_KINDS = Object.keys(CATALOGUE) as FaultKind[];

/** An edit is a fault only if it moves at least this much weight, on this fraction of the surface. */
const LEAST_CHANGE = { weight: 0.12, area: 0.0005 };

/**
 * A character with one fault, and the bones that a rigger would name for it; nothing if it has no place for this kind.
 * @example const { character, bones } = seedFault(new Analysis(hero), 'rubber knee', 1, true);
 */
export function seedFault(
  analysis: Analysis,
  kind: FaultKind,
  seed: number,
  bothSides: boolean,
): { character: Character; bones: readonly number[] } | undefined {
  const fault: Fault | undefined = CATALOGUE[kind](new Site(analysis, bothSides, seededRandom(seed)));
  if (!fault || 'character' in fault) return fault;
  const character = applyEdit(analysis, fault.edit);
  const changed = new Set<number>();
  character.meshes.forEach(({ weights }, mesh) => {
    verticesOfMesh(analysis.surface, mesh).forEach((vertex, copy) => {
      if (
        weights &&
        weightDistance(weights, copy, analysis.character.meshes[mesh].weights as Weights, copy) >
          2 * LEAST_CHANGE.weight
      )
        changed.add(vertex);
    });
  });
  return analysis.areaFraction(changed) < LEAST_CHANGE.area ? undefined : { character, bones: fault.bones };
}
