// Levels of detail and alternative outfits: meshes that take one place, and are never drawn together.

import { unknownName } from '../core/choices.ts';
import { inputError } from '../core/errors.ts';
import { groupBy, maxBy } from '../core/numbers.ts';
import { type Bounds, boundsOf, gapBetween } from '../geometry/bounds.ts';
import { Bvh } from '../geometry/bvh.ts';
import { measureOverlap, type Overlap } from '../geometry/overlap.ts';
import { type Character, lineage, type Mesh, surfaceAreaOf } from '../rig/character.ts';
import { wordsOf } from './names.ts';
import { typeByName } from './parts.ts';

/** How a mesh stands in for another. */
export interface Variant {
  /** The index of the mesh that it replaces. */
  readonly of: number;
  /** For a level of detail, its number from 1. An alternative outfit has 0. */
  readonly level: number;
  /** What showed it, in words for the user. */
  readonly reason: string;
}

/** For each mesh, what it is a variant of. A mesh that is worn by default has nothing. */
export type Variants = readonly (Variant | undefined)[];

/** Overrides what is guessed about variants. */
export interface VariantOptions {
  /** Lists of meshes that stand in for the first in each list. A list of one is no variant, and false means that none is. */
  readonly variants?: readonly (readonly string[])[] | false | undefined;
}

const LEVEL = /(?:[\s_.-]+[Ll][Oo][Dd]|^[Ll][Oo][Dd]|L[Oo][Dd])[\s_.-]*(\d+)/;
/** Surfaces this near, as a fraction of the character's size, take one place. */
const REACH = 0.02;
/** Copies' bounds agree to this fraction of their size, and their areas to this fraction. */
const SAME = { bounds: 0.02, area: 0.15 };
/** A copy with less than this fraction of the triangles is a level of detail. */
const COARSER = 0.75;
/** Strands of hair are numbered and overlap too, so an outfit needs this area, in squares of the character's size. */
const LEAST_AREA = 0.02;

/** The measures of a character's meshes, each taken when it is first asked for. */
class Shapes {
  readonly #bounds: Bounds[] = [];
  readonly #areas: number[] = [];
  readonly #bvhs: Bvh[] = [];
  #size: number | undefined;

  constructor(readonly meshes: readonly Mesh[]) {}

  bounds(mesh: number): Bounds {
    this.#bounds[mesh] ??= boundsOf(this.meshes[mesh].positions);
    return this.#bounds[mesh];
  }

  area(mesh: number): number {
    this.#areas[mesh] ??= surfaceAreaOf(this.meshes[mesh]);
    return this.#areas[mesh];
  }

  get size(): number {
    this.#size ??= boundsOf(...this.meshes.flatMap((_, mesh) => [this.bounds(mesh).low, this.bounds(mesh).high])).size;
    return this.#size;
  }

  overlap(mesh: number, other: number): Overlap {
    const reach = REACH * this.size;
    if (gapBetween(this.bounds(mesh), this.bounds(other)) > reach) return { near: 0, outside: 0, inside: 0 };
    this.#bvhs[other] ??= new Bvh(this.meshes[other]);
    return measureOverlap(this.meshes[mesh], this.meshes[other], this.#bvhs[other], reach);
  }

  isCoarser(mesh: number, other: number): boolean {
    return this.meshes[mesh].triangles.length < COARSER * this.meshes[other].triangles.length;
  }
}

/** Levels that the file declares. A node may stand in for a whole group, in which each mesh finds its own counterpart. */
function findDeclared(shapes: Shapes, free: readonly number[], { nodes }: Character): Map<number, Variant> {
  const { meshes } = shapes;
  const found = new Map<number, Variant>();
  for (const mesh of free) {
    const { lod } = meshes[mesh];
    if (!lod) continue;
    const parents = nodes.map(({ parent }) => parent);
    const group = free.filter((other) => !meshes[other].lod && lineage(parents, meshes[other].node).includes(lod.of));
    const of = maxBy(group, (other) => shapes.overlap(mesh, other).near + shapes.overlap(other, mesh).near);
    if (of !== undefined) found.set(mesh, { of, level: lod.level, reason: 'the file declares it a level of detail' });
  }
  return found;
}

/** Levels that a name gives. */
function findLevels(shapes: Shapes, free: readonly number[]): Map<number, Variant> {
  const { meshes } = shapes;
  const levelOf = (mesh: number): number => Number(LEVEL.exec(meshes[mesh].name)?.[1] ?? 0);
  const stemOf = (mesh: number): string => meshes[mesh].name.replace(LEVEL, '');
  const found = new Map<number, Variant>();
  for (const mesh of free.filter((index) => levelOf(index) > 0)) {
    const finer = free.filter((other) => levelOf(other) < levelOf(mesh));
    const namesake = maxBy(
      finer.filter((other) => stemOf(other) === stemOf(mesh)),
      (other) => -levelOf(other),
    );
    // Coarse levels are often merged into one mesh, under a name of its own.
    const covered = (other: number): number => shapes.overlap(mesh, other).near;
    const of =
      namesake ??
      maxBy(
        finer.filter((other) => LEVEL.test(meshes[other].name) && covered(other) > 0.2),
        (other) => covered(other) - levelOf(other),
      );
    if (of !== undefined) found.set(mesh, { of, level: levelOf(mesh), reason: 'its name has a level' });
  }
  return found;
}

/** What a name says is worn, without the letter or number that tells the alternatives apart. */
function slotOf({ name }: Mesh): { slot: string; isBody: boolean } | undefined {
  const words = wordsOf(name.replace(LEVEL, ''));
  const part = /^(body|head|torso|arms|legs|feet|hands)$/;
  const stem = /^([^lr]|\d+)$/.test(words.at(-1) ?? '') ? words.slice(0, -1) : words;
  const [type, last] = [typeByName(stem.join(' ')), stem.at(-1) ?? ''];
  if (part.test(last)) return { slot: last, isBody: true };
  return (type && type !== 'body') || /^(bottoms?|costume|variant)$/.test(last)
    ? { slot: stem.join(' '), isBody: false }
    : undefined;
}

/** Why two meshes take one place. `a` has no fewer triangles. A nested pair may also be two layers. */
function compareMeshes(shapes: Shapes, a: number, b: number, slots: ReturnType<typeof slotOf>[]): Link | undefined {
  const mutual = (): number[] => [shapes.overlap(a, b).near, shapes.overlap(b, a).near].sort((x, y) => x - y);
  const slot = slots[a];
  if (
    slot &&
    slot.slot === slots[b]?.slot &&
    Math.min(shapes.area(a), shapes.area(b)) > LEAST_AREA * shapes.size ** 2
  ) {
    const [less, more] = mutual();
    if (slot.isBody ? less > 0.75 : less > 0.3 && more > 0.6) return 'named';
  }
  const [first, second] = [shapes.bounds(a), shapes.bounds(b)];
  for (let axis = 0; axis < 3; axis++) {
    const apart = Math.max(
      Math.abs(first.low[axis] - second.low[axis]),
      Math.abs(first.high[axis] - second.high[axis]),
    );
    if (apart > SAME.bounds * first.size) return undefined;
  }
  if (!(Math.abs(shapes.area(b) / shapes.area(a) - 1) <= SAME.area) || mutual()[0] < 0.9) return undefined;
  const { outside, inside } = shapes.overlap(b, a);
  return outside > 0.9 || (inside > 0.9 && !shapes.isCoarser(b, a)) ? 'nested' : 'copy';
}

type Link = 'named' | 'copy' | 'nested';

/** Meshes that take one place, grouped under the one with the most triangles. */
function findAlternatives(shapes: Shapes, free: readonly number[]): Map<number, Variant> {
  const { meshes } = shapes;
  const slots = meshes.map(slotOf);
  const groups: { mesh: number; link?: Link }[][] = [];
  for (const mesh of free.toSorted((a, b) => meshes[b].triangles.length - meshes[a].triangles.length)) {
    let link: Link | undefined;
    const group = groups.find((members) =>
      members.some((member) => {
        link = compareMeshes(shapes, member.mesh, mesh, slots);
        return link;
      }),
    );
    if (group) group.push({ mesh, link });
    else groups.push([{ mesh }]);
  }
  const found = new Map<number, Variant>();
  for (const [{ mesh: of }, ...others] of groups) {
    // A jersey over a shirt is a layer, but nobody wears three of one cut.
    if (others.length === 1 && others[0].link === 'nested') continue;
    let levels = 0;
    for (const { mesh, link } of others)
      found.set(mesh, {
        of,
        level: link === 'copy' && shapes.isCoarser(mesh, of) ? ++levels : 0,
        reason: link === 'named' ? 'it has a like name, and takes the same place' : 'it has the same shape and place',
      });
  }
  return found;
}

function statedVariants(shapes: Shapes, groups: readonly (readonly string[])[]): Map<number, Variant | undefined> {
  const names = shapes.meshes.map(({ name }) => name);
  const stated = new Map<number, Variant | undefined>();
  // One config serves many files, so a list may be meant for another.
  for (const group of groups.filter((list) => list.some((name) => names.includes(name)))) {
    const of = names.indexOf(group[0]);
    for (const name of group) {
      const mesh = names.indexOf(name);
      if (mesh < 0) throw unknownName('mesh', name, names);
      if (stated.has(mesh))
        throw inputError('invalid-option', `The mesh "${name}" is listed twice under "variants". List it once.`);
      const level = Number(LEVEL.exec(name)?.[1] ?? 0);
      stated.set(mesh, mesh === of ? undefined : { of, level, reason: 'the config says so' });
    }
  }
  return stated;
}

/**
 * Finds the levels of detail and the alternative outfits, from the config, the file's extensions, names and overlap.
 * @example findVariants(character)[1]; // { of: 0, level: 1, reason: 'its name has a level' }
 */
export function findVariants(character: Character, { variants = [] }: VariantOptions = {}): Variants {
  const { meshes } = character;
  if (meshes.length < 2 || variants === false) return meshes.map(() => undefined);
  const shapes = new Shapes(meshes);
  const found = statedVariants(shapes, variants);
  for (const find of [findDeclared, findLevels, findAlternatives]) {
    const free = [...meshes.keys()].filter((mesh) => !found.has(mesh) && meshes[mesh].parentJoint === undefined);
    for (const [mesh, variant] of find(shapes, free, character)) found.set(mesh, variant);
  }
  return meshes.map((_, mesh) => found.get(mesh));
}

/** Meshes that are drawn together, as indices, and those of them that no earlier set has. */
export interface WornSet {
  readonly meshes: readonly number[];
  readonly added: readonly number[];
}

/**
 * The ways to wear a character, so that each mesh is worn at least once. The first has no variant, and a mesh comes no
 * earlier than the one that it stands in for.
 * @example wornSets(character, findVariants(character)).map(({ meshes }) => meshes); // [[0, 2], [1, 2]]
 */
export function wornSets({ meshes }: Character, variants: Variants): WornSet[] {
  const all = [...meshes.keys()];
  if (!variants.some(Boolean)) return [{ meshes: all, added: all }];
  const levelOf = (mesh: number): number => variants[mesh]?.level ?? 0;
  const finestOf = (mesh: number): number => (levelOf(mesh) > 0 ? finestOf((variants[mesh] as Variant).of) : mesh);
  const levelsOf = groupBy(all, finestOf);
  const slots = [...groupBy(levelsOf.keys(), (mesh) => variants[mesh]?.of ?? mesh)].map(([first, members]) => [
    first,
    ...members.filter((mesh) => mesh !== first),
  ]);
  const atLevel = (finest: number, level: number): number[] => {
    const own = levelsOf.get(finest) ?? [];
    const nearest = Math.max(...own.map(levelOf).filter((other) => other <= level));
    // A mesh that is named for one level is not drawn at another.
    return nearest < level && LEVEL.test(meshes[finest].name) ? [] : own.filter((mesh) => levelOf(mesh) === nearest);
  };
  const [seen, sets] = [new Set<number>(), [] as WornSet[]];
  for (const level of [...new Set(all.map(levelOf))].sort((a, b) => a - b))
    for (let outfit = 0; slots.some((slot) => outfit < slot.length); outfit++) {
      const worn = slots.flatMap((slot) => atLevel(slot[outfit] ?? slot[0], level)).sort((a, b) => a - b);
      const added = worn.filter((mesh) => !seen.has(mesh));
      for (const mesh of added) seen.add(mesh);
      if (added.length > 0) sets.push({ meshes: worn, added });
    }
  return sets;
}

/**
 * The character with only the meshes of one set, and the options without the mesh types of parts that it then lacks.
 * @example const [worn, settings] = wear(character, sets[1], options);
 */
export function wear<Options extends { readonly meshTypes?: Readonly<Record<string, unknown>> | undefined }>(
  character: Character,
  set: WornSet,
  options: Options,
): [Character, Options] {
  if (set.meshes.length === character.meshes.length) return [character, options];
  const meshes = set.meshes.map((mesh) => character.meshes[mesh]);
  const meshTypes = Object.entries(options.meshTypes ?? {}).filter(
    ([part]) => hasPart(meshes, part) || !hasPart(character.meshes, part),
  );
  return [
    { ...character, meshes },
    { ...options, meshTypes: Object.fromEntries(meshTypes) },
  ];
}

/**
 * Whether a name is that of one of some meshes, of a material that they use or of a shell of theirs.
 * @example hasPart(character.meshes, 'Body/shell-2'); // true
 */
export function hasPart(meshes: readonly Mesh[], part: string): boolean {
  return meshes.some(
    ({ name, materials }) => name === part || materials.includes(part) || part.startsWith(`${name}/shell-`),
  );
}

/**
 * Whether nearly all of a mesh lies on another, so that it can take its weights.
 * @example liesOn(character, 1, 0); // true for a level of detail
 */
export function liesOn({ meshes }: Character, mesh: number, other: number): boolean {
  return new Shapes(meshes).overlap(mesh, other).near > 0.95;
}
