import { clamp } from '../../core/numbers.ts';
import { pointAt } from '../../core/vector.ts';
import { MATERIAL_DEFAULTS, type Material, type TextureBinding } from '../../rig/materials.ts';
import type { FbxObject, FbxObjects } from './objects.ts';
import { childOf, textAt } from './record.ts';

function textureOf(objects: FbxObjects, material: FbxObject, property: string): TextureBinding | undefined {
  const [texture] = objects.childrenOf(material, 'Texture', property);
  if (!texture) return undefined;
  const content = childOf(objects.childrenOf(texture, 'Video')[0]?.record, 'Content')?.fields.map((field) =>
    field.read(),
  );
  const bytes = content?.[0] instanceof Uint8Array ? content[0] : content && Buffer.from(content.join(''), 'base64');
  const name = textAt(childOf(texture.record, 'RelativeFilename')).split(/[\\/]/).at(-1) ?? '';
  return { texture: { name, bytes: bytes?.length ? bytes : undefined } };
}

/**
 * The materials of a file, with their diffuse colours and their diffuse, normal and emissive maps.
 * @example const materials = readMaterials(new FbxObjects(parseBinary(bytes)));
 */
export function readMaterials(objects: FbxObjects): Material[] {
  // In the order of use, because the first of several with one name stands for them all.
  const used = objects.all.flatMap((model) => (model.kind === 'Model' ? objects.childrenOf(model, 'Material') : []));
  return [...new Set(used)].map((material): Material => {
    const diffuse = pointAt(objects.property(material, 'DiffuseColor') ?? MATERIAL_DEFAULTS.baseColor, 0);
    const emissive = textureOf(objects, material, 'EmissiveColor');
    return {
      name: material.name,
      baseColor: [...diffuse.map((value) => clamp(value || 0, 0, 1)), 1],
      emissive: emissive?.texture.bytes && [1, 1, 1],
      textures: {
        baseColor: textureOf(objects, material, 'DiffuseColor'),
        normal: textureOf(objects, material, 'NormalMap'),
        emissive,
      },
    };
  });
}
