// The vertices of a character in a frame of a clip, as we pose them and as three.js does.
import { AnimationMixer, LoopOnce, type Mesh, type Object3D, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { Analysis } from '../anatomy/analysis.ts';
import { range } from '../core/numbers.ts';
import { pointAt } from '../core/vector.ts';
import { KdTree } from '../geometry/kd-tree.ts';
import { poseAt } from '../poses/clips.ts';
import type { Character, Clip } from '../rig/character.ts';

/** Welded, in metres. With no clip, in the pose of the file's nodes. */
export function ourVertices(
  character: Character,
  clip: Clip | undefined,
  time: number,
  analysis: Analysis = new Analysis(character),
): Float64Array {
  const { centre } = analysis.surface.bounds;
  return Float64Array.from(
    analysis.pose(poseAt(character, analysis.rig, clip, time)),
    (value, i) => value + centre[i % 3],
  );
}

/** The scene of a GLB, with its clips. */
export async function loadInThree(glb: Uint8Array): Promise<Object3D> {
  const { scene, animations } = await new GLTFLoader().parseAsync(Uint8Array.from(glb).buffer, '');
  return Object.assign(scene, { animations });
}

/** In the scene's units times `factor`. `clip` is an index in its animations. */
export function threeVertices(scene: Object3D, clip: number, time: number, factor: number = 1): Float64Array {
  const mixer = new AnimationMixer(scene);
  if (scene.animations[clip]) {
    const action = mixer.clipAction(scene.animations[clip]).setLoop(LoopOnce, 1).play();
    action.clampWhenFinished = true;
    mixer.update(time);
  }
  scene.updateMatrixWorld(true);
  const points = (scene.getObjectsByProperty('isMesh', true) as Mesh[]).flatMap((mesh) =>
    range(mesh.geometry.attributes.position.count).flatMap((v) =>
      mesh.getVertexPosition(v, new Vector3()).applyMatrix4(mesh.matrixWorld).multiplyScalar(factor).toArray(),
    ),
  );
  mixer.stopAllAction();
  return Float64Array.from(points);
}

/** The Hausdorff distance: the farthest that a point of either set lies from the other set. */
export function farthestApart(a: Float64Array, b: Float64Array): number {
  const oneWay = (from: Float64Array, to: Float64Array): number => {
    const tree = new KdTree(to, range(to.length / 3));
    return range(from.length / 3).reduce(
      (most, v) => Math.max(most, tree.nearest(pointAt(from, v), 1)[0]?.distance ?? Infinity),
      0,
    );
  };
  return Math.max(oneWay(a, b), oneWay(b, a));
}
