import { VRMNodeConstraintLoaderPlugin } from '@pixiv/three-vrm-node-constraint';
import { AnimationMixer, PropertyBinding } from 'three';
import { beforeAll, describe, expect, test } from 'vitest';
import { driveHelpers } from '../../adapters/three.ts';
import { Analysis } from '../../anatomy/analysis.ts';
import { boneNamed } from '../../anatomy/rig.ts';
import { range } from '../../core/numbers.ts';
import { degreesOf, rotationAbout, translationOf } from '../../core/transform.ts';
import { direction, distanceToSegment, lerp, parameterAlong, pointAt, subtract } from '../../core/vector.ts';
import { writeGlb } from '../../formats/gltf/write.ts';
import { animate, helpers } from '../../index.ts';
import { judge } from '../../metrics/judge.ts';
import { jointTransforms } from '../../poses/baking.ts';
import { poseAt } from '../../poses/clips.ts';
import { PoseBuilder } from '../../poses/pose.ts';
import { withHelperConstraints } from '../../rig/helper-names.ts';
import { maxInfluenceCount, sameEntries } from '../../rig/weights.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { readBytesAsCharacter, validatorErrors } from '../support/files.ts';
import { gapToThree, loadInThree, poseNamed, turnBetween, withClipThrough } from '../support/motion.ts';
import { onlyMeshes, withJoints } from '../support/rigs.ts';
import { heatHumanoid, humanoid, paint, quadruped } from '../support/shapes.ts';

const headOf = ({ joints }, name) => translationOf(joints[boneNamed(joints, name)].bind);

/** Turns the bones of a scene into a pose, all but those that constraints drive. */
function poseBones(scene, character, { matrices }) {
  jointTransforms(character, matrices).forEach(({ rotation }, joint) => {
    const { name, node } = character.joints[joint];
    if (!character.nodes[node].constraint)
      scene.getObjectByName(PropertyBinding.sanitizeNodeName(name)).quaternion.fromArray(rotation);
  });
}

/** The least fraction of its distance from the bone that skin near the left wrist keeps, with the hand turned by 150 degrees. */
function twistedRadius(character) {
  const analysis = new Analysis(character);
  const { surface, rig } = analysis;
  const [elbow, wrist] = [headOf(character, 'forearm.L'), headOf(character, 'hand.L')];
  const builder = new PoseBuilder(rig);
  builder.turnAbout(boneNamed(rig.bones, 'hand.L'), direction(elbow, wrist), 150);
  const posed = analysis.pose(builder.toPose('twisted'));
  const axis = [elbow, lerp(elbow, wrist, 2)];
  return Math.min(
    ...range(surface.vertexCount).flatMap((v) => {
      const point = pointAt(surface.positions, v);
      const [along, radius] = [parameterAlong(point, elbow, wrist), distanceToSegment(point, ...axis)];
      return along > 0.2 && along < 1.15 && radius < 0.08
        ? distanceToSegment(pointAt(posed, v), ...axis.map((end) => subtract(end, surface.bounds.centre))) / radius
        : [];
    }),
  );
}

describe('constraints', () => {
  const Y = [0, 1, 0];
  test.each([
    ['aim', 'shoulder.L', 'forearm.L', { kind: 'aim', axis: [0, -1, 0], weight: 0.8 }],
    ['roll', 'shoulder.L', 'upper_arm.L', { kind: 'roll', axis: Y, weight: 0.5 }],
    ['rotation', 'shoulder.L', 'upper_arm.L', { kind: 'rotation', weight: 0.7 }],
  ])('%s moves the skin as in three-vrm', async (_, parent, source, constraint) => {
    const hero = await heatHumanoid();
    const grown = withJoints(hero, [['sleeve', parent, headOf(hero, 'upper_arm.L')]]);
    const sleeve = boneNamed(grown.joints, 'sleeve');
    const painted = paint(grown, ([x, y], mesh) =>
      mesh === 'Shirt' && x > 0.22 && y > 1.2 ? { sleeve: 1 } : undefined,
    );
    const nodes = painted.nodes.with(sleeve, {
      ...painted.nodes[sleeve],
      rotation: rotationAbout([0.1, 0, 1], 88),
      constraint: { ...constraint, source: boneNamed(hero.joints, source) },
    });
    const bytes = await writeGlb({ ...painted, nodes });
    const analysis = new Analysis(await readBytesAsCharacter(bytes));
    const pose = poseNamed(analysis.character, 'reach-twist');
    const { scene, userData } = await loadInThree(bytes, VRMNodeConstraintLoaderPlugin);
    poseBones(scene, analysis.character, pose);
    const undriven = gapToThree(scene, analysis, pose);
    userData.vrmNodeConstraintManager.update();
    expect(gapToThree(scene, analysis, pose)).toBeLessThan(Math.min(1e-4, undriven / 20));
  });

  test('a sleeve that aims at the elbow is no lagging skin', async () => {
    const hero = await heatHumanoid();
    const grown = withJoints(hero, [['sleeve', 'shoulder.L', headOf(hero, 'upper_arm.L')]]);
    const [sleeve, arm] = ['sleeve', 'upper_arm.L'].map((name) => boneNamed(grown.joints, name));
    const meshes = grown.meshes.map((mesh) =>
      mesh.name === 'Shirt'
        ? {
            ...mesh,
            weights: { ...mesh.weights, joints: mesh.weights.joints.map((joint) => (joint === arm ? sleeve : joint)) },
          }
        : mesh,
    );
    const lags = (constraint) =>
      judge(
        { ...grown, meshes, nodes: grown.nodes.with(sleeve, { ...grown.nodes[sleeve], constraint }) },
        { poses: ['overhead'] },
      ).findings.some(({ code }) => code === 'lagging-skin');
    expect(
      [undefined, { kind: 'aim', axis: [1, 0, 0], weight: 1, source: boneNamed(hero.joints, 'forearm.L') }].map(lags),
    ).toEqual([true, false]);
  });
});

describe('helpers', () => {
  let [hero, helped, bytes] = [];
  beforeAll(async () => {
    hero = withClipThrough(await heatHumanoid(), ['rest', 'reach-twist', 'squat']);
    helped = await helpers(hero);
    bytes = await writeGlb(helped);
  });

  test('save most of the volume, with no more stretch or crease', () => {
    const { before, after, added } = helped;
    expect(after.collapse).toBeLessThan(0.45 * before.collapse);
    expect(after.stretch).toBeLessThan(before.stretch);
    expect(after.crease).toBeLessThan(before.crease);
    expect(added.length).toBeLessThanOrEqual(16);
    expect(helped.helped.map(({ joint }) => joint)).toEqual(
      expect.arrayContaining(['upper_arm.L', 'forearm.R', 'thigh.L', 'shin.R']),
    );
  });

  test('a twisted wrist keeps its radius', () => {
    expect(twistedRadius(hero)).toBeLessThan(0.6);
    expect(twistedRadius(helped)).toBeGreaterThan(0.8);
  });

  test('are leaves that change neither the reading of the skeleton nor weights away from them', () => {
    const [old, now] = [hero, helped].map((character) => new Analysis(character).rig);
    expect(now.bones.slice(0, old.bones.length)).toEqual(old.bones);
    expect(helped.joints.every(({ parent }) => parent < hero.joints.length)).toBe(true);
    const [{ weights, positions }] = helped.meshes;
    const onCrownOrSole = range(positions.length / 3).filter(
      (v) => positions[3 * v + 1] > 1.72 || positions[3 * v + 1] < 0.02,
    );
    expect(onCrownOrSole.length).toBeGreaterThan(10);
    expect(onCrownOrSole.every((v) => sameEntries(weights, hero.meshes[0].weights, v))).toBe(true);
    expect(Math.max(...helped.meshes.map((mesh) => maxInfluenceCount(mesh.weights)))).toBeLessThanOrEqual(4);
  });

  test('the file is valid, has no error that it did not have, and gets no more on a second run', async () => {
    expect(await validatorErrors(bytes)).toEqual([]);
    const read = await readBytesAsCharacter(bytes);
    const errors = (character) =>
      judge(character, { poses: ['overhead', 'squat', 'elbow-curl'] })
        .findings.filter(({ severity }) => severity === 'error')
        .map(({ code }) => code);
    expect(errors(hero)).toEqual(expect.arrayContaining(errors(read)));
    expect((await helpers(read)).joints).toBe(read.joints);
  });

  test.each(['its own', 'a retargeted'])("three's mixer plays %s clip as we do", async (kind) => {
    const file = kind === 'its own' ? bytes : await writeGlb(await animate(helped, { clipsFrom: hero }));
    const analysis = new Analysis(await readBytesAsCharacter(file));
    const { scene, animations } = await loadInThree(file);
    const mixer = new AnimationMixer(scene);
    mixer.clipAction(animations[0]).play();
    for (const time of [0.37, 1.01, 1.83]) {
      mixer.setTime(time);
      expect(
        gapToThree(scene, analysis, poseAt(analysis.character, analysis.rig, analysis.character.clips[0], time)),
      ).toBeLessThan(1e-3);
    }
  });

  test.each([
    ['three-vrm', (gltf) => () => gltf.userData.vrmNodeConstraintManager.update()],
    ['driveHelpers, from the file', (gltf) => driveHelpers(gltf)],
    ['driveHelpers, by name', (gltf) => driveHelpers(gltf.scene)],
  ])('%s poses them as we do', async (_, driverOf) => {
    const analysis = new Analysis(await readBytesAsCharacter(bytes));
    const gltf = await loadInThree(bytes, VRMNodeConstraintLoaderPlugin);
    const drive = driverOf(gltf);
    const pose = poseNamed(analysis.character, 'run');
    poseBones(gltf.scene, analysis.character, pose);
    expect(gapToThree(gltf.scene, analysis, pose)).toBeGreaterThan(5e-3);
    drive();
    expect(gapToThree(gltf.scene, analysis, pose)).toBeLessThan(1e-3);
  });

  test('their names alone give their constraints back', () => {
    expect(withHelperConstraints(helped.nodes.map(({ constraint: _, ...node }) => node))).toEqual(helped.nodes);
  });

  test('keep to the joint and bone budgets', async () => {
    const body = onlyMeshes(hero, 'Body');
    const bones = ({ meshes }) => new Set(meshes[0].weights.joints).size;
    expect((await helpers(body, { maxJoints: 3 })).added.length).toBeOneOf([2, 3]);
    expect(bones(await helpers(body, { budgets: { bonesPerMesh: bones(body) + 4 } })) - bones(body)).toBeOneOf([3, 4]);
  });
});

test('a twist bone that is there is driven, not doubled', async () => {
  const hero = onlyMeshes(humanoid(), 'Body');
  const twists = ['L', 'R'].map((side) => [
    `forearm_twist.${side}`,
    `forearm.${side}`,
    lerp(headOf(hero, `forearm.${side}`), headOf(hero, `hand.${side}`), 0.6),
  ]);
  const bound = await bindCharacter(withJoints(hero, twists), { method: 'heat' });
  const helped = await helpers(bound, { maxJoints: 0 });
  expect(helped.helped.map(({ helpers: names }) => names)).toEqual([['forearm_twist.L'], ['forearm_twist.R']]);
  expect(twistedRadius(helped)).toBeGreaterThan(twistedRadius(bound) + 0.2);
});

test('an animal gets helpers that halve the bend of their joints', async () => {
  const helped = await helpers(await bindCharacter(quadruped(), { method: 'heat' }), { maxJoints: 2 });
  const { matrices } = poseNamed(helped, 'gallop');
  const { joint, helpers: names } = helped.helped[0];
  const [bone, helper] = [joint, names[0]].map((name) => boneNamed(helped.joints, name));
  const bend = (index) => degreesOf(turnBetween(matrices[helped.joints[bone].parent], matrices[index]));
  expect(bend(bone)).toBeGreaterThan(2);
  expect(bend(helper)).toBeCloseTo(bend(bone) / 2, 2);
  expect(helped.after.collapse).toBeLessThan(helped.before.collapse);
});
