import { type Accessor, type GLTF, Logger, type Mesh, NodeIO } from '@gltf-transform/core';
import { COMPONENT } from './constants.ts';
import type { GltfFile } from './container.ts';
import { floatsOf } from './read-attributes.ts';
import { COMPONENTS, DRACO_EXTENSION, MESHOPT_EXTENSIONS, storedRange } from './structure.ts';

const [MESHOPT] = MESHOPT_EXTENSIONS;

/** The bytes of an accessor of floats that need no decoding, as the keys of most clips are. */
function plainFloatBytes({ json, buffers }: GltfFile, index: number): Uint8Array | undefined {
  const accessor = json.accessors?.[index];
  const view = json.bufferViews?.[accessor?.bufferView ?? -1];
  if (
    !view ||
    accessor?.componentType !== COMPONENT.float ||
    accessor.sparse ||
    view.byteStride ||
    storedRange(view) !== view
  )
    return undefined;
  const start = (view.byteOffset ?? 0) + (accessor.byteOffset ?? 0);
  return buffers[view.buffer]?.subarray(start, start + 4 * accessor.count * COMPONENTS[accessor.type]);
}

/**
 * The meshes and the accessors that need decoding. Without the rest, a missing texture or an unknown extension cannot stop
 * a read, and the tens of thousands of accessors in a library of clips do not each become a node of a graph.
 */
function geometryOnly(file: GltfFile, compressions: string[]): GLTF.IGLTF {
  const { json, buffers } = file;
  const views = json.bufferViews?.map((view) =>
    storedRange(view) === view ? view : { ...view, extensions: { [MESHOPT]: storedRange(view) } },
  );
  const { accessors = [] } = json;
  const placeOf = new Map<number, number>();
  const keep = (index: number): number => {
    if (accessors[index] && !placeOf.has(index)) placeOf.set(index, placeOf.size);
    return placeOf.get(index) ?? -1;
  };
  const keepAll = (attributes: Record<string, number>): Record<string, number> =>
    Object.fromEntries(Object.entries(attributes).map(([semantic, index]) => [semantic, keep(index)]));
  const meshes = json.meshes?.map(({ primitives }) => ({
    primitives: primitives.map(({ material: _material, attributes, indices, targets, ...primitive }) => ({
      ...primitive,
      attributes: keepAll(attributes),
      ...(indices === undefined ? {} : { indices: keep(indices) }),
      ...(targets ? { targets: targets.map(keepAll) } : {}),
    })),
  }));
  for (const index of accessors.keys()) if (!plainFloatBytes(file, index)) keep(index);
  return {
    asset: { version: '2.0' },
    extensionsUsed: compressions,
    buffers: json.buffers?.map((buffer, index) =>
      buffers[index]
        ? { byteLength: buffer.byteLength, uri: `${index}.bin` }
        : { byteLength: buffer.byteLength, extensions: { [MESHOPT]: { fallback: true } } },
    ),
    bufferViews: views,
    // Draco disposes of accessors as it decodes, so each is named by its index to be found again.
    accessors: [...placeOf.keys()].map((index) => ({ ...accessors[index], name: String(index) })),
    meshes,
  };
}

async function decoderFor(compressions: readonly string[]): Promise<NodeIO> {
  const io = new NodeIO().setLogger(new Logger(Logger.Verbosity.SILENT));
  if (compressions.length === 0) return io;
  const { EXTMeshoptCompression, KHRDracoMeshCompression } = await import('@gltf-transform/extensions');
  io.registerExtensions([EXTMeshoptCompression, KHRDracoMeshCompression]);
  if (compressions.includes(DRACO_EXTENSION)) {
    const { default: draco } = await import('draco3dgltf');
    io.registerDependencies({ 'draco3d.decoder': await draco.createDecoderModule() });
  }
  if (compressions.includes(MESHOPT)) {
    const { MeshoptDecoder } = await import('meshoptimizer/decoder');
    await MeshoptDecoder.ready;
    io.registerDependencies({ 'meshopt.decoder': MeshoptDecoder });
  }
  return io;
}

/** The meshes of a file, and the dequantised values of its accessors, both by their index there. */
export interface DecodedGeometry {
  readonly meshes: readonly Mesh[];
  readonly floats: (accessor: number) => Float32Array;
}

/**
 * Unpacks the accessors and meshes of a file whose structure has been checked.
 * @example const { meshes, floats } = await decodeGeometry(file);
 */
export async function decodeGeometry(file: GltfFile): Promise<DecodedGeometry> {
  const { json, buffers } = file;
  const compressions = [
    ...(json.meshes?.some((mesh) => mesh.primitives.some((primitive) => primitive.extensions?.[DRACO_EXTENSION]))
      ? [DRACO_EXTENSION]
      : []),
    ...(json.bufferViews?.some((view) => storedRange(view) !== view) ? [MESHOPT] : []),
  ];
  const resources = Object.fromEntries(
    buffers.flatMap((bytes, index) => (bytes ? [[`${index}.bin`, bytes as Uint8Array<ArrayBuffer>]] : [])),
  );
  const io = await decoderFor(compressions);
  const root = (await io.readJSON({ json: geometryOnly(file, compressions), resources })).getRoot();
  const decoded = new Map(root.listAccessors().map((accessor) => [accessor.getName(), accessor]));
  const values: Float32Array[] = [];
  const floats = (index: number): Float32Array => {
    const bytes = values[index] ? undefined : plainFloatBytes(file, index);
    // The file's bytes are kept for the writer anyway, so only floats that are not aligned are copied.
    const aligned = bytes && bytes.byteOffset % 4 !== 0 ? new Uint8Array(bytes) : bytes;
    values[index] ??= aligned
      ? new Float32Array(aligned.buffer, aligned.byteOffset, aligned.length / 4)
      : floatsOf(decoded.get(String(index)) as Accessor);
    return values[index];
  };
  return { meshes: root.listMeshes(), floats };
}
