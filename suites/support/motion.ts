import { Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { range } from '../../core/numbers.ts';
import {
  conjugate,
  decompose,
  invert,
  multiply,
  multiplyRotations,
  rotationAbout,
  rotationMatrix,
  transformPoint,
  translation,
  translationOf,
} from '../../core/transform.ts';
import { tracksOfFrames } from '../../poses/baking.ts';
import { planPoses } from '../../poses/plan.ts';
import { rigOf } from './rigs.ts';

export const poseNamed = (character, name) =>
  planPoses(character, rigOf(character), { poses: [name] }).sets[0].poses()[0];

/** A character with one clip, which passes through poses of the library, a second apart. */
export function withClipThrough(character, names, shiftOf = (_key) => [0, 0, 0]) {
  const times = Float32Array.from(names.keys());
  const frames = names.map((name, key) =>
    poseNamed(character, name).matrices.map((matrix) => multiply(translation(shiftOf(key)), matrix)),
  );
  return {
    ...character,
    clips: [{ name: 'tour', duration: names.length - 1, tracks: tracksOfFrames(character, times, frames, () => true) }],
  };
}

/** The skeleton alone, with other bind matrices, in which its nodes stand. */
export function skeletonWith(character, bindOf) {
  const joints = character.joints.map((joint, index) => ({ ...joint, node: index, bind: bindOf(joint, index) }));
  const nodes = joints.map(({ name, parent, bind }) => ({
    name,
    parent,
    ...decompose(parent < 0 ? bind : multiply(invert(joints[parent].bind), bind)),
  }));
  return { name: 'skeleton', meshes: [], clips: [], notes: [], joints, nodes };
}

/** A bind matrix with the same origin and arbitrary axes. */
export const withOddAxes = ({ bind }, index) =>
  multiply(bind, rotationMatrix(rotationAbout([1 + (index % 3), index % 5, 2], 37 * index)));

export const headIn = (character, matrices, name) => {
  const joint = character.joints.findIndex((each) => each.name === name);
  return transformPoint(matrices[joint], translationOf(character.joints[joint].bind));
};

/** The rotation between two skinning matrices. */
export const turnBetween = (a, b) => multiplyRotations(conjugate(decompose(a).rotation), decompose(b).rotation);

/** A .glb as three.js loads it, with some plugins. */
export function loadInThree(bytes, ...plugins) {
  const loader = new GLTFLoader();
  for (const Plugin of plugins) loader.register((parser) => new Plugin(parser));
  return loader.parseAsync(new Uint8Array(bytes).buffer, '');
}

/** The farthest that three.js puts a vertex from where a pose of ours does, as a fraction of the size. */
export function gapToThree(scene, analysis, pose) {
  const { character, surface } = analysis;
  const ours = analysis.pose(pose);
  scene.updateMatrixWorld(true);
  const gaps = character.meshes.flatMap(({ name }, mesh) => {
    const object = scene.getObjectByName(name);
    return range(object.geometry.attributes.position.count).map((v) => {
      const point = object.localToWorld(object.getVertexPosition(v, new Vector3()));
      const welded = surface.weldedOf[surface.meshStart[mesh] + v];
      return point.sub(new Vector3(...surface.bounds.centre)).distanceTo(new Vector3().fromArray(ours, 3 * welded));
    });
  });
  return Math.max(...gaps) / surface.size;
}
