import type { Document, GLTF, Primitive } from '@gltf-transform/core';
import { IDENTITY } from '../../core/transform.ts';
import { findBareJoints } from '../bare-joints.ts';
import type { Scene } from '../scene.ts';
import { readMesh, type VertexBlock } from './read-mesh.ts';

/**
 * The scene of a glTF-Transform document, without its clips, and the vertex blocks of each of its meshes.
 * @example const { character } = toCharacter('document', sceneOfDocument(document).scene);
 */
export function sceneOfDocument(document: Document): { scene: Scene; blocks: VertexBlock[][] } {
  const root = document.getRoot();
  const [nodes, meshes, skins, materials, accessors] = [
    root.listNodes(),
    root.listMeshes(),
    root.listSkins(),
    root.listMaterials(),
    root.listAccessors(),
  ];
  const indexIn = <Item>(list: readonly Item[], item: Item | null): number | undefined =>
    item ? list.indexOf(item) : undefined;
  const describe = (primitive: Primitive): GLTF.IMeshPrimitive => ({
    attributes: Object.fromEntries(
      primitive
        .listSemantics()
        .map((semantic) => [semantic, indexIn(accessors, primitive.getAttribute(semantic)) ?? -1]),
    ),
    material: indexIn(materials, primitive.getMaterial()),
  });
  // As much of the file's JSON as reading a mesh needs.
  const json: GLTF.IGLTF = {
    asset: { version: '2.0' },
    nodes: nodes.map((node) => ({
      name: node.getName(),
      mesh: indexIn(meshes, node.getMesh()),
      skin: indexIn(skins, node.getSkin()),
    })),
    meshes: meshes.map((mesh) => ({ name: mesh.getName(), primitives: mesh.listPrimitives().map(describe) })),
    materials: materials.map((material) => ({ name: material.getName() })),
    skins: skins.map((skin) => ({ joints: skin.listJoints().map((joint) => nodes.indexOf(joint)) })),
  };
  const read = nodes
    .flatMap((node, index) => (node.getMesh() ? [readMesh(json, index, node.getMesh()?.listPrimitives() ?? [])] : []))
    .filter(({ blocks }) => blocks.length > 0);
  const placed = nodes.map((node) => ({
    name: node.getName(),
    parent: indexIn(nodes, node.getParentNode()) ?? -1,
    translation: node.getTranslation(),
    rotation: node.getRotation(),
    scale: node.getScale(),
  }));
  const scene: Scene = {
    nodes: placed,
    skins: skins.map((skin, index) => ({
      joints: json.skins?.[index].joints ?? [],
      inverseBinds: skin
        .listJoints()
        .map((_, slot) => skin.getInverseBindMatrices()?.getElement(slot, [] as number[]) ?? IDENTITY),
    })),
    meshes: read.map(({ mesh }) => mesh),
    clips: [],
    bareJoints:
      skins.length === 0
        ? findBareJoints(
            placed,
            new Set(nodes.flatMap((node, index) => (node.getMesh() || node.getCamera() ? [index] : []))),
          )
        : [],
  };
  return { scene, blocks: read.map(({ blocks }) => blocks) };
}
