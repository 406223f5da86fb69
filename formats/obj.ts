import { decompose, IDENTITY } from '../core/transform.ts';
import type { VertexAttribute } from '../rig/attributes.ts';
import type { Character } from '../rig/character.ts';
import type { Material } from '../rig/materials.ts';
import { ConvertedSource } from './conversion.ts';
import type { ReadResource } from './gltf/container.ts';
import { damaged } from './limits.ts';
import { parseMtl } from './obj-materials.ts';
import { type Corner, PolygonMesh } from './polygon-mesh.ts';
import { toCharacter } from './scene.ts';

/** The colours that follow the positions on `v` lines, given by point. A point without one is white. */
function colourAttribute(lines: ReadonlyMap<number, readonly string[]>, pointOf: readonly number[]): VertexAttribute {
  const colourOf = (point: number): number[] =>
    lines
      .get(point)
      ?.slice(3, 6)
      .map((word) => Number(word) || 0) ?? [1, 1, 1];
  const read = (): Float32Array => {
    const values = Float32Array.from(pointOf.flatMap(colourOf));
    // Some scanners count to 255.
    return values.some((value) => value > 2) ? values.map((value) => value / 255) : values;
  };
  return { size: 3, read };
}

/** A material that no readable library defines keeps its name alone. */
async function readMaterials(
  libraries: Iterable<string>,
  names: Iterable<string>,
  readResource: ReadResource,
): Promise<Material[]> {
  const defined: Material[] = [];
  for (const library of libraries) {
    const bytes = await readResource(library).catch(() => undefined);
    if (bytes) defined.push(...parseMtl(new TextDecoder().decode(bytes), readResource));
  }
  return [...names].filter(Boolean).map((name) => defined.find((material) => material.name === name) ?? { name });
}

/**
 * Each object or group becomes a mesh. OBJ states no unit or axis, so metres and Y up are assumed.
 * @example const statue = await readObj('statue.obj', bytes, readResource);
 */
export async function readObj(name: string, bytes: Uint8Array, readResource: ReadResource): Promise<Character> {
  const points: number[] = [];
  const colours = new Map<number, string[]>();
  const libraries = new Set<string>();
  const lists: Record<'vt' | 'vn', number[][]> = { vt: [], vn: [] };
  const groups = new Map<string, { mesh: PolygonMesh; materials: string[] }>();
  let [group, material] = ['', ''];
  const indexOf = (text: string, count: number): number => (Number(text) < 0 ? count + Number(text) : Number(text) - 1);
  const toCorner = (text: string): Corner => {
    const [point, uv, normal] = text.split('/');
    return {
      point: indexOf(point, points.length / 3),
      uv: uv ? lists.vt[indexOf(uv, lists.vt.length)] : undefined,
      normal: normal ? lists.vn[indexOf(normal, lists.vn.length)] : undefined,
    };
  };
  for (const line of new TextDecoder()
    .decode(bytes)
    .replace(/\\\r?\n/g, ' ')
    .split(/[\r\n]+/)) {
    const [keyword, ...values] = line.split('#', 1)[0].trim().split(/\s+/);
    if (keyword === 'v' && values.length >= 6) colours.set(points.length / 3, values);
    if (keyword === 'v') points.push(Number(values[0]), Number(values[1]), Number(values[2]));
    else if (keyword === 'vt' || keyword === 'vn') lists[keyword].push(values.map(Number));
    else if (keyword === 'o' || keyword === 'g') group = values.join(' ');
    else if (keyword === 'mtllib') libraries.add(values.join(' '));
    else if (keyword === 'usemtl') material = values.join(' ');
    else if (keyword === 'f') {
      const own = groups.get(group) ?? { mesh: new PolygonMesh(points), materials: [] };
      groups.set(group, own);
      if (!own.materials.includes(material)) own.materials.push(material);
      own.mesh.addPolygon(values.map(toCorner), own.materials.indexOf(material));
    }
  }
  const meshes = [...groups]
    .map(([label, { mesh, materials }], node) => {
      const { attributes, ...shape } = mesh.finish();
      const coloured = colours.size > 0 && { COLOR_0: colourAttribute(colours, mesh.pointOf) };
      return { name: label, node, materials, ...shape, attributes: { ...attributes, ...coloured } };
    })
    .filter(({ triangles }) => triangles.length > 0);
  if (meshes.length === 0) throw damaged('it has no faces');
  const { character } = toCharacter(name, {
    nodes: [...groups.keys()].map((label) => ({ name: label, parent: -1, ...decompose(IDENTITY) })),
    skins: [],
    meshes,
    clips: [],
    materials: await readMaterials(libraries, new Set(meshes.flatMap((mesh) => mesh.materials)), readResource),
    withLooks: true,
  });
  return { ...character, source: new ConvertedSource('obj', { original: character, unread: [] }) };
}
