import type { GLTF } from '@gltf-transform/core';
import type { Trs } from '../../core/transform.ts';
import type { SceneNode } from '../../rig/character.ts';
import { COMPONENT } from './constants.ts';
import type { GltfFile } from './container.ts';
import { usedAccessors } from './references.ts';
import { COMPONENTS, storedRange } from './structure.ts';

/** The arrays that an accessor is written from. */
export type AccessorData = Float32Array | Uint8Array | Uint16Array | Uint32Array;

/** The element types that are written. */
export type AccessorType = Exclude<GLTF.AccessorType, 'MAT2'>;

function componentTypeOf(data: AccessorData): GLTF.AccessorComponentType {
  if (data instanceof Float32Array) return COMPONENT.float;
  if (data instanceof Uint32Array) return COMPONENT.unsignedInt;
  return data instanceof Uint16Array ? COMPONENT.unsignedShort : COMPONENT.unsignedByte;
}

/**
 * A transform as the fields of a node, without those that have their default.
 * @example const node = { name: 'hand', ...nodeFields(decompose(matrix)) };
 */
export function nodeFields({ translation, rotation, scale }: Trs): GLTF.INode {
  return {
    translation: translation.some((value) => value !== 0) ? [...translation] : undefined,
    rotation: rotation[3] !== 1 ? [...rotation] : undefined,
    scale: scale.some((value) => Math.abs(value - 1) > 1e-9) ? [...scale] : undefined,
  };
}

/**
 * A new node with its name, transform and children.
 * @example json.nodes.push(nodeDefinition(nodes[index], children[index]));
 */
export function nodeDefinition(node: SceneNode, children: number[]): GLTF.INode {
  return { name: node.name, ...nodeFields(node), children: children.length > 0 ? children : undefined };
}

/**
 * Adds to a copy of a glTF file. Nothing is renumbered, because extensions that we do not know refer to things by
 * index.
 * @example const accessor = new GltfEditor(file).addAccessor(matrices, 'MAT4');
 */
export class GltfEditor {
  readonly json: GLTF.IGLTF;
  private readonly viewBytes: Uint8Array[];
  private readonly spareAccessors: number[] = [];

  constructor(private readonly file: GltfFile) {
    this.json = structuredClone(file.json);
    this.viewBytes = (this.json.bufferViews ?? []).map((view) => {
      const { buffer, byteOffset = 0, byteLength } = storedRange(view);
      return (file.buffers[buffer] as Uint8Array).subarray(byteOffset, byteOffset + byteLength);
    });
  }

  /** Frees those of these accessors that nothing uses any more for new data, so that a file does not grow with each write. */
  release(accessors: Iterable<number>): void {
    const used = usedAccessors(this.json);
    for (const accessor of new Set(accessors))
      if (!used.has(accessor) && !this.spareAccessors.includes(accessor)) this.spareAccessors.push(accessor);
  }

  /** Declares an extension. */
  useExtension(name: string, required: boolean): void {
    const { json } = this;
    json.extensionsUsed = [...new Set([...(json.extensionsUsed ?? []), name])];
    if (required) json.extensionsRequired = [...new Set([...(json.extensionsRequired ?? []), name])];
  }

  addView(bytes: Uint8Array, target?: number, index: number = this.viewBytes.length): number {
    this.json.bufferViews ??= [];
    this.json.bufferViews[index] = { buffer: 0, byteLength: bytes.length, target };
    this.viewBytes[index] = bytes;
    return index;
  }

  addAccessor(
    data: AccessorData,
    type: AccessorType,
    { target, ...extra }: Partial<GLTF.IAccessor> & { target?: number } = {},
  ): number {
    this.json.accessors ??= [];
    const { accessors } = this.json;
    const index = this.spareAccessors.shift() ?? accessors.length;
    const oldView = accessors[index]?.bufferView;
    const shared =
      oldView === undefined ||
      accessors.some(
        (other, i) =>
          i !== index &&
          [other.bufferView, other.sparse?.indices.bufferView, other.sparse?.values.bufferView].includes(oldView),
      );
    const bufferView = this.addView(
      new Uint8Array(data.buffer, data.byteOffset, data.byteLength),
      target,
      shared ? undefined : oldView,
    );
    accessors[index] = {
      bufferView,
      componentType: componentTypeOf(data),
      count: data.length / COMPONENTS[type],
      type,
      ...extra,
    };
    return index;
  }

  /** Adds a node under a parent, or to the scene that is shown. */
  addNode(node: GLTF.INode, parent: number): number {
    this.json.nodes ??= [];
    const index = this.json.nodes.push(node) - 1;
    this.attachNode(index, parent);
    return index;
  }

  /** Lists a node among the children of a parent, or with -1 among the roots of the scene that is shown. */
  attachNode(index: number, parent: number): void {
    const { nodes = [], scenes, scene: shown = 0 } = this.json;
    if (parent >= 0) nodes[parent].children = [...(nodes[parent].children ?? []), index];
    else if (scenes?.[shown]) scenes[shown].nodes = [...(scenes[shown].nodes ?? []), index];
  }

  /** Packs every view into buffer 0, and returns its bytes. The fallback buffers of meshopt follow it. */
  pack(): Uint8Array {
    const { json, file, viewBytes } = this;
    const views = json.bufferViews ?? [];
    const fallbackBuffers = [...new Set(views.filter((view) => storedRange(view) !== view).map((view) => view.buffer))];
    const bytes = new Uint8Array(viewBytes.reduce((total, part) => total + Math.ceil(part.length / 4) * 4, 0));
    let at = 0;
    views.forEach((view, index) => {
      const stored = storedRange(view);
      if (stored !== view) view.buffer = 1 + fallbackBuffers.indexOf(view.buffer);
      Object.assign(stored, { buffer: 0, byteOffset: at });
      bytes.set(viewBytes[index], at);
      at += Math.ceil(viewBytes[index].length / 4) * 4;
    });
    const compression = json.extensionsUsed?.find((name) => name.endsWith('_meshopt_compression')) as string;
    if (fallbackBuffers.length > 0)
      json.extensionsRequired = [...new Set([...(json.extensionsRequired ?? []), compression])];
    const { uri: _uri, extensions: _extensions, ...first } = json.buffers?.[0] ?? {};
    const fallbacks = fallbackBuffers.map((index) => ({
      byteLength: file.json.buffers?.[index].byteLength ?? 0,
      extensions: { [compression]: { fallback: true } },
    }));
    json.buffers = bytes.length > 0 ? [{ ...first, byteLength: bytes.length }, ...fallbacks] : undefined;
    return bytes;
  }
}
