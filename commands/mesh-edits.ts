// The operations that change a mesh's triangles or add bones for its cloth, with the config and worker threads.

import { Analysis, type AnalysisOptions } from '../anatomy/analysis.ts';
import { boneNamed, carriedBy } from '../anatomy/rig.ts';
import { requireOptions } from '../config/operation-options.ts';
import { inputError } from '../core/errors.ts';
import type { Given } from '../core/options.ts';
import type { Work } from '../core/work.ts';
import { observeJoints } from '../metrics/findings/joints.ts';
import { kindOf } from '../metrics/findings/kinds.ts';
import type { Finding } from '../metrics/findings/verdicts.ts';
import type { Character } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';
import type { BoneChain } from '../solver/chains/chains.ts';
import { describeChains, describeCuts, describeLoops } from '../solver/mesh-edits/describe.ts';
import { listGrowth, type MeshGrowth } from '../solver/mesh-edits/growth.ts';
import { influenceLimit } from '../solver/mesh-edits/influence-limit.ts';
import type { REFINE_OPTIONS, RIG_EDIT_OPTIONS, SEPARATE_OPTIONS } from '../solver/mesh-edits/options.ts';
import type { Cut, SeparateSettings } from '../solver/mesh-edits/separate.ts';
import type { RepairOptions } from '../solver/repair/repair.ts';
import { type RunOptions, withPool } from './io/pool.ts';
import { loadSettings, type ProjectOptions } from './io/project.ts';
import { type BindOptions, bind } from './solve.ts';

/** What every edit of a mesh takes: a config, and overrides of what is inferred. */
type EditOptions = Pick<BindOptions, 'bones' | 'roles' | 'meshTypes'> & ProjectOptions & RunOptions;

/** The options of `separate`. They take precedence over the config. */
export interface SeparateOptions
  extends Given<typeof SEPARATE_OPTIONS>,
    Pick<SeparateSettings, 'ranges' | 'budgets'>,
    EditOptions {}

/** The result of `separate`. */
export interface SeparatedCharacter extends Character {
  readonly cuts: readonly Cut[];
  /** The meshes that were cut. */
  readonly growth: readonly MeshGrowth[];
}

/** The options of `refine`. They take precedence over the config. */
export interface RefineOptions extends Given<typeof REFINE_OPTIONS>, EditOptions {}

/** The result of `refine`. */
export interface RefinedCharacter extends Character {
  /** The names of the joints that got more loops. */
  readonly refined: readonly string[];
  /** The meshes that got them. */
  readonly growth: readonly MeshGrowth[];
}

/** The analysis by which a character is edited. A bare mesh gets a guessed skeleton, which serves only as a guide. */
async function analyse(character: Character, settings: AnalysisOptions & RunOptions): Promise<Analysis> {
  if (character.meshes.length === 0) throw inputError('not-applicable', 'It has no mesh to edit.');
  if (character.joints.length > 0) return new Analysis(character, settings);
  const { rig } = await import('./rig.ts');
  const { signal, onProgress, meshTypes } = settings;
  return new Analysis(await rig(character, { bind: false, signal, onProgress }), { meshTypes });
}

/** The character with the meshes of its edited form, which may have had a skeleton added as a guide. */
function withMeshesOf(character: Character, edited: Character): Character & { growth: MeshGrowth[] } {
  const meshes = edited.meshes.map((mesh, index) => ({ ...mesh, node: character.meshes[index].node }));
  const isBare = character.joints.length === 0;
  const notes = isBare ? ['It has no skeleton, so the limbs were found as "skinproof rig" would find them.'] : [];
  return { ...character, meshes: isBare ? meshes : edited.meshes, notes, growth: listGrowth(character, edited) };
}

const openErrors = (findings: readonly Finding[]): Finding[] =>
  findings.filter(({ severity, accepted }) => severity === 'error' && accepted === undefined);

/** Mends the errors that the check finds on the limbs that were cut, whose weights are new. Others are the user's own. */
async function mendCutLimbs(
  given: Analysis,
  { character, cuts }: { character: Character; cuts: readonly Cut[] },
  settings: SeparateOptions & Pick<RepairOptions, 'limits' | 'overrides' | 'accepted'>,
  work: Work,
): Promise<Character> {
  if (cuts.length === 0 || !character.meshes.some(({ weights }) => weights)) return character;
  const [{ judgeAbortably }, { repair }] = await Promise.all([
    import('../metrics/judge.ts'),
    import('../solver/repair/repair.ts'),
  ]);
  const { roles, ranges, limits, overrides, accepted } = settings;
  const budgets = { ...settings.budgets, influences: influenceLimit(given, settings) };
  const rules = { roles, ranges, limits, overrides, accepted, budgets, clips: false, referenceMethod: 'heat' } as const;
  const { bones } = given.rig;
  const isCut = carriedBy(given.rig, ...cuts.map(({ bone }) => boneNamed(bones, bone)));
  const judged = await judgeAbortably(character, { ...rules, signal: work.signal });
  let mended = character;
  for (const finding of openErrors(judged.findings))
    if (bones.some(({ name, index }) => isCut[index] && finding.bones.includes(name))) {
      const { meshes } = await repair(mended, rules, work, finding, mended === character ? judged : judged.analysis);
      mended = { ...mended, meshes };
    }
  return mended;
}

/**
 * Cuts fused fingers and limbs apart, and closes both sides of each cut. No vertex moves, and the weights change only
 * round the cuts. A mesh with no skeleton is cut where `rig` would find its limbs, and stays without one.
 * @example const parted = await separate(hero, { only: ['arms', 'fingers'] });
 */
export async function separate(character: Character, options: SeparateOptions = {}): Promise<SeparatedCharacter> {
  requireCharacter(character);
  requireOptions('separate', options);
  const { separateLimbs } = await import('../solver/mesh-edits/separate.ts');
  const settings = await loadSettings(character.name, options);
  const analysis = await analyse(character, settings);
  const parted = await withPool(options, async (work) => {
    const cut = await separateLimbs(analysis, settings, work);
    return { ...cut, character: await mendCutLimbs(analysis, cut, settings, work) };
  });
  return { ...withMeshesOf(character, parted.character), cuts: parted.cuts };
}

function coarseJoints(analysis: Analysis): number[] {
  const { warning } = kindOf('too-few-loops');
  return observeJoints(analysis).flatMap(({ code, value, bones }) =>
    code === 'too-few-loops' && value > (warning ?? Infinity) ? bones : [],
  );
}

/**
 * Adds edge loops at the joints where `check` finds `too-few-loops`, or at those that are named, and weights them. The
 * rest shape and the old vertices stay as they are.
 * @example const smooth = await refine(hero, { loops: 5 });
 */
export async function refine(character: Character, options: RefineOptions = {}): Promise<RefinedCharacter> {
  requireCharacter(character);
  const { joints: named, loops } = requireOptions('refine', options);
  const { addEdgeLoops } = await import('../solver/mesh-edits/refine.ts');
  const analysis = await analyse(character, await loadSettings(character.name, options));
  const { bones } = analysis.rig;
  const joints = named?.map((name) => boneNamed(bones, name)) ?? coarseJoints(analysis);
  const edited = withMeshesOf(character, addEdgeLoops(analysis, joints, loops));
  return { ...edited, refined: edited.growth.length > 0 ? joints.map((joint) => bones[joint].name) : [] };
}

/** The options of `chains`. They take precedence over the config. */
export interface ChainsOptions extends Pick<SeparateSettings, 'maxInfluences' | 'budgets'>, EditOptions {}

/** The result of `chains`. */
export interface ChainedCharacter extends Character {
  readonly chains: readonly BoneChain[];
}

/**
 * Adds bone chains for a humanoid's skirt, coat, cape and long hair, and weights those to them. Written as a `.vrm`, the
 * chains are spring bones.
 * @example await writeCharacter('hero.vrm', await chains(hero));
 */
export async function chains(character: Character, options: ChainsOptions = {}): Promise<ChainedCharacter> {
  requireCharacter(character);
  requireOptions('chains', options);
  const { addChains } = await import('../solver/chains/chains.ts');
  const settings = await loadSettings(character.name, options);
  const analysis = new Analysis(character, settings);
  if (analysis.rig.humanoids.length === 0)
    throw inputError(
      'not-applicable',
      `Chains are for a humanoid's clothes and hair, and this skeleton reads as ${analysis.rig.plan}.`,
    );
  const added = addChains(analysis, influenceLimit(analysis, settings));
  return { ...added.character, notes: [], chains: added.chains };
}

/** The switches by which `rig` makes these edits. */
export type RigEditOptions = Given<typeof RIG_EDIT_OPTIONS>;

/** Moves a bound character into another bind pose. */
type Repose = (bound: Character) => Character;

/**
 * Binds a mesh that was cut or is to be reposed, and settles the weights of one that was cut. As both change what the
 * check sees, the weights are checked and mended last.
 */
async function bindAndMend(
  character: Character,
  cuts: readonly Cut[] | undefined,
  repose: Repose | undefined,
  options: BindOptions,
): Promise<Character> {
  const settings = await loadSettings(character.name, options);
  const { method = 'fit', verify = true, meshTypes = {}, maxInfluences } = settings;
  // A repair knows nothing of another method, nor of what the user asked to skip or hold rigid.
  const mends = method === 'fit' && verify && maxInfluences !== 1 && Object.keys(meshTypes).length === 0;
  const bound = await bind(character, mends ? { ...options, verify: false } : options);
  if (method === 'blank') return repose?.(bound) ?? bound;
  const { settleWeights } = await import('../solver/mesh-edits/separate.ts');
  let analysis = new Analysis(bound, settings);
  const limit = influenceLimit(analysis, settings);
  let settled = cuts ? settleWeights(analysis, cuts, limit, settings.ranges) : bound;
  if (repose) {
    analysis = new Analysis(repose(settled), settings);
    settled = cuts ? settleWeights(analysis, [], limit, settings.ranges) : analysis.character;
  }
  if (!mends) return settled;
  const { repair } = await import('../solver/repair/repair.ts');
  const { roles, ranges, limits, overrides, accepted } = settings;
  const rules = { roles, ranges, limits, overrides, accepted, budgets: { ...settings.budgets, influences: limit } };
  const repaired = await withPool(options, (work) =>
    repair(settled, { ...rules, referenceMethod: 'heat' }, work, undefined, analysis),
  );
  let [{ meshes }, left] = [repaired, openErrors(repaired.after)];
  const { ACROSS_LEGS, GENTLE } = await import('../solver/mesh-edits/ease-stretch.ts');
  const { judgeAbortably } = await import('../metrics/judge.ts');
  // A repair may leave a hard border, and a robe a steep one between the legs. Each is eased, unless that brings an error.
  for (const easing of repaired.changes.length > 0 ? [GENTLE, ACROSS_LEGS] : [ACROSS_LEGS]) {
    const eased = settleWeights(analysis.with({ ...settled, meshes }), [], limit, settings.ranges, easing);
    if (eased.meshes === meshes) continue;
    const errors = openErrors((await judgeAbortably(eased, { ...rules, signal: options.signal }, analysis)).findings);
    if (errors.length <= left.length) [meshes, left] = [eased.meshes, errors];
  }
  const notes = left.map(({ code, message }) => `The bind left an error, ${code}: ${message}`);
  return { ...settled, meshes, notes: [...bound.notes, ...notes] };
}

/**
 * Binds a character to its new skeleton, unless `bind` is false, with the edits that are switched on. The mesh is edited
 * before the bind, and is reposed and gets its chains after it. The notes say what was done.
 * @example const bound = await editAndBind(built, { separate: true, chains: true });
 */
export async function editAndBind(
  built: Character,
  options: RigEditOptions & BindOptions & { readonly bind?: boolean | undefined },
  repose?: Repose,
): Promise<Character> {
  const parted = options.separate ? await separate(built, options) : undefined;
  const refined = options.refine ? await refine(parted ?? built, options) : undefined;
  const edited = { ...built, meshes: (refined ?? parted ?? built).meshes, notes: [] };
  const bound =
    options.bind === false
      ? edited
      : await (parted || repose ? bindAndMend(edited, parted?.cuts, repose, options) : bind(edited, options));
  const notes = [
    ...(parted ? describeCuts(parted.cuts) : []),
    ...(refined ? describeLoops(refined.refined) : []),
    ...bound.notes,
  ];
  if (!options.chains) return { ...bound, notes };
  const settings = await loadSettings(built.name, options);
  const analysis = new Analysis(bound, settings);
  const added = (await import('../solver/chains/chains.ts')).addChains(analysis, influenceLimit(analysis, settings));
  return { ...added.character, notes: [...notes, ...describeChains(added.chains)] };
}
