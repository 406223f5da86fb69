// How far three.js puts the skin of a written file with helper joints from where we do.

import { VRMNodeConstraintLoaderPlugin } from '@pixiv/three-vrm-node-constraint';
import { MeshBasicMaterial, type Object3D } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { Analysis } from '../anatomy/analysis.ts';
import { decodeCharacter } from '../formats/decode.ts';
import { writeGlb } from '../formats/gltf/write.ts';
import { jointTransforms, tracksOfFrames } from '../poses/baking.ts';
import type { Character, Clip } from '../rig/character.ts';
import { trainingPoses } from '../solver/fit/training-poses.ts';
import { farthestApart, threeVertices, unweldedVertices } from './posed-vertices.ts';

/** The largest distances as fractions of the size. `mixer` is not a number for a character without clips. */
export interface PlayerGaps {
  readonly mixer: number;
  readonly constraints: number;
}

/**
 * The mixer plays the baked keys of up to three clips, at moments between keys. three-vrm runs the constraints in a random
 * pose, in which we turn all bones but the driven ones. Our own posing runs the constraints in both.
 */
export async function gapsInThree(helped: Character): Promise<PlayerGaps> {
  const bytes = await writeGlb(helped);
  const character = await decodeCharacter('helped.glb', bytes, () => Promise.reject(new Error('no resources')));
  const analysis = new Analysis(character);
  const gltf = await new GLTFLoader()
    .setMeshoptDecoder(MeshoptDecoder)
    .register((parser) => new VRMNodeConstraintLoaderPlugin(parser))
    // Node has no pictures to decode textures into.
    .register((parser) => {
      parser.loadMaterial = async (): Promise<MeshBasicMaterial> => new MeshBasicMaterial();
      return { name: 'no-materials' };
    })
    .parseAsync(Uint8Array.from(bytes).buffer, '');
  const scene = Object.assign(gltf.scene, { animations: gltf.animations });
  const gapAt = (clip: Clip, index: number, time: number): number =>
    farthestApart(unweldedVertices(analysis, clip, time), threeVertices(scene, index, time)) / analysis.surface.size;

  const stride = Math.ceil(character.clips.length / 3);
  const played = character.clips.flatMap((clip, i) => (i % stride === 0 ? gapAt(clip, i, 0.413 * clip.duration) : []));

  const [{ matrices }] = trainingPoses(analysis.rig);
  const objects: Object3D[] = await gltf.parser.getDependencies('node');
  for (const [joint, { translation, rotation, scale }] of jointTransforms(character, matrices).entries()) {
    const { node } = character.joints[joint];
    objects[node].position.fromArray(translation);
    objects[node].scale.fromArray(scale);
    if (!character.nodes[node].constraint) objects[node].quaternion.fromArray(rotation);
  }
  gltf.userData.vrmNodeConstraintManager?.update();
  const tracks = tracksOfFrames(character, Float32Array.of(0), [matrices], () => true);
  return {
    mixer: played.length > 0 ? Math.max(...played) : Number.NaN,
    constraints: gapAt({ name: 'posed', duration: 0, tracks }, -1, 0),
  };
}
