import type { Analysis } from '../../anatomy/analysis.ts';
import { typeOfMesh } from '../../anatomy/parts.ts';
import { findVariants, hasPart, liesOn, type Variants, wear, wornSets } from '../../anatomy/variants.ts';
import { indicesWhere } from '../../core/numbers.ts';
import type { Character, Mesh } from '../../rig/character.ts';
import { gatherWeights, scatterWeights, weldMeshes } from '../../rig/surface.ts';
import { limitWeights } from '../../rig/weight-sets.ts';
import { donorOf, sampleDonor } from '../transfer/methods.ts';
import { analyseForBind, type BoundCharacter, type MeshOutcome, meshNamed } from './bind.ts';
import { followKept, weightsOfMeshes } from './kept-meshes.ts';
import { hasLocks, restoreLocked, scopeOfLocks } from './locks.ts';
import type { BindOptions, BindValues } from './options.ts';

/** What is done with meshes that are drawn together. */
export interface WornSteps {
  readonly bind: (worn: Character, settings: BindValues) => Promise<BoundCharacter>;
  /** Checks the meshes that have just taken their weights from others. Their outcome is `bound`. */
  readonly prove: (taken: BoundCharacter, shape: Analysis, settings: BindValues) => Promise<BoundCharacter>;
}

function takeWeights(mesh: Mesh, from: readonly Mesh[], limit: number): Mesh {
  const [source, target] = [weldMeshes(from), weldMeshes([mesh])];
  const donor = donorOf(source, gatherWeights(from, source), source.size);
  const welded = limitWeights(sampleDonor(donor, target, 'inpaint'), limit);
  return scatterWeights(
    { name: '', meshes: [mesh], joints: [], nodes: [], clips: [], notes: [] },
    target,
    welded,
    () => true,
  ).meshes[0];
}

/** What the options ask for each mesh, before its type is known. */
function planByName(character: Character, { overwrite, region, meshTypes = {}, include }: BindValues): MeshOutcome[] {
  const included = include?.map((name) => meshNamed(character, name));
  return character.meshes.map((mesh, index): MeshOutcome => {
    const { name, weights, parentJoint } = mesh;
    if (meshTypes[name] === 'skip' || included?.includes(index) === false)
      return { mesh: name, type: 'skip', outcome: 'skipped' };
    if (parentJoint !== undefined && !included) return { mesh: name, type: 'rigid', outcome: 'carried' };
    const isOutside = region !== undefined && hasPart(character.meshes, region) && !hasPart([mesh], region);
    return { mesh: name, type: 'body', outcome: weights && (!overwrite || isOutside) ? 'kept' : 'bound' };
  });
}

/** The meshes whose weights a variant takes. It has none if it must be bound by itself. */
function donorsOf(character: Character, variants: Variants, mesh: number, { meshTypes = {} }: BindValues): Mesh[] {
  const { meshes } = character;
  const variant = variants[mesh];
  const isStated = Object.keys(meshTypes).some((part) => part.split('/shell-')[0] === meshes[mesh].name);
  if (!variant || isStated || !meshes[variant.of].weights) return [];
  if (liesOn(character, mesh, variant.of)) return [meshes[variant.of]];
  if (variant.level === 0) return [];
  // A coarse level may stand for several meshes, which then have no such level of their own.
  const hasLevel = (other: number): boolean =>
    variants.some((each) => each?.of === other && each.level === variant.level);
  return meshes.filter(
    ({ weights }, other) => other === variant.of || (weights && !variants[other] && !hasLevel(other)),
  );
}

/** Gives the meshes of a worn set the weights of their donors, where they have any. */
function followDonors(shape: Analysis, donors: readonly (readonly Mesh[])[], settings: BindValues): Character {
  const { character, surface } = shape;
  const { maxInfluences } = settings;
  const meshes = character.meshes.map((mesh, index) =>
    donors[index].length > 0 ? takeWeights(mesh, donors[index], maxInfluences) : mesh,
  );
  // Through the welded surface, so that the meshes of one level agree at their seams.
  const follows = (_: Mesh, index: number): boolean => donors[index].length > 0;
  const kept = indicesWhere(meshes.length, (index) => donors[index].length === 0 && meshes[index].weights);
  const welded = followKept(
    surface,
    gatherWeights(meshes, surface),
    weightsOfMeshes(meshes, surface, kept),
    maxInfluences,
    false,
  );
  const taken = scatterWeights(character, surface, welded, follows);
  return hasLocks(settings)
    ? { ...taken, meshes: restoreLocked(scopeOfLocks(shape, settings), taken, maxInfluences) }
    : taken;
}

/**
 * Binds each set of meshes that is worn together by itself, since variants would be taken for layers. A level of detail,
 * and an outfit that lies on the one it replaces, take the weights of that mesh.
 * @example const bound = await bindWithVariants(character, options, settings, { bind, prove });
 */
export async function bindWithVariants(
  given: Character,
  options: BindOptions,
  settings: BindValues,
  steps: WornSteps,
): Promise<BoundCharacter> {
  const variants = findVariants(given, options);
  const outcomes = variants.some(Boolean) ? planByName(given, settings) : [];
  const isWanted = outcomes.map(({ outcome }) => outcome === 'bound');
  if (!isWanted.includes(true)) return steps.bind(given, settings);

  const meshes = [...given.meshes];
  const notes: string[] = [];
  let { skinning } = given;
  for (const [index, set] of wornSets(given, variants).entries()) {
    const character = { ...given, meshes: [...meshes] };
    const [worn, stated] = wear(character, set, settings);
    const isElsewhere =
      stated.region !== undefined && hasPart(meshes, stated.region) && !hasPart(worn.meshes, stated.region);
    const own = isElsewhere ? { ...stated, region: undefined } : stated;
    const take = (result: BoundCharacter, chosen: readonly number[]): void => {
      for (const mesh of chosen) {
        const at = set.meshes.indexOf(mesh);
        meshes[mesh] = result.meshes[at];
        outcomes[mesh] = isWanted[mesh] ? result.outcomes[at] : { ...outcomes[mesh], type: result.outcomes[at].type };
      }
      notes.push(...result.notes);
    };
    const wanted = set.added.filter((mesh) => isWanted[mesh]);
    const donors = set.meshes.map((mesh) => (wanted.includes(mesh) ? donorsOf(character, variants, mesh, own) : []));
    const solved = wanted.filter((mesh) => donors[set.meshes.indexOf(mesh)].length === 0);
    if (solved.length < wanted.length || solved.length === 0) {
      const shape = analyseForBind(worn, own, options);
      const ofSet = set.meshes.map(
        (mesh, at): MeshOutcome => ({
          mesh: meshes[mesh].name,
          type: meshes[mesh].parentJoint === undefined ? typeOfMesh(shape.surface, shape.types, at) : 'rigid',
          outcome: donors[at].length > 0 ? 'bound' : 'kept',
        }),
      );
      const taken = { ...(wanted.length > 0 ? followDonors(shape, donors, own) : worn), outcomes: ofSet, notes: [] };
      const others = set.added.filter((mesh) => !solved.includes(mesh));
      take(wanted.length > 0 ? await steps.prove(taken, shape, own) : taken, others);
    }
    if (solved.length === 0) continue;
    const isWhole = index === 0 && !own.include && settings.region === undefined;
    const include = isWhole ? undefined : solved.map((mesh) => meshes[mesh].name);
    const bound = await steps.bind({ ...worn, meshes: set.meshes.map((mesh) => meshes[mesh]) }, { ...own, include });
    take(
      bound,
      set.added.filter((mesh) => solved.includes(mesh) || !isWanted[mesh]),
    );
    ({ skinning } = bound);
  }
  return {
    ...given,
    meshes,
    skinning,
    notes: [...new Set(notes)],
    outcomes: outcomes.map((outcome, mesh) => {
      const variant = variants[mesh];
      return variant ? { ...outcome, variantOf: meshes[variant.of].name } : outcome;
    }),
  };
}
