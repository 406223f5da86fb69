// The vertices of a character in a frame of a clip, as we pose them and as three.js does.
import { AnimationMixer, LoopOnce, type Mesh, type Object3D, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import type { Analysis } from '../anatomy/analysis.ts';
import { range } from '../core/numbers.ts';
import { pointAt } from '../core/vector.ts';
import { KdTree } from '../geometry/kd-tree.ts';
import { poseAt } from '../poses/clips.ts';
import type { Clip } from '../rig/character.ts';
import { skinOnce } from '../rig/skinning.ts';
import { buildWeights } from '../rig/weights.ts';

/** Welded, in metres. With no clip, in the pose of the file's nodes. */
export function ourVertices(analysis: Analysis, clip: Clip | undefined, time: number): Float64Array {
  const { character, surface } = analysis;
  const posed = analysis.pose(
    character.joints.length > 0 ? poseAt(character, analysis.rig, clip, time) : { matrices: [] },
  );
  return Float64Array.from(posed, (value, i) => value + surface.bounds.centre[i % 3]);
}

/** Every stored vertex, by linear skinning. Copies along a seam may part, where `ourVertices` has only the first. */
export function unweldedVertices(analysis: Analysis, clip: Clip | undefined, time: number): Float64Array {
  const { meshes, joints } = analysis.character;
  const pose = joints.length > 0 ? poseAt(analysis.character, analysis.rig, clip, time) : undefined;
  const posed = meshes.flatMap(({ node, positions, morphs = [], weights, parentJoint }) => {
    const rest = Float32Array.from(positions);
    morphs.forEach((target, index) => {
      const weight = pose?.morphWeights?.get(node)?.[index] ?? target.defaultWeight ?? 0;
      for (const [i, offset] of weight ? target().entries() : []) rest[i] += weight * offset;
    });
    const skin = buildWeights(rest.length / 3, (row, v) =>
      weights ? row.addVertex(weights, v) : parentJoint !== undefined && row.add(parentJoint, 1),
    );
    return [...(pose ? skinOnce(rest, skin, pose.matrices, 'linear') : rest)];
  });
  return Float64Array.from(posed);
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
