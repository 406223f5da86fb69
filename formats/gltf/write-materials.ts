import type { GLTF } from '@gltf-transform/core';
import type { Character, Mesh } from '../../rig/character.ts';
import { attributesOf, materialOf } from '../../rig/look.ts';
import {
  MATERIAL_DEFAULTS,
  type Material,
  TEXTURE_SLOTS,
  type Texture,
  type TextureBinding,
  type TextureSlot,
} from '../../rig/materials.ts';
import { sameData } from '../changes.ts';
import { imageFormatOf, type MaterialContext } from '../images.ts';
import { invalidMesh } from '../validate.ts';
import type { GltfEditor } from './editor.ts';
import type { GltfSource } from './read.ts';
import { materialName, type TextureInfo, textureHolder } from './read-materials.ts';

function factorsOf(material: Material): { shading: GLTF.IMaterialPbrMetallicRoughness; others: GLTF.IMaterial } {
  const { emissive, alphaMode, alphaCutoff, doubleSided } = material;
  return {
    shading: {
      baseColorFactor: [...(material.baseColor ?? MATERIAL_DEFAULTS.baseColor), 1].slice(0, 4),
      metallicFactor: material.metallic ?? MATERIAL_DEFAULTS.metallic,
      roughnessFactor: material.roughness ?? MATERIAL_DEFAULTS.roughness,
    },
    others: { emissiveFactor: emissive && [...emissive], alphaMode, alphaCutoff, doubleSided },
  };
}

/**
 * Puts a character's materials into a file. Those that the file has keep their indices and their extensions.
 * @example const material = new MaterialWriter(editor, character, context, source).indexFor(mesh, 0);
 */
export class MaterialWriter {
  private readonly textureIndices: Map<Texture, number>;
  /** What each material of the file now holds. */
  private readonly written: Material[];

  constructor(
    private readonly editor: GltfEditor,
    private readonly character: Character,
    private readonly context: MaterialContext,
    source?: GltfSource,
  ) {
    this.textureIndices = new Map(source?.textures.map((texture, index) => [texture, index]));
    this.written = [...(source?.original.materials ?? [])];
  }

  /** Writes what has changed in the file's own materials, and adds the new ones. */
  update(): void {
    const { materials = [] } = this.character;
    const stored = [...this.written];
    const open = new Set(stored.keys());
    const edited = materials.filter((material) => !open.delete(stored.indexOf(material)));
    for (const material of edited) {
      const position = materials.indexOf(material);
      const renamed = open.has(position) && !materials.some(({ name }) => name === stored[position].name);
      const namesake = [position, ...open].find((index) => open.has(index) && stored[index].name === material.name);
      const index = namesake ?? (renamed ? position : this.written.length);
      open.delete(index);
      this.write(index, material);
    }
  }

  /** Writes the colours and textures that a caller has put in the `look` of a mesh of the file. */
  updateFromLook(mesh: Mesh): void {
    mesh.materials.forEach((name, slot) => {
      const index = this.written.findIndex((material) => material.name === name);
      if (mesh.look && name && index >= 0) this.write(index, materialOf({ materials: this.written }, mesh, slot));
    });
  }

  /** The file's material for a slot of a mesh, added if need be. `preferred` is taken if it has the right name. */
  indexFor(mesh: Mesh, slot: number, preferred?: number): number | undefined {
    const name = mesh.materials[slot] ?? '';
    if (materialName(this.editor.json, preferred) === name) return preferred;
    if (!name) return undefined;
    const known = this.written.findIndex((material) => material.name === name);
    if (known >= 0) return known;
    const material = materialOf(this.character, mesh, slot);
    const unmapped = this.unmappedSlots(material, mesh);
    if (unmapped.length > 0)
      this.context.onNote(`The mesh "${mesh.name}" has no UVs for the textures of "${name}", which are left out.`);
    const textures = { ...material.textures, ...Object.fromEntries(unmapped.map((each) => [each, undefined])) };
    return this.write(this.written.length, { ...material, textures });
  }

  /** Requires that a mesh has the UVs for the textures of a material of the file. */
  requireUvs(mesh: Mesh, index: number | undefined): void {
    const material = this.written[index ?? -1];
    const [slot] = material ? this.unmappedSlots(material, mesh) : [];
    const uvSet = slot && (material.textures?.[slot]?.uvSet ?? 0);
    if (slot)
      throw invalidMesh(mesh, `has no TEXCOORD_${uvSet}, which the textures of its material "${material.name}" need.`);
  }

  private unmappedSlots({ textures }: Material, mesh: Mesh): TextureSlot[] {
    const attributes = attributesOf(mesh);
    return TEXTURE_SLOTS.filter((slot) => textures?.[slot] && !attributes[`TEXCOORD_${textures[slot].uvSet ?? 0}`]);
  }

  private write(index: number, material: Material): number {
    const { json } = this.editor;
    const before: Material | undefined = this.written[index];
    json.materials ??= [];
    json.materials[index] ??= {};
    const definition = json.materials[index];
    const [now, then] = [factorsOf(material), before && factorsOf(before)];
    if (material.name !== before?.name) definition.name = material.name;
    if (!sameData(now.shading, then?.shading))
      definition.pbrMetallicRoughness = { ...definition.pbrMetallicRoughness, ...now.shading };
    if (!sameData(now.others, then?.others)) Object.assign(definition, now.others);
    for (const slot of TEXTURE_SLOTS) {
      const binding = material.textures?.[slot];
      if (sameData(binding, before?.textures?.[slot])) continue;
      const info = binding && this.textureInfo(binding, slot);
      definition.pbrMetallicRoughness ??= {};
      Object.assign(textureHolder(definition, slot) ?? {}, { [`${slot}Texture`]: info });
      if (!binding || info) continue;
      const { name } = binding.texture;
      if (slot === 'baseColor') definition.extras = { ...definition.extras, texture: name };
      this.context.onNote(
        `The texture "${name}" of "${material.name}" is left out: its image is not at hand as PNG, JPEG, WebP or KTX2.`,
      );
    }
    this.written[index] = material;
    return index;
  }

  private textureInfo(
    { texture, uvSet, strength, transform }: TextureBinding,
    slot: TextureSlot,
  ): TextureInfo | undefined {
    const index = this.textureIndices.get(texture) ?? this.addTexture(texture);
    if (index === undefined) return undefined;
    if (transform) this.editor.useExtension('KHR_texture_transform', false);
    return {
      index,
      texCoord: uvSet,
      scale: slot === 'normal' ? strength : undefined,
      strength: slot === 'occlusion' ? strength : undefined,
      extensions: transform && { KHR_texture_transform: transform },
    };
  }

  private addTexture(texture: Texture): number | undefined {
    const { json } = this.editor;
    const bytes = texture.bytes ?? this.context.loaded.get(texture);
    const format = bytes && imageFormatOf(bytes);
    if (!bytes || !format) return undefined;
    const { mimeType, extension } = format;
    json.images = [...(json.images ?? []), { name: texture.name, mimeType, bufferView: this.editor.addView(bytes) }];
    const image = { source: json.images.length - 1 };
    if (extension) this.editor.useExtension(extension, true);
    if (texture.sampler) json.samplers = [...(json.samplers ?? []), texture.sampler as GLTF.ISampler];
    const sampler = texture.sampler && (json.samplers?.length ?? 0) - 1;
    json.textures = [
      ...(json.textures ?? []),
      { ...(extension ? { extensions: { [extension]: image } } : image), sampler },
    ];
    this.textureIndices.set(texture, json.textures.length - 1);
    return json.textures.length - 1;
  }
}
