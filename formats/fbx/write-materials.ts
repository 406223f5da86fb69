// Writes metallic-roughness materials as Phong ones, in the way that Blender reads back, with their images embedded.

import { listed } from '../../core/wording.ts';
import type { Character, Mesh } from '../../rig/character.ts';
import { materialOf } from '../../rig/look.ts';
import {
  MATERIAL_DEFAULTS,
  type Material,
  TEXTURE_SLOTS,
  type Texture,
  type TextureBinding,
  type TextureSlot,
} from '../../rig/materials.ts';
import { fileNameOf } from '../file-names.ts';
import { imageFormatOf, type MaterialContext } from '../images.ts';
import { entries, type FbxBuilder, labelOf, properties } from './builder.ts';
import { IMAGE_NAME, WRAP_MODES } from './read-materials.ts';
import { uvSetName } from './write-mesh.ts';

const SLOT_PROPERTIES: Partial<Record<TextureSlot, string>> = {
  baseColor: 'DiffuseColor',
  normal: 'NormalMap',
  emissive: 'EmissiveColor',
};

/** What can be lost, as the start of a sentence that ends in a list of names. */
const LOSSES = {
  slot: 'FBX has no place for metallic-roughness and occlusion maps. They are left out of',
  tint: 'Most programs take an FBX diffuse map in place of its colour, and so lose the tint of',
  turn: 'The rotation of a texture is left out of',
  missing: 'These images are not at hand, so the FBX file only names them:',
  format: 'These images are embedded as WebP or KTX2, which few programs read from an FBX file:',
};

function shadingOf(material: Material): ReturnType<typeof properties> {
  const {
    baseColor = MATERIAL_DEFAULTS.baseColor,
    roughness = MATERIAL_DEFAULTS.roughness,
    emissive = [0, 0, 0],
  } = material;
  const opacity = material.alphaMode === 'BLEND' ? (baseColor[3] ?? 1) : 1;
  // With a map the factor is only a multiplier, and would make all of the surface metal.
  const metallic = material.textures?.metallicRoughness ? 0 : (material.metallic ?? MATERIAL_DEFAULTS.metallic);
  const shininess = (10 * (1 - roughness)) ** 2;
  return properties(
    ['DiffuseColor', 'Color', ...baseColor.slice(0, 3)],
    ['DiffuseFactor', 'Number', 1],
    ['AmbientColor', 'Color', 0, 0, 0],
    ['EmissiveColor', 'Color', ...emissive],
    ['EmissiveFactor', 'Number', 1],
    ['SpecularColor', 'Color', 0.2, 0.2, 0.2],
    ['SpecularFactor', 'Number', 0.25],
    ['Shininess', 'double', shininess],
    ['ShininessExponent', 'Number', shininess],
    ['ReflectionFactor', 'Number', metallic],
    ['TransparentColor', 'Color', 1, 1, 1],
    ['TransparencyFactor', 'Number', 1 - opacity],
    ['Opacity', 'double', opacity],
  );
}

/**
 * Adds each material to a file when a mesh first uses it.
 * @example for (const id of materials.idsFor(mesh)) file.connect(id, model);
 */
export class FbxMaterials {
  private readonly materials: Map<string, bigint> = new Map();
  private readonly videos: Map<Texture, { id: bigint; fileName: string }> = new Map();
  private readonly stems: Set<string> = new Set();
  private readonly losses: Map<keyof typeof LOSSES, Set<string>> = new Map();

  constructor(
    private readonly file: FbxBuilder,
    private readonly character: Character,
    private readonly loaded: MaterialContext['loaded'],
  ) {}

  /** The material in each slot of a mesh, or none if it names none. */
  idsFor(mesh: Mesh): bigint[] {
    if (mesh.materials.length < 2 && !mesh.materials[0]) return [];
    return mesh.materials.map((name, slot) => {
      const id = this.materials.get(name) ?? this.addMaterial(materialOf(this.character, mesh, slot));
      this.materials.set(name, id);
      return id;
    });
  }

  /** What the file could not hold of the materials so far. */
  get notes(): string[] {
    return [...this.losses].map(([loss, names]) => `${LOSSES[loss]} ${listed([...names])}.`);
  }

  private lose(loss: keyof typeof LOSSES, name: string): void {
    this.losses.set(loss, (this.losses.get(loss) ?? new Set<string>()).add(name));
  }

  private addMaterial(material: Material): bigint {
    const { name, textures = {}, baseColor, alphaMode = 'OPAQUE' } = material;
    const head = entries({ Version: 102, ShadingModel: 'phong', MultiLayer: 0 });
    const id = this.file.add('Material', labelOf(name || 'default', 'Material'), '', [...head, shadingOf(material)]);
    if (textures.baseColor && baseColor?.slice(0, 3).some((value) => value < 0.99)) this.lose('tint', name);
    for (const slot of TEXTURE_SLOTS) {
      const [binding, property] = [textures[slot], SLOT_PROPERTIES[slot]];
      if (binding && !property) this.lose('slot', name);
      if (!binding || !property) continue;
      if (binding.transform?.rotation) this.lose('turn', name);
      const texture = this.file.connect(this.addTexture(binding), id, property);
      if (slot === 'baseColor' && alphaMode !== 'OPAQUE') this.file.connect(texture, id, 'TransparentColor');
    }
    return id;
  }

  private addTexture({ texture, uvSet = 0, transform = {} }: TextureBinding): bigint {
    const video = this.videos.get(texture) ?? this.addVideo(texture);
    this.videos.set(texture, video);
    const { offset: [u, v] = [0, 0], scale: [width, height] = [1, 1] } = transform;
    const { fileName } = video;
    const id = this.file.add('Texture', labelOf(fileName, 'Texture'), '', [
      ...entries({ Type: 'TextureVideoClip', Version: 202, TextureName: labelOf(fileName, 'Texture') }),
      properties(
        ['UVSet', 'KString', uvSetName(uvSet)],
        ['UseMaterial', 'bool', 1],
        ['WrapModeU', 'enum', Number(texture.sampler?.wrapS === WRAP_MODES[1])],
        ['WrapModeV', 'enum', Number(texture.sampler?.wrapT === WRAP_MODES[1])],
        // FBX counts V upward.
        ['Translation', 'Vector', u, 1 - height - v, 0],
        ['Scaling', 'Vector', width, height, 1],
      ),
      ...entries({ Media: labelOf(fileName, 'Video'), FileName: fileName, RelativeFilename: fileName }),
    ]);
    this.file.connect(video.id, id);
    return id;
  }

  /** Importers unpack an image under its name, so that is a plain one which no other image has. */
  private fileNameFor({ name }: Texture, mimeType: string | undefined): string {
    const stem =
      fileNameOf(name)
        .replace(IMAGE_NAME, '')
        .replace(/[^\p{L}\p{N} _-]/gu, '_')
        .slice(0, 100) || 'image';
    let unique = stem;
    for (let count = 2; this.stems.has(unique.toLowerCase()); count++) unique = `${stem}_${count}`;
    this.stems.add(unique.toLowerCase());
    return (
      unique +
      (mimeType ? `.${mimeType.replace('image/', '').replace('jpeg', 'jpg')}` : (IMAGE_NAME.exec(name)?.[0] ?? ''))
    );
  }

  private addVideo(texture: Texture): { id: bigint; fileName: string } {
    const bytes = texture.bytes ?? this.loaded.get(texture);
    const format = bytes && imageFormatOf(bytes);
    const fileName = this.fileNameFor(texture, format?.mimeType);
    if (!bytes || format?.extension) this.lose(bytes ? 'format' : 'missing', fileName);
    const id = this.file.add('Video', labelOf(fileName, 'Video'), 'Clip', [
      ...entries({ Type: 'Clip' }),
      properties(['Path', 'KString', fileName]),
      ...entries({ UseMipMap: 0, Filename: fileName, RelativeFilename: fileName, ...(bytes && { Content: bytes }) }),
    ]);
    return { id, fileName };
  }
}
