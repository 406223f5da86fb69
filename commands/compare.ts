import { join } from 'node:path';
import { requireOptions } from '../config/operation-options.ts';
import type { InputError } from '../core/errors.ts';
import { inputError } from '../core/errors.ts';
import { indicesWhere, maxBy, range, sum } from '../core/numbers.ts';
import { distance, pointAt } from '../core/vector.ts';
import { fileNameFor } from '../gate/baseline.ts';
import { changedFigures, type FigureChange } from '../gate/figure-changes.ts';
import { findDifference } from '../gate/image-comparison.ts';
import type { Finding } from '../metrics/findings/verdicts.ts';
import { findingsNotIn } from '../metrics/findings/verdicts.ts';
import { type Judgement, type JudgeOptions, judge } from '../metrics/judge.ts';
import type { PoseMetrics } from '../metrics/measure.ts';
import { tileImages } from '../renders/image.ts';
import { encodePng } from '../renders/png.ts';
import { drawShot, planShot, rasterRenderer } from '../renders/shots.ts';
import type { Character, Mesh } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';
import { MISSING_JOINT, weightDistance } from '../rig/weights.ts';
import { writeAtomically } from './io/disk.ts';
import { loadPoseSettings, type ProjectOptions } from './io/project.ts';

/** The options of `compare`. Both characters are measured with the same settings. */
export interface CompareOptions extends Omit<JudgeOptions, 'pool' | 'borrowedClips'>, ProjectOptions {
  /** A folder for pictures of the poses that differ: before, after and the difference. */
  readonly report?: string | undefined;
}

/** What differs between two sets of weights on the same character. */
export interface Comparison {
  /** The version of this format. */
  version: 1;
  /** The name of the first character. */
  before: string;
  /** The name of the second character. */
  after: string;
  /** The number of welded vertices, how many of them changed, and the mean L1 distance of their weights (0 to 2). */
  weights: { vertices: number; changed: number; meanDistance: number };
  /**
   * For each pose: its metrics before and after, and the `changes` beyond the default tolerance. `moved` is the largest
   * distance between a vertex's two positions, as a fraction of the character's size. `verdict` sums up the changes;
   * it is `worse` whenever the skin lost motion, because skin that stays behind also stretches less.
   */
  poses: {
    name: string;
    before: PoseMetrics;
    after: PoseMetrics;
    moved: number;
    changes: FigureChange[];
    verdict: 'same' | 'better' | 'worse' | 'mixed';
  }[];
  /** The findings that only the first character has, and only the second, matched by code, severity and bone. */
  findings: { gone: Finding[]; new: Finding[] };
}

/** The first character with the weights of the second, matched by the names of the joints. */
function withWeightsOf(a: Character, b: Character): Character {
  const differs = (what: string): InputError =>
    inputError(
      'not-applicable',
      `It is not the same character as ${a.name}: ${what}. Use "skinproof transfer" to bring its weights across first.`,
      b.name,
    );
  if (a.meshes.length !== b.meshes.length) throw differs('the number of meshes differs');
  const jointOf = b.joints.map(({ name }) => a.joints.findIndex((joint) => joint.name === name));
  const meshes = a.meshes.map((mesh, index): Mesh => {
    const { weights, positions } = b.meshes[index];
    if (positions.length !== mesh.positions.length) throw differs(`${mesh.name} has another number of vertices`);
    if (!weights !== !mesh.weights)
      throw inputError(
        'not-applicable',
        `${mesh.name} is bound in only one of ${a.name} and ${b.name}, so its figures cannot be compared. Bind it first.`,
      );
    const foreign = weights?.joints.find((joint) => jointOf[joint] < 0);
    if (foreign !== undefined) throw differs(`it has the bone ${b.joints[foreign].name}`);
    return {
      ...mesh,
      weights: weights && { ...weights, joints: weights.joints.map((joint) => jointOf[joint] ?? MISSING_JOINT) },
    };
  });
  return { ...a, name: b.name, meshes };
}

function verdictOn(changes: readonly FigureChange[]): Comparison['poses'][number]['verdict'] {
  const rises = changes.filter(({ before, after }) => after > before);
  if (changes.length === 0) return 'same';
  if (rises.length === changes.length || rises.some(({ metric }) => metric === 'lag')) return 'worse';
  return rises.length === 0 || changes.some(({ metric }) => metric === 'lag') ? 'better' : 'mixed';
}

async function drawDifferences(before: Judgement, after: Judgement, folder: string): Promise<void> {
  const renderers = [before, after].map(({ analysis }) => rasterRenderer(analysis));
  for (const { set, poses } of before.measuredSets) {
    const shot = planShot(before.analysis.rig, set, poses);
    const [first, second] = [await drawShot(renderers[0], shot), await drawShot(renderers[1], shot)];
    const diff = findDifference(first, second);
    if (diff)
      await writeAtomically(
        join(folder, `${fileNameFor(set.name)}.png`),
        encodePng(tileImages([first, second, diff], 3)),
      );
  }
}

/**
 * Compares two sets of weights on the same meshes, pose by pose. Joints are matched by name.
 * @example const { weights, findings } = await compare(hero, await fix(hero));
 */
export async function compare(a: Character, b: Character, options: CompareOptions = {}): Promise<Comparison> {
  requireCharacter(a, 'The first character');
  requireCharacter(b, 'The second character');
  requireOptions('compare', options);
  const settings = await loadPoseSettings(a.name, options);
  const before = judge(a, settings);
  const after = judge(withWeightsOf(a, b), settings, before.analysis);
  const { surface } = before.analysis;
  const vertices = range(surface.vertexCount);
  const weightDistances = vertices.map((v) => weightDistance(before.analysis.weights, v, after.analysis.weights, v));
  const poses = before.measuredSets.flatMap(({ figures, poses: frames }, setIndex) =>
    Object.keys(figures).map((name) => {
      const moves = frames
        .filter((pose) => pose.name === name || name.startsWith('clip:'))
        .map((pose) => {
          const [first, second] = [before.analysis.pose(pose), after.analysis.pose(pose)];
          const gap = (v: number): number =>
            weightDistances[v] > 0 ? distance(pointAt(first, v), pointAt(second, v)) : 0;
          return gap(maxBy(vertices, gap) as number) / surface.size;
        });
      const now = after.measuredSets[setIndex].figures[name];
      const changes = changedFigures({ [name]: figures[name] }, { [name]: now });
      return {
        name,
        before: figures[name],
        after: now,
        moved: Math.max(...moves),
        changes,
        verdict: verdictOn(changes),
      };
    }),
  );
  if (options.report !== undefined) await drawDifferences(before, after, options.report);
  return {
    version: 1,
    before: a.name,
    after: b.name,
    weights: {
      vertices: weightDistances.length,
      changed: indicesWhere(weightDistances.length, (v) => weightDistances[v] > 1e-5).length,
      meanDistance: sum(weightDistances) / weightDistances.length,
    },
    poses,
    findings: {
      gone: findingsNotIn(before.findings, after.findings),
      new: findingsNotIn(after.findings, before.findings),
    },
  };
}
