// The parts of a character that a user can name, and what kind of thing each is.

import { requireChoice, unknownName } from '../core/choices.ts';
import { indicesWhere, maxBy } from '../core/numbers.ts';
import { pickIndices } from '../geometry/topology.ts';
import { kernels } from '../kernels/arena.ts';
import type { Character } from '../rig/character.ts';
import type { Surface } from '../rig/surface.ts';
import { wordsOf } from './names.ts';

/** What a mesh, material or shell can be bound as. */
export const MESH_TYPES = ['body', 'clothing', 'hair', 'rigid', 'eyes', 'teeth', 'tongue', 'skip'] as const;
/** One of `MESH_TYPES`. */
export type MeshType = (typeof MESH_TYPES)[number];

const TYPE_WORDS: readonly [RegExp, MeshType][] = [
  [/\b(body|skin|head|face)\b/, 'body'],
  [/\beye(s|balls?)?\b|\biris\b|cornea|pupil/, 'eyes'],
  [/teeth|tooth|\bgums?\b/, 'teeth'],
  [/tongue/, 'tongue'],
  [/hair|ponytail|\bwig\b|\bbangs\b|braid/, 'hair'],
  [/\b(plate|pauldron|helmet|helm|hat|sword|shield|axe|gun|weapon|prop|buckle|glasses|crown|pouch|badge)s?\b/, 'rigid'],
  [
    /cloth|shirt|pants|trousers|skirt|dress|coat|jacket|cape|cloak|robe|vest|glove|shoe|boot|sock|belt|strap|shorts|\btops?\b|outfit|armou?r/,
    'clothing',
  ],
];

/**
 * The type that the name of a mesh or material suggests.
 * @example typeByName('Body_Shirt'); // 'clothing'
 */
export function typeByName(name: string): MeshType | undefined {
  const words = wordsOf(name).join(' ');
  // In "Body_Shirt" or "HeadHair", the first word only says where the thing is.
  const matches = TYPE_WORDS.filter(([pattern]) => pattern.test(words)).map(([, type]) => type);
  return matches.find((type) => type !== 'body') ?? matches[0];
}

/** The name of each shell, such as `Body/shell-2`. Shells are numbered within their mesh from 1, the largest first. */
export function nameShells({ meshes }: Character, surface: Surface): string[] {
  const counts = meshes.map(() => 0);
  const names: string[] = [];
  const rank = (shell: number): number => Math.round((1e6 * surface.shells[shell].area) / surface.totalArea);
  for (const shell of [...surface.shells.keys()].sort((a, b) => rank(b) - rank(a))) {
    const mesh = surface.meshOf[surface.shells[shell].firstVertex];
    names[shell] = `${meshes[mesh].name}/shell-${++counts[mesh]}`;
  }
  return names;
}

/**
 * The welded vertex of each stored vertex of a mesh.
 * @example const welded = verticesOfMesh(surface, 0);
 */
export function verticesOfMesh(surface: Surface, mesh: number): Uint32Array {
  return surface.weldedOf.subarray(surface.meshStart[mesh], surface.meshStart[mesh + 1]);
}

/** The welded vertices of a mesh, else of a material, else of a shell, by name. */
export function verticesOfPart(
  character: Character,
  surface: Surface,
  name: string,
): ArrayLike<number> & Iterable<number> {
  const { meshes } = character;
  const mesh = meshes.findIndex((candidate) => candidate.name === name);
  if (mesh >= 0) return verticesOfMesh(surface, mesh);
  const members = new Set<number>();
  meshes.forEach(({ materials, triangleMaterials, triangles }, index) => {
    const material = materials.indexOf(name);
    if (material < 0) return;
    for (let corner = 0; corner < triangles.length; corner++) {
      if (triangleMaterials[Math.floor(corner / 3)] === material)
        members.add(surface.weldedOf[surface.meshStart[index] + triangles[corner]]);
    }
  });
  if (members.size > 0) return [...members];
  const shells = nameShells(character, surface);
  const shell = shells.indexOf(name);
  if (shell >= 0) return indicesWhere(surface.vertexCount, (v) => surface.shellOf[v] === shell);
  throw unknownName('mesh, material or shell', name, [
    ...meshes.flatMap((known) => [known.name, ...known.materials]),
    ...(name.includes('/') ? shells : []),
  ]);
}

/** The mesh type of each welded vertex, and whether the user stated it. */
export interface PartTypes {
  /** An index into MESH_TYPES for each welded vertex. */
  readonly ofVertex: Uint8Array;
  /** Whether that was said by the user or by a name, not assumed. */
  readonly stated: Uint8Array;
  /** Whether it was said by the user. */
  readonly given: Uint8Array;
}

/**
 * The mesh type of a welded vertex.
 * @example typeAt(analysis.types, 0); // 'body'
 */
export function typeAt({ ofVertex }: PartTypes, vertex: number): MeshType {
  return MESH_TYPES[ofVertex[vertex]];
}

/** The index of each vertex's type where that is stated, and elsewhere that of `body`. */
export function statedTypesOf({ ofVertex, stated }: PartTypes): Uint8Array {
  const types = new Uint8Array(ofVertex.length);
  for (let from = stated.indexOf(1); from >= 0; ) {
    const to = stated.includes(0, from) ? stated.indexOf(0, from) : stated.length;
    types.set(ofVertex.subarray(from, to), from);
    from = stated.indexOf(1, to);
  }
  return types;
}

/** Types from the names of meshes and materials, then from the user. Unnamed, the largest shell is a body and the rest clothing. */
export function partTypes(
  character: Character,
  surface: Surface,
  given: Readonly<Record<string, MeshType>> = {},
): PartTypes {
  const { shells, shellOf, triangles, meshOf } = surface;
  const largest = maxBy(shells.keys(), (shell) =>
    surface.strayMeshes.includes(meshOf[shells[shell].firstVertex]) ? 0 : shells[shell].area,
  );
  const named = character.meshes.map(({ name, materials }) =>
    materials.map((material) => (character.meshes.length > 1 ? typeByName(name) : undefined) ?? typeByName(material)),
  );
  const anyNamed = named.flat().some(Boolean);
  const votes = shells.map(() => new Map<MeshType | undefined, number>());
  const runs = anyNamed
    ? kernels.materialRuns(triangles, surface.triangleAreas, surface.triangleMaterials, shellOf, meshOf)
    : undefined;
  runs?.firstTriangles.forEach((t, run) => {
    const type = named[meshOf[triangles[3 * t]]][surface.triangleMaterials[t]];
    const tally = votes[shellOf[triangles[3 * t]]];
    tally.set(type, (tally.get(type) ?? 0) + runs.areas[run]);
  });
  const guesses = votes.map((tally, shell) => {
    const type = maxBy(tally, ([, area]) => area)?.[0];
    // A material such as "hair" is often shared by a whole body, and no eye or plate is that large.
    const tooLarge = shell === largest || (type !== 'hair' && shells[shell].area > 0.15 * surface.totalArea);
    return tooLarge && type !== 'clothing' && type !== 'body' ? undefined : type;
  });
  const indices = guesses.map((type, shell) => MESH_TYPES.indexOf(type ?? (shell === largest ? 'body' : 'clothing')));
  const types: PartTypes = {
    ofVertex: new Uint8Array(pickIndices(indices, shellOf)),
    given: new Uint8Array(shellOf.length),
    stated: new Uint8Array(
      pickIndices(
        guesses.map((type) => (type ? 1 : 0)),
        shellOf,
      ),
    ),
  };
  for (const [name, type] of Object.entries(given)) {
    const index = MESH_TYPES.indexOf(requireChoice('mesh type', type, MESH_TYPES));
    for (const v of verticesOfPart(character, surface, name))
      [types.ofVertex[v], types.stated[v], types.given[v]] = [index, 1, 1];
  }
  return types;
}

/** The type of most of a mesh. */
export function typeOfMesh(surface: Surface, types: PartTypes, mesh: number): MeshType {
  const areas = [
    ...kernels.areaOfKinds(verticesOfMesh(surface, mesh), types.ofVertex, surface.areas, MESH_TYPES.length),
  ];
  return areas[0] > 0.2 * Math.max(...areas) ? 'body' : MESH_TYPES[areas.indexOf(Math.max(...areas))];
}

/** The vertices of each rigid shell that takes part, by shell. */
export function findRigidShells(
  surface: Surface,
  types: PartTypes,
  takesPart: (vertex: number) => unknown,
): Map<number, number[]> {
  if (!types.ofVertex.includes(MESH_TYPES.indexOf('rigid'))) return new Map();
  const shells = new Map<number, Set<number>>();
  const { edges } = surface.topology;
  for (let i = 0; i < edges.length; i += 2) {
    const v = edges[i];
    if (takesPart(v) && typeAt(types, v) === 'rigid')
      shells.set(surface.shellOf[v], (shells.get(surface.shellOf[v]) ?? new Set<number>()).add(v).add(edges[i + 1]));
  }
  return new Map([...shells].map(([shell, vertices]) => [shell, [...vertices]]));
}
