import { type Object3D, type SkinnedMesh, Vector3 } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { multiply } from '../core/transform.ts';
import { writeGlb } from '../formats/gltf/write.ts';
import type { Pose } from '../poses/pose.ts';
import type { Character } from '../rig/character.ts';

/** A character's file as three.js loads it, and its CPU skinning of one of the meshes in a pose. */
export async function loadInThree(character: Character): Promise<{
  skinnedOf: (mesh: number) => SkinnedMesh[];
  skin: (pose: Pose, mesh: SkinnedMesh) => Float32Array;
  scene: Object3D;
}> {
  // Node has no pictures to decode textures into.
  const loader = new GLTFLoader()
    .setMeshoptDecoder(MeshoptDecoder)
    .register(() => ({ name: 'no-textures', loadTexture: async () => null as never }));
  const gltf = await loader.parseAsync(Uint8Array.from(await writeGlb(character)).buffer, '');
  const nodes: Object3D[] = await gltf.parser.getDependencies('node');
  const isSkinned = (object: Object3D): object is SkinnedMesh => 'isSkinnedMesh' in object;
  return {
    scene: gltf.scene,
    skinnedOf: (mesh: number): SkinnedMesh[] => {
      const node = nodes[character.meshes[mesh].node];
      return isSkinned(node) ? [node] : node.children.filter(isSkinned).filter((child) => !nodes.includes(child));
    },
    skin: ({ matrices }: Pose, mesh: SkinnedMesh): Float32Array => {
      gltf.scene.updateMatrixWorld(true);
      character.joints.forEach(({ node, bind }, joint) => {
        nodes[node].matrixWorld.fromArray(multiply(matrices[joint], bind));
      });
      const { position } = mesh.geometry.attributes;
      const posed = new Float32Array(3 * position.count);
      const point = new Vector3();
      for (let v = 0; v < position.count; v++)
        mesh
          .applyBoneTransform(v, point.fromBufferAttribute(position, v))
          .applyMatrix4(mesh.matrixWorld)
          .toArray(posed, 3 * v);
      return posed;
    },
  };
}
