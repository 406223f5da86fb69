import { Analysis } from '../anatomy/analysis.ts';
import { requireOptions } from '../config/operation-options.ts';
import { inputError } from '../core/errors.ts';
import { sum } from '../core/numbers.ts';
import type { Work } from '../core/work.ts';
import { measureCrease } from '../metrics/crease.ts';
import type { JudgeOptions } from '../metrics/judge.ts';
import { applyPose } from '../metrics/posed.ts';
import { measureStretch } from '../metrics/stretch.ts';
import { measureCollapse } from '../metrics/volume.ts';
import type { Character } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';
import { addHelpers, type Deformation, type HelpedCharacter, type Measure } from '../solver/helpers/helpers.ts';
import { loadSettings, type ProjectOptions } from './io/project.ts';

/** The options of `helpers`. They take precedence over the config. */
export interface HelpersOptions
  extends ProjectOptions,
    Pick<Work, 'signal' | 'onProgress'>,
    Pick<JudgeOptions, 'roles' | 'ranges' | 'budgets' | 'meshTypes' | 'skinning'> {
  /** The most joints to add. The default is 16. */
  readonly maxJoints?: number | undefined;
  /** The most influences of a vertex whose weights change. The default is 4, or as many as the character has. */
  readonly maxInfluences?: number | undefined;
}

/**
 * Collapse, stretch and crease by the check's own measures.
 * @example const { collapse } = measureDeformation(analysis, poses)([forearm]);
 */
export const measureDeformation: Measure = (analysis, poses) => {
  const rows = poses.map((pose) => {
    const posed = applyPose(analysis, pose);
    const { sums, peaks } = measureCollapse(posed).tally;
    return {
      collapse: sums,
      worstCollapse: peaks,
      stretch: measureStretch(posed).tally.sums,
      crease: measureCrease(posed).angles.sums,
    };
  });
  return (joints: readonly number[] = [...analysis.jointAreas.keys()]): Deformation => {
    const area = sum(joints.map((joint) => analysis.jointAreas[joint])) || 1;
    const mean = (key: keyof Deformation, finish: (value: number) => number): number =>
      sum(rows.map((row) => finish(sum(joints.map((joint) => row[key][joint])) / area))) / (rows.length || 1);
    return {
      collapse: mean('collapse', Number),
      worstCollapse: Math.max(
        0,
        ...rows.map(({ worstCollapse }) => Math.max(...joints.map((joint) => worstCollapse[joint]))),
      ),
      stretch: mean('stretch', Math.sqrt),
      crease: mean('crease', Math.sqrt),
    };
  };
};

/**
 * Adds joints that keep volume under linear blend skinning, weights them, and bakes them into the clips. Weights away
 * from them stay bit for bit.
 * @example const { added, before, after } = await helpers(hero, { maxJoints: 12 });
 */
export async function helpers(character: Character, options: HelpersOptions = {}): Promise<HelpedCharacter> {
  requireCharacter(character);
  const { maxJoints } = requireOptions('helpers', options);
  if (!character.meshes.some(({ weights }) => weights))
    throw inputError('not-applicable', 'It has no skin weights. Run "skinproof bind" or "skinproof rig" first.');
  const settings = await loadSettings(character.name, options);
  return addHelpers(new Analysis(character, settings), { ...settings, maxJoints }, measureDeformation, options);
}
