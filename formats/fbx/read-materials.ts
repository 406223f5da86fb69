import { clamp } from '../../core/numbers.ts';
import { pointAt, scale, type Vec3 } from '../../core/vector.ts';
import { MATERIAL_DEFAULTS, type Material, type Texture, type TextureBinding } from '../../rig/materials.ts';
import { fileNameOf, stemOf } from '../file-names.ts';
import type { ReadResource } from '../gltf/container.ts';
import type { FbxObject, FbxObjects } from './objects.ts';
import { childOf, textAt } from './record.ts';

/** The endings of the images that materials use. */
export const IMAGE_NAME = /\.(png|jpe?g|webp|ktx2|tga|bmp|tiff?|dds|exr|psd)$/i;
/** WebGL's wrap modes, by `WrapModeU` and `WrapModeV`. */
export const WRAP_MODES = [10497, 33071];
/** Writers whose `ReflectionFactor` is how metallic a material is. */
const WRITES_METALLIC = /^(Blender|skinproof)/;

const pathOf = ({ record }: FbxObject): string => textAt(childOf(record, 'RelativeFilename'));
const unit = (value: number): number => clamp(value || 0, 0, 1);

function contentOf(video: FbxObject | undefined): Uint8Array | undefined {
  const content = childOf(video?.record, 'Content')?.fields.map((field) => field.read());
  const bytes = content?.[0] instanceof Uint8Array ? content[0] : content && Buffer.from(content.join(''), 'base64');
  return bytes?.length ? bytes : undefined;
}

/** An image is looked for where the file says, then beside the model and in the folders that exporters make. */
async function loadImage(path: string, model: string, readResource: ReadResource): Promise<Uint8Array | undefined> {
  const name = fileNameOf(path);
  for (const place of [path, name, `${stemOf(model)}.fbm/${name}`, `textures/${name}`]) {
    const bytes = await readResource(place.replaceAll('%', '%25')).catch(() => undefined);
    if (bytes) return bytes;
  }
  return undefined;
}

class TextureReader {
  /** Of several videos with one path, only one holds the image. */
  private readonly embedded: Map<string, FbxObject>;
  private readonly known: Map<string, Texture> = new Map();

  constructor(
    private readonly objects: FbxObjects,
    private readonly load: (path: string) => Promise<Uint8Array | undefined>,
  ) {
    const videos = objects.all.filter(
      ({ kind, record }) => kind === 'Video' && childOf(record, 'Content')?.fields.length,
    );
    this.embedded = new Map(videos.filter(contentOf).map((video) => [pathOf(video), video]));
  }

  private imageOf(texture: FbxObject): Texture {
    const path = pathOf(texture) || textAt(childOf(texture.record, 'FileName'));
    const video = this.objects.childrenOf(texture, 'Video').find(contentOf) ?? this.embedded.get(path);
    const [wrapS, wrapT] = ['WrapModeU', 'WrapModeV'].map(
      (name) => WRAP_MODES[this.objects.property(texture, name)?.[0] ?? 0],
    );
    const key = [video?.id, path, wrapS, wrapT].join();
    const image = this.known.get(key) ?? {
      name: fileNameOf(path),
      bytes: contentOf(video),
      ...(!video && IMAGE_NAME.test(path) && { load: (): Promise<Uint8Array | undefined> => this.load(path) }),
      ...([wrapS, wrapT].includes(WRAP_MODES[1]) && { sampler: { wrapS, wrapT } }),
    };
    this.known.set(key, image);
    return image;
  }

  /** The texture on the first of some properties that has one. `uvSets` are the names of a mesh's UV sets. */
  bindingOf(material: FbxObject, uvSets: readonly string[], ...properties: string[]): TextureBinding | undefined {
    const { objects } = this;
    const [texture] = properties.flatMap((property) =>
      [material, ...objects.childrenOf(material, 'LayeredTexture', property)].flatMap((owner) =>
        objects.childrenOf(owner, 'Texture', owner === material ? property : undefined),
      ),
    );
    if (!texture) return undefined;
    const [u, v] = (objects.property(texture, 'Translation') ?? [0, 0]).map((value) => value || 0);
    const [width, height] = (objects.property(texture, 'Scaling') ?? [1, 1]).map((value) => value || 1);
    const uvSet = uvSets.indexOf(objects.text(texture, 'UVSet'));
    const isMoved = u !== 0 || v !== 0 || width !== 1 || height !== 1;
    return {
      texture: this.imageOf(texture),
      ...(uvSet > 0 && { uvSet }),
      // glTF counts V downward.
      ...(isMoved && { transform: { offset: [u, 1 - height - v], scale: [width, height] } }),
    };
  }
}

/** Writers disagree on how to store it. This is the order in which Unity and Blender look. */
function opacityOf(objects: FbxObjects, material: FbxObject): number {
  const opacity = 1 - (objects.property(material, 'TransparencyFactor')?.[0] ?? 0);
  if (opacity > 0 && opacity < 1) return opacity;
  const colour = objects.property(material, 'TransparentColor')?.[0] ?? 0;
  return unit(objects.property(material, 'Opacity')?.[0] ?? (opacity === 1 ? 1 : 1 - colour));
}

function readMaterial(
  objects: FbxObjects,
  reader: TextureReader,
  material: FbxObject,
  uvSets: readonly string[],
): Material {
  const number = (name: string): number | undefined => objects.property(material, name)?.[0];
  const colour = (name: string, fallback: readonly number[]): Vec3 =>
    pointAt((objects.property(material, name) ?? fallback).map(unit), 0);
  const binding = (...properties: string[]): TextureBinding | undefined =>
    reader.bindingOf(material, uvSets, ...properties);
  const textures = {
    baseColor: binding('DiffuseColor'),
    normal: binding('NormalMap'),
    emissive: binding('EmissiveColor'),
  };
  const [opacity, shininess] = [opacityOf(objects, material), number('Shininess') ?? number('ShininessExponent')];
  const isCutOut = textures.baseColor && binding('TransparentColor', 'TransparencyFactor');
  const glow = scale(colour('EmissiveColor', [0, 0, 0]), unit(number('EmissiveFactor') ?? 1));
  return {
    name: material.name,
    // A map takes the place of its colour, where glTF would multiply the two.
    baseColor: [...(textures.baseColor ? [1, 1, 1] : colour('DiffuseColor', MATERIAL_DEFAULTS.baseColor)), opacity],
    emissive: textures.emissive?.texture.bytes ? [1, 1, 1] : glow.some(Boolean) ? glow : undefined,
    roughness: shininess === undefined ? undefined : unit(1 - Math.sqrt(shininess) / 10),
    metallic: WRITES_METALLIC.test(textAt(childOf(objects.file.root, 'Creator')))
      ? unit(number('ReflectionFactor') ?? 0)
      : undefined,
    alphaMode: opacity < 1 || isCutOut ? 'BLEND' : undefined,
    textures,
  };
}

/** The first release read the diffuse colour and an embedded diffuse map, and multiplied the two. */
function readAsFirst(objects: FbxObjects, material: FbxObject): Material {
  const [texture] = objects.childrenOf(material, 'Texture', 'DiffuseColor');
  const diffuse = pointAt(objects.property(material, 'DiffuseColor') ?? MATERIAL_DEFAULTS.baseColor, 0);
  const image = texture && {
    name: fileNameOf(pathOf(texture)),
    bytes: contentOf(objects.childrenOf(texture, 'Video')[0]),
  };
  return {
    name: material.name,
    baseColor: [...diffuse.map(unit), 1],
    textures: { baseColor: image && { texture: image } },
  };
}

/**
 * The materials of a file that is called `name`, with their diffuse, normal and emissive maps.
 * @example const materials = readMaterials(objects, 'hero.fbx', readResource, false);
 */
export function readMaterials(
  objects: FbxObjects,
  name: string,
  readResource: ReadResource,
  asFirst: boolean,
): Material[] {
  const reader = new TextureReader(objects, (path) => loadImage(path, name, readResource));
  // In the order of use, because the first of several with one name stands for them all.
  const materials = new Map<FbxObject, Material>();
  for (const model of objects.all.filter(({ kind }) => kind === 'Model')) {
    const layers = objects.childrenOf(model, 'Geometry')[0]?.record.children ?? [];
    const uvSets = layers
      .filter((layer) => layer.name === 'LayerElementUV')
      .map((layer) => textAt(childOf(layer, 'Name')));
    for (const material of objects.childrenOf(model, 'Material').filter((each) => !materials.has(each)))
      materials.set(
        material,
        asFirst ? readAsFirst(objects, material) : readMaterial(objects, reader, material, uvSets),
      );
  }
  return [...materials.values()];
}
