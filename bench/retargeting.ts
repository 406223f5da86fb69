// How closely retargeted clips follow their source, measured on the written file.

import { Analysis } from '../anatomy/analysis.ts';
import type { Rig } from '../anatomy/rig.ts';
import { carriedBy } from '../anatomy/rig.ts';
import { animate } from '../commands/animate.ts';
import { readCharacter } from '../commands/io/character-files.ts';
import { range, sum } from '../core/numbers.ts';
import { type Matrix, transformDirection, transformPoint } from '../core/transform.ts';
import { cross, degreesBetween, direction, dot, perpendicularTo, reject, type Vec3 } from '../core/vector.ts';
import { decodeCharacter } from '../formats/decode.ts';
import { writeGlb } from '../formats/gltf/write.ts';
import { matricesAt } from '../poses/clips.ts';
import { type Stance, toeOf } from '../poses/retarget/neutral-pose.ts';
import { readPerformer } from '../poses/retarget/performer.ts';
import type { Character } from '../rig/character.ts';
import { weightOfSet } from '../rig/weights.ts';
import { corpusFiles, printTable, shortName } from './corpus.ts';

/** Mean errors in degrees, and how far the feet go below the floor at most, as a fraction of the size. */
export interface RetargetingErrors {
  readonly direction: number;
  readonly roll: number;
  /** The roll of the hands about the forearms, and of the feet about the shins. */
  readonly endRoll: number;
  readonly sunk: number;
}

/** The eight long bones in the body's own coordinates, with the side that each limb folds to where it is bent. */
function limbsIn(
  rig: Rig,
  { left, up, forward }: Stance,
  matrices: readonly Matrix[],
): { along: Vec3[]; folds: Vec3[]; ends: (Vec3 | undefined)[] } {
  const local = (v: Vec3): Vec3 => [dot(v, left), dot(v, up), dot(v, forward)];
  const limbs = [...rig.humanoids[0].arms, ...rig.humanoids[0].legs];
  const place = (bone: number): Vec3 => transformPoint(matrices[bone], rig.bones[bone].head);
  const along = limbs.flatMap(({ upper, lower, end }) => [
    direction(place(upper), place(lower)),
    direction(place(lower), place(end)),
  ]);
  // Roll is read from the skin: the side of the upper bone that faces the fold at rest, as the bone carries it.
  const folds = limbs.map(({ upper, lower }, i) => {
    const axis = direction(rig.bones[upper].head, rig.bones[lower].head);
    const front = perpendicularTo(axis, rig.frame.forward);
    return local(transformDirection(matrices[upper], i < 2 ? front : cross(axis, cross(axis, front))));
  });
  // The line from the last knuckle to the first, or from the ankle to the ball of the foot.
  const ends = limbs.map((limb, i) => {
    const digits = rig.hands.find(({ wrist }) => wrist === limb.end)?.digits.filter(({ name }) => name !== 'thumb');
    const [from, to] = i < 2 ? [digits?.at(-1)?.bones[0], digits?.[0]?.bones[0]] : [limb.end, toeOf(rig, limb)];
    return from === undefined || to === undefined || from === to ? undefined : local(direction(place(from), place(to)));
  });
  return { along: along.map(local), folds, ends };
}

/**
 * Compares a character that was given the clips of `source` with it, at moments between the keys. Roll is the angle about
 * each upper arm and thigh between the side that the source's limb folds to, in the frames where it is clearly bent, and
 * the front of the target's own upper arm or the back of its thigh.
 */
export function retargetingErrors(source: Character, animated: Character): RetargetingErrors {
  const analysis = new Analysis(animated);
  const { rig, surface, weights } = analysis;
  const performer = readPerformer(source, rig);
  const onFoot = carriedBy(rig, ...rig.humanoids[0].legs.map(({ end }) => end));
  const feet = range(surface.vertexCount).filter((v) => weightOfSet(weights, v, onFoot) > 0.5);
  const lowest = (points: ArrayLike<number>): number =>
    feet.reduce(
      (least, v) => Math.min(least, dot([points[3 * v], points[3 * v + 1], points[3 * v + 2]], rig.frame.up)),
      Infinity,
    );
  const floor = lowest(analysis.skinner.rest);
  const [directions, rolls, endRolls, depths]: number[][] = [[], [], [], [0]];
  source.clips.forEach((clip, index) => {
    for (const time of range(13).map((step) => (clip.duration * (step + 0.37)) / 13)) {
      const matrices = matricesAt(animated, animated.clips[animated.clips.length - source.clips.length + index], time);
      const wanted = limbsIn(performer.rig, performer.stance, matricesAt(performer.character, clip, time));
      const got = limbsIn(rig, rig.frame, matrices);
      directions.push(...wanted.along.map((along, bone) => degreesBetween(along, got.along[bone])));
      got.folds.forEach((fold, limb) => {
        const [upper, lower] = wanted.along.slice(2 * limb);
        const [end, ownEnd] = [wanted.ends[limb], got.ends[limb]];
        if (end && ownEnd && Math.abs(degreesBetween(end, lower) - 90) < 45)
          endRolls.push(degreesBetween(reject(end, lower), reject(ownEnd, lower)));
        if (degreesBetween(upper, lower) > 35) rolls.push(degreesBetween(reject(lower, upper), reject(fold, upper)));
      });
      if (feet.length > 0) depths.push((floor - lowest(analysis.pose({ matrices }))) / rig.size);
    }
  });
  const mean = (values: readonly number[]): number => sum(values) / values.length;
  return { direction: mean(directions), roll: mean(rolls), endRoll: mean(endRolls), sunk: Math.max(...depths) };
}

export async function benchRetargeting(pattern: string = 'validation/*'): Promise<void> {
  const sources = await Promise.all(corpusFiles('clips/*').map((file) => readCharacter(file)));
  // Of the mannequin's library, every eighth clip.
  const library = await readCharacter(corpusFiles('characters/mannequin/*.gltf')[0]);
  sources.push({ ...library, clips: library.clips.filter((_, i) => i % 8 === 0) });
  const rows: (string | number)[][] = [];
  for (const file of corpusFiles(pattern)) {
    const character = await readCharacter(file);
    if (new Analysis(character).rig.plan !== 'humanoid') continue;
    const errors: RetargetingErrors[] = [];
    for (const source of sources) {
      const bytes = await writeGlb(await animate({ ...character, clips: [] }, { clipsFrom: source }));
      errors.push(
        retargetingErrors(source, await decodeCharacter(file, bytes, () => Promise.reject(new Error('no resources')))),
      );
    }
    const mean = (key: keyof RetargetingErrors): number => {
      const known = errors.map((each) => each[key]).filter(Number.isFinite);
      return sum(known) / known.length;
    };
    rows.push([
      shortName(file),
      mean('direction'),
      mean('roll'),
      mean('endRoll'),
      100 * Math.max(...errors.map(({ sunk }) => sunk)),
    ]);
  }
  printTable(
    ['character', 'direction, °', 'roll, °', 'roll of hands and feet, °', 'feet below the floor, % of size'],
    rows,
  );
}
