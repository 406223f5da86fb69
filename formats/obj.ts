import { decompose, IDENTITY } from '../core/transform.ts';
import type { Character } from '../rig/character.ts';
import { damaged } from './limits.ts';
import { type Corner, PolygonMesh } from './polygon-mesh.ts';
import { toCharacter } from './scene.ts';

/** Each object or group becomes a mesh. OBJ states no unit or axis, so metres and Y up are assumed. */
export function readObj(name: string, bytes: Uint8Array): Character {
  const points: number[] = [];
  const lists: Record<'vt' | 'vn', number[][]> = { vt: [], vn: [] };
  const groups = new Map<string, { mesh: PolygonMesh; materials: string[] }>();
  let [group, material] = ['', ''];
  const place = (text: string, count: number): number => (Number(text) < 0 ? count + Number(text) : Number(text) - 1);
  const toCorner = (text: string): Corner => {
    const [point, uv, normal] = text.split('/');
    return {
      point: place(point, points.length / 3),
      uv: uv ? lists.vt[place(uv, lists.vt.length)] : undefined,
      normal: normal ? lists.vn[place(normal, lists.vn.length)] : undefined,
    };
  };
  for (const line of new TextDecoder()
    .decode(bytes)
    .replace(/\\\r?\n/g, ' ')
    .split(/[\r\n]+/)) {
    const [keyword, ...values] = line.split('#', 1)[0].trim().split(/\s+/);
    if (keyword === 'v') points.push(Number(values[0]), Number(values[1]), Number(values[2]));
    else if (keyword === 'vt' || keyword === 'vn') lists[keyword].push(values.map(Number));
    else if (keyword === 'o' || keyword === 'g') group = values.join(' ');
    else if (keyword === 'usemtl') material = values.join(' ');
    else if (keyword === 'f') {
      const own = groups.get(group) ?? { mesh: new PolygonMesh(points), materials: [] };
      groups.set(group, own);
      if (!own.materials.includes(material)) own.materials.push(material);
      own.mesh.addPolygon(values.map(toCorner), own.materials.indexOf(material));
    }
  }
  const meshes = [...groups]
    .map(([label, { mesh, materials }], node) => ({ name: label, node, materials, ...mesh.finish() }))
    .filter(({ triangles }) => triangles.length > 0);
  if (meshes.length === 0) throw damaged('it has no faces');
  return toCharacter(name, {
    nodes: [...groups.keys()].map((label) => ({ name: label, parent: -1, ...decompose(IDENTITY) })),
    skins: [],
    meshes,
    clips: [],
  }).character;
}
