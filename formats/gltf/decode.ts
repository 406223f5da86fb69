import { type Document, type GLTF, Logger, NodeIO } from '@gltf-transform/core';
import type { GltfFile } from './container.ts';
import { DRACO_EXTENSION, MESHOPT_EXTENSIONS, storedRange } from './structure.ts';

const [MESHOPT] = MESHOPT_EXTENSIONS;

/** The accessors and meshes alone. Without the rest, a missing texture or an unknown extension cannot stop a read. */
function geometryOnly({ json, buffers }: GltfFile, compressions: string[]): GLTF.IGLTF {
  const views = json.bufferViews?.map((view) =>
    storedRange(view) === view ? view : { ...view, extensions: { [MESHOPT]: storedRange(view) } },
  );
  return {
    asset: { version: '2.0' },
    extensionsUsed: compressions,
    buffers: json.buffers?.map((buffer, index) =>
      buffers[index]
        ? { byteLength: buffer.byteLength, uri: `${index}.bin` }
        : { byteLength: buffer.byteLength, extensions: { [MESHOPT]: { fallback: true } } },
    ),
    bufferViews: views,
    accessors: json.accessors,
    meshes: json.meshes?.map(({ primitives }) => ({
      primitives: primitives.map(({ material: _material, ...primitive }) => primitive),
    })),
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

/**
 * Unpacks the accessors and meshes, which keep their indices.
 * @example const meshes = (await decodeGeometry(file)).getRoot().listMeshes();
 */
export async function decodeGeometry(file: GltfFile): Promise<Document> {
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
  const stripped = geometryOnly(file, compressions);
  // Draco disposes of accessors as it decodes, so each is named by its index to be found again.
  stripped.accessors = stripped.accessors?.map((accessor, index) => ({ ...accessor, name: String(index) }));
  return (await decoderFor(compressions)).readJSON({ json: stripped, resources });
}
