// Plays the clips of one skeleton on another. Each bone turns in the world, from the neutral pose, as its counterpart does.

import type { Analysis } from '../../anatomy/analysis.ts';
import { wordsOf } from '../../anatomy/names.ts';
import type { Rig } from '../../anatomy/rig.ts';
import { inputError } from '../../core/errors.ts';
import { clamp, smoothstep } from '../../core/numbers.ts';
import {
  conjugate,
  decompose,
  determinant,
  fromAxes,
  IDENTITY,
  invert,
  type Matrix,
  multiply,
  multiplyRotations,
  NO_ROTATION,
  type Rotation,
  rotate,
  rotationAbout,
  rotationBetween,
  scaling,
  slerp,
  transformPoint,
  translation,
  twistOf,
} from '../../core/transform.ts';
import {
  add,
  addScaled,
  direction,
  dot,
  length,
  ORIGIN,
  parameterAlong,
  reject,
  scale,
  subtract,
  type Vec3,
} from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { type Character, type Clip, lineage, type Track } from '../../rig/character.ts';
import { bakeConstraints, frameTimes, requireFiniteTimes, tracksOfFrames } from '../baking.ts';
import { matricesAt } from '../clips.ts';
import { type BoneMap, mapBones, sharesBodyPlan } from './bone-map.ts';
import { matricesOfTurns, neutralTurns, type Stance } from './neutral-pose.ts';
import { anchorOf, bodyRootOf, type Performer, readPerformer } from './performer.ts';
import { legLengthOf, legsOf, Soles } from './soles.ts';

/** Feet that are this fraction of the leg above the floor stand on it, and by the second figure are clear of it. */
const CONTACT = [0.1, 0.5] as const;
/** A clip whose feet go deeper than this fraction of the leg, such as a swim, is not meant for that floor. */
const DEEPEST = 0.25;

const frameOf = ({ left, up, forward }: Stance): Matrix => fromAxes(left, up, forward, ORIGIN);

/** The bone at the top of the hierarchy that engines read root motion from, if there is one. */
function motionRootOf(rig: Rig): number | undefined {
  return lineage(rig.parents, bodyRootOf(rig)).findLast((bone) => rig.bones[bone].role === 'root');
}

/** A twist bone takes `fraction` of the roll between two bones, about an axis of the neutral pose. */
interface TwistRule {
  readonly main: number;
  readonly between: readonly [number, number];
  readonly axis: Vec3;
  readonly fraction: number;
}

/** Twist bones of a forearm or shin lead up to the roll of the hand or foot. Those higher up hold back half of their own. */
function twistRulesOf(rig: Rig, turns: readonly Rotation[]): Map<number, TwistRule> {
  const { bones, humanoids, parents } = rig;
  const rules = new Map<number, TwistRule>();
  for (const { upper, lower, end } of humanoids.slice(0, 1).flatMap(({ arms, legs }) => [...arms, ...legs]))
    for (const { index, main, head } of bones) {
      if (main === index || (main !== lower && (main !== upper || parents[lower] !== upper))) continue;
      const [from, to] = [bones[main].head, bones[main === upper ? lower : end].head];
      const along = clamp(parameterAlong(head, from, to), 0, 1);
      rules.set(index, {
        main,
        axis: rotate(turns[main], direction(from, to)),
        between: main === upper ? [parents[upper], upper] : [lower, end],
        fraction: main === upper ? (along - 1) / 2 : clamp(along, 0.25, 0.9),
      });
    }
  return rules;
}

class Retargeter {
  readonly links: BoneMap;
  readonly #rig: Rig;
  readonly #turns: readonly Rotation[];
  readonly #twists: ReadonlyMap<number, TwistRule>;
  /** From the source's world to the target's: a rotation, and -1 where one of the two is mirrored. */
  readonly #toTarget: Rotation;
  readonly #handedness: number;
  readonly #scale: number;
  readonly #ground: Performer['ground'];

  constructor(
    private readonly performer: Performer,
    target: Analysis,
  ) {
    const { rig } = target;
    const byRole = sharesBodyPlan(performer.rig, rig);
    this.#rig = rig;
    this.links = mapBones(performer.rig, rig);
    this.#turns = neutralTurns(rig, rig.frame);
    this.#twists = twistRulesOf(rig, this.#turns);
    const change = multiply(frameOf(rig.frame), invert(frameOf(performer.stance)));
    const sign = Math.sign(determinant(change));
    this.#handedness = sign;
    this.#toTarget = decompose(multiply(change, scaling([sign, sign, sign]))).rotation;
    const stands = byRole && performer.ground !== undefined && legsOf(rig).length > 0;
    const extent = ({ bones }: Rig): number =>
      boundsOf(bones.flatMap(({ role, head }) => (role === 'helper' || role === 'root' ? [] : head))).size;
    this.#scale = (stands ? legLengthOf(rig) / legLengthOf(performer.rig) : extent(rig) / extent(performer.rig)) || 1;
    if (!Number.isFinite(this.#scale)) this.#scale = 1;
    const soles = stands ? new Soles(target, this.#turns, rig.frame.up) : undefined;
    this.#ground = soles && { soles, floor: soles.lowest(rig.bones.map(() => IDENTITY)) };
  }

  /** A displacement of the source, as the target makes it. */
  #carry(offset: Vec3): Vec3 {
    return scale(rotate(this.#toTarget, offset), this.#handedness * this.#scale);
  }

  /** A rotation of a source bone, counted from its neutral pose and in the target's world. */
  #fromNeutral(bone: number, turn: Rotation): Rotation {
    const own = multiplyRotations(turn, conjugate(this.performer.turns[bone]));
    return multiplyRotations(this.#toTarget, own, conjugate(this.#toTarget));
  }

  /** By bone of the target that is linked by its role, its rotation from the neutral pose. */
  #turnsByRole(source: readonly Matrix[]): Rotation[] {
    const { bones } = this.performer.rig;
    const turnOf = (bone: number): Rotation => decompose(source[bone]).rotation;
    const headOf = (bone: number): Vec3 => transformPoint(source[bone], bones[bone].head);
    const linked: Rotation[] = [];
    for (const [bone, link] of this.links) {
      if (link.kind === 'role') {
        const from = this.#fromNeutral(link.from, turnOf(link.from));
        linked[bone] = link.blend === 0 ? from : slerp(from, this.#fromNeutral(link.to, turnOf(link.to)), link.blend);
      } else if (link.kind === 'limb') {
        const turn = turnOf(link.from);
        const along = rotate(turn, subtract(bones[link.end].head, bones[link.start].head));
        const aim = rotationBetween(along, subtract(headOf(link.end), headOf(link.start)));
        linked[bone] = this.#fromNeutral(link.start, multiplyRotations(aim, turn));
      }
    }
    return linked;
  }

  /** The target's pose for one of the source, with its root still in place. */
  #turn(source: readonly Matrix[]): Matrix[] {
    const [rig, sourceRig] = [this.#rig, this.performer.rig];
    const fromNeutral = (bone: number): Rotation => this.#fromNeutral(bone, decompose(source[bone]).rotation);
    const headOf = (bone: number, carrier: number = bone): Vec3 =>
      transformPoint(source[carrier] ?? IDENTITY, sourceRig.bones[bone].head);
    const linked = this.#turnsByRole(source);
    const [neutral, turns, shifts]: [Rotation[], Rotation[], Vec3[]] = [[], [], []];
    for (const bone of rig.order) {
      const [parent, link, twist] = [rig.parents[bone], this.links.get(bone), this.#twists.get(bone)];
      const inherited = neutral[parent] ?? NO_ROTATION;
      let own = linked[bone];
      if (link?.kind === 'name') {
        const above = sourceRig.parents[link.from];
        const toParent = multiplyRotations(
          inherited,
          conjugate(above < 0 || !this.links.has(parent) ? NO_ROTATION : fromNeutral(above)),
        );
        own = multiplyRotations(toParent, fromNeutral(link.from));
        const offset = this.#carry(subtract(headOf(link.from), headOf(link.from, above)));
        if (length(offset) > 1e-5 * rig.size) shifts[bone] = rotate(toParent, offset);
      } else if (!own && twist && linked[twist.main]) {
        const [from, to] = twist.between.map((each) => linked[each] ?? neutral[each] ?? NO_ROTATION);
        const roll = twistOf(multiplyRotations(conjugate(from), to), twist.axis);
        own = multiplyRotations(linked[twist.main], rotationAbout(twist.axis, twist.fraction * roll));
      }
      // A bone with no link keeps its place on its parent, as in the bind pose.
      turns[bone] = own ? multiplyRotations(own, this.#turns[bone]) : (turns[parent] ?? NO_ROTATION);
      neutral[bone] = own ?? multiplyRotations(turns[bone], conjugate(this.#turns[bone]));
    }
    return matricesOfTurns(rig, turns, shifts);
  }

  /** The target's poses for the frames of one clip. */
  play(frames: readonly (readonly Matrix[])[]): Matrix[][] {
    const [rig, ground, { rig: sourceRig, ground: sourceGround, origin, stance }] = [
      this.#rig,
      this.#ground,
      this.performer,
    ];
    const { up } = rig.frame;
    const leg = legLengthOf(rig);
    const heights = frames.map((frame) =>
      ground && sourceGround ? this.#scale * (sourceGround.soles.lowest(frame) - sourceGround.floor) : 0,
    );
    const deepest = heights.reduce((least, height) => Math.min(least, height), 0);
    const lift = deepest < -DEEPEST * leg ? -deepest : 0;
    const [root, sourceRoot] = [motionRootOf(rig), motionRootOf(sourceRig)];
    const inBody = rig.bones.map(({ index }) => lineage(rig.parents, index).some((bone) => this.links.has(bone)));
    return frames.map((frame, i) => {
      const matrices = this.#turn(frame);
      const travelled = anchorOf(sourceRig, frame);
      let shift = subtract(add(anchorOf(rig), this.#carry(subtract(travelled, origin))), anchorOf(rig, matrices));
      if (ground && sourceGround) {
        const clearance = Math.max(0, heights[i] + lift);
        const touching = ground.floor - ground.soles.lowest(matrices);
        const byHips =
          ground.floor +
          lift +
          this.#scale * (dot(travelled, stance.up) - sourceGround.floor) -
          dot(anchorOf(rig, matrices), up);
        const airborne = smoothstep(CONTACT[0] * leg, CONTACT[1] * leg, clearance);
        shift = addScaled(
          reject(shift, up),
          up,
          Math.max(touching, (1 - airborne) * (touching + clearance) + airborne * byHips),
        );
      }
      const rootHead = sourceRig.bones[sourceRoot ?? -1]?.head;
      const rootShift =
        root !== undefined && rootHead
          ? reject(this.#carry(subtract(transformPoint(frame[sourceRoot as number], rootHead), rootHead)), up)
          : ORIGIN;
      const [moved, carried] = [translation(shift), translation(rootShift)];
      return matrices.map((matrix, bone) => multiply(inBody[bone] ? moved : carried, matrix));
    });
  }
}

/** The tracks of morph weights, for the meshes that have the same name and as many morph targets. */
function morphTracksOf({ tracks }: Clip, source: Character, target: Character): Track[] {
  const keyOf = ({ nodes }: Character, node: number): string => wordsOf(nodes[node].name).join(' ');
  return tracks.flatMap((track) => {
    if (track.path !== 'weights') return [];
    const count = track.values.length / track.times.length / (track.interpolation === 'CUBICSPLINE' ? 3 : 1);
    const mesh = target.meshes.find(
      ({ node, morphs }) => keyOf(target, node) === keyOf(source, track.node) && morphs?.length === count,
    );
    return mesh ? { ...track, node: mesh.node } : [];
  });
}

/**
 * The clips of `source`, made to play on a character with other names, axes, proportions or another rest pose. It throws
 * an `InputError` if the two have neither a body plan nor their bone names in common.
 * @example const clips = retargetClips(await readCharacter('run.bvh'), new Analysis(hero));
 */
export function retargetClips(source: Character, target: Analysis): Clip[] {
  const { character, rig } = target;
  if (source.clips.length === 0 || source.joints.length === 0)
    throw inputError(
      'invalid-file',
      'It has no clips of a skeleton to lend. Choose a file with animations.',
      source.name,
    );
  const performer = readPerformer(source, rig);
  const retargeter = new Retargeter(performer, target);
  const animated = new Set(
    source.clips.flatMap(({ tracks }) => tracks.filter(({ path }) => path === 'rotation').map(({ node }) => node)),
  );
  const matched = [...retargeter.links.values()].filter(({ from }) => animated.has(source.joints[from].node)).length;
  if (!sharesBodyPlan(performer.rig, rig) && (matched === 0 || 2 * matched < Math.min(animated.size, rig.bones.length)))
    throw inputError(
      'invalid-file',
      `Its skeleton reads as ${performer.rig.plan} and that of ${character.name} as ${rig.plan}, and only ${matched} of the bones that it moves have the same names there. Choose clips for one body plan, or for bones with the same names.`,
      source.name,
    );
  return source.clips.map((clip) => {
    requireFiniteTimes(source, clip);
    const times = frameTimes(clip.tracks, clip.duration, source.joints.length + rig.bones.length);
    const frames = retargeter.play([...times].map((time) => matricesAt(performer.character, clip, time)));
    const tracks = tracksOfFrames(
      character,
      times,
      frames,
      (joint) =>
        (retargeter.links.get(joint)?.kind !== 'name' && retargeter.links.has(joint)) || joint === bodyRootOf(rig),
    );
    return bakeConstraints(character, {
      name: clip.name,
      duration: clip.duration,
      tracks: [...tracks, ...morphTracksOf(clip, source, character)],
    });
  });
}
