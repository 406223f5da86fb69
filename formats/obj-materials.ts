import { clamp } from '../core/numbers.ts';
import { MATERIAL_DEFAULTS, type Material } from '../rig/materials.ts';
import type { ReadResource } from './gltf/container.ts';

/** The options that may stand before the file name of a map, such as `-s 1 1 1` and `-clamp on`. */
const MAP_OPTIONS = /^(-[a-z]+(\s+(on|off|[-+.\d]+)(?=\s))*\s+)*/i;

/**
 * The materials of an MTL file: diffuse colour, opacity and diffuse map. The maps are read when they are needed.
 * @example const materials = parseMtl('newmtl red\nKd 1 0 0', readResource);
 */
export function parseMtl(text: string, readResource: ReadResource): Material[] {
  const materials: Material[] = [];
  for (const line of text.split(/[\r\n]+/)) {
    const [keyword, ...words] = line.split('#', 1)[0].trim().split(/\s+/);
    if (keyword === 'newmtl') materials.push({ name: words.join(' ') });
    const material = materials.at(-1);
    if (!material || words.length === 0) continue;
    const [first, second = first, third = first] = words.map((word) => clamp(Number(word) || 0, 0, 1));
    const [red, green, blue, alpha] = material.baseColor ?? MATERIAL_DEFAULTS.baseColor;
    if (keyword === 'Kd') Object.assign(material, { baseColor: [first, second, third, alpha] });
    else if (keyword === 'd' && first < 1 && !words[0].startsWith('-'))
      Object.assign(material, { baseColor: [red, green, blue, first], alphaMode: 'BLEND' });
    else if (keyword === 'map_Kd') {
      const name = words.join(' ').replace(MAP_OPTIONS, '');
      const load = (): Promise<Uint8Array | undefined> => readResource(name).catch(() => undefined);
      Object.assign(material, { textures: { baseColor: { texture: { name, load } } } });
    }
  }
  return materials;
}
