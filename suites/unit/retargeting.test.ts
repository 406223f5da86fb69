import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { VRMAnimationLoaderPlugin } from '@pixiv/three-vrm-animation';
import { describe, expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { boneNamed } from '../../anatomy/rig.ts';
import { range, seededRandom } from '../../core/numbers.ts';
import {
  degreesOf,
  invert,
  multiply,
  rotationAbout,
  rotationMatrix,
  scaling,
  transformDirection,
  translation,
  translationOf,
} from '../../core/transform.ts';
import { degreesBetween, subtract } from '../../core/vector.ts';
import { readBvh } from '../../formats/bvh.ts';
import { openGltf, packGlb } from '../../formats/gltf/container.ts';
import { writeGlb } from '../../formats/gltf/write.ts';
import { writeVrm } from '../../formats/gltf/write-vrm.ts';
import { animate, check, InputError, readCharacter, run, writeCharacter } from '../../index.ts';
import { tracksOfFrames } from '../../poses/baking.ts';
import { matricesAt } from '../../poses/clips.ts';
import { retargetClips } from '../../poses/retarget/retarget.ts';
import { birdSample } from '../../samples/creatures.ts';
import { commandLineIn } from '../support/command.ts';
import { jsonOfGlb, readBytesAsCharacter, scratch, validatorErrors } from '../support/files.ts';
import {
  headIn,
  loadInThree,
  poseNamed,
  skeletonWith,
  turnBetween,
  withClipThrough,
  withOddAxes,
} from '../support/motion.ts';
import { rigOf, withJoints } from '../support/rigs.ts';
import { heatHumanoid, humanoid, moved, quadruped, renamed } from '../support/shapes.ts';

const TOUR = ['rest', 'run', 'reach-twist', 'fist'];
const LONG_BONES = [
  'upper_arm.L',
  'forearm.L',
  'hand.L',
  'upper_arm.R',
  'thigh.L',
  'shin.R',
  'foot.R',
  'chest',
  'head',
];

/** The tour, played by a skeleton whose bind pose is the humanoid's in `stance`, with other axes and names, in `space`. */
function performer(stance = 'rest', space = translation([0, 0, 0]), axes = withOddAxes) {
  const hero = humanoid();
  const { matrices: bent } = poseNamed(hero, stance);
  const skeleton = renamed(skeletonWith(hero, (joint, i) => multiply(space, bent[i], axes(joint, i))));
  const frames = TOUR.map((name) =>
    poseNamed(hero, name).matrices.map((matrix, i) => multiply(space, matrix, invert(bent[i]), invert(space))),
  );
  return {
    ...skeleton,
    clips: [
      {
        name: 'tour',
        duration: 3,
        tracks: tracksOfFrames(skeleton, Float32Array.from(TOUR.keys()), frames, () => true),
      },
    ],
  };
}

/** The largest angle by which a long bone of the humanoid misses the tour, in direction or roll. */
function worstMiss(source) {
  const hero = humanoid();
  const [clip] = retargetClips(source, new Analysis(hero));
  return Math.max(
    ...TOUR.flatMap((name, time) => {
      const [got, wanted] = [matricesAt(hero, clip, time), poseNamed(hero, name).matrices];
      return LONG_BONES.map((bone) => boneNamed(hero.joints, bone)).map((bone) =>
        degreesOf(turnBetween(got[bone], wanted[bone])),
      );
    }),
  );
}

describe('a clip keeps the direction and roll of the bones', () => {
  test('with other names and axes', () => expect(worstMiss(performer())).toBeLessThan(3));
  test('from arms that hang down', () => expect(worstMiss(performer('arms-down'))).toBeLessThan(5));
  test('from centimetres, facing another way, with Z up', () => {
    const space = multiply(
      rotationMatrix(rotationAbout([1, 0, 0], 90)),
      rotationMatrix(rotationAbout([0, 1, 0], 90)),
      scaling([100, 100, 100]),
    );
    expect(worstMiss(performer('rest', space))).toBeLessThan(3);
  });
  test('from a file whose nodes stand in mid-run', () => {
    expect(worstMiss(performer('run', undefined, ({ bind }) => bind))).toBeLessThan(10);
  });
});

test('root motion is scaled to the legs, and the feet stay on the floor', async () => {
  const hero = await heatHumanoid();
  const source = withClipThrough(hero, ['rest', 'squat', 'stride'], (key) => [0, key === 1 ? -0.7 : -0.1 * key, key]);
  const child = moved(hero, scaling([0.5, 0.5, 0.5]));
  const analysis = new Analysis(child);
  const [clip] = retargetClips(source, analysis);
  const travelled = subtract(
    headIn(child, matricesAt(child, clip, 2), 'hips'),
    headIn(child, matricesAt(child, clip, 0), 'hips'),
  );
  expect(travelled[2]).toBeCloseTo(1, 2);
  const { low, centre } = analysis.surface.bounds;
  for (const time of [0, 0.52, 1, 2]) {
    const heights = analysis.pose({ matrices: matricesAt(child, clip, time) }).filter((_, i) => i % 3 === 1);
    expect(Math.min(...heights) + centre[1] - low[1], `at ${time} s`).toBeGreaterThan(-0.002);
  }
});

test('a longer spine shares the turn, and a twist bone takes its part of the wrist', () => {
  const hero = humanoid();
  const at = (name) => translationOf(hero.joints[boneNamed(hero.joints, name)].bind);
  const between = (a, b) => at(a).map((value, i) => (value + at(b)[i]) / 2);
  const grown = withJoints(hero, [
    ['belly', 'spine', between('spine', 'chest')],
    ['forearm_twist.L', 'forearm.L', between('forearm.L', 'hand.L')],
  ]);
  const [chest, belly] = ['chest', 'belly'].map((name) => boneNamed(grown.joints, name));
  const target = skeletonWith(
    { joints: grown.joints.with(chest, { ...grown.joints[chest], parent: belly }) },
    ({ bind }) => bind,
  );
  const [clip] = retargetClips(withClipThrough(hero, ['torso-twist', 'forearm-twist']), new Analysis(target));
  const angle = (time, name) =>
    degreesOf(turnBetween(matricesAt(target, clip, time)[boneNamed(target.joints, name)], translation([0, 0, 0])));
  expect(angle(0, 'chest')).toBeCloseTo(45, 0);
  expect(angle(0, 'belly')).toBeGreaterThan(angle(0, 'spine') + 1);
  expect(angle(0, 'belly')).toBeLessThan(44);
  expect(['forearm.L', 'forearm_twist.L', 'hand.L'].map((name) => Math.round(angle(1, name) / 2) * 2)).toEqual([
    40, 60, 80,
  ]);
});

test('an animal takes the clip of another of its body plan, and no other', () => {
  const dog = quadruped();
  const other = moved(renamed(dog), multiply(rotationMatrix(rotationAbout([0, 1, 0], 90)), scaling([3, 3, 3])));
  const [clip] = retargetClips(dog, new Analysis(other));
  const leg = boneNamed(dog.joints, 'front_upper.L');
  const swing = (character, played) =>
    degreesBetween(
      transformDirection(matricesAt(character, played, 0)[leg], [0, -1, 0]),
      rigOf(character).frame.forward,
    );
  expect(Math.abs(swing(dog, dog.clips[0]) - 90)).toBeGreaterThan(25);
  expect(swing(other, clip)).toBeCloseTo(swing(dog, dog.clips[0]), 0);
  expect(() => retargetClips(dog, new Analysis(renamed(birdSample())))).toThrow('reads as quadruped');
});

/** The humanoid in centimetres, with its left elbow bent forward by 90 degrees in the second frame. */
function bvhText() {
  const { joints } = humanoid();
  const order = [];
  const block = (index) => {
    const { name, parent, bind } = joints[index];
    order.push(name);
    const offset = subtract(
      translationOf(bind),
      name === 'hips' ? translationOf(bind) : translationOf(joints[parent].bind),
    ).map((value) => 100 * value);
    const children = joints.flatMap((joint, child) => (joint.parent === index ? block(child) : []));
    const channels = name === 'hips' ? '6 Xposition Yposition Zposition' : '3';
    return [
      `${name === 'hips' ? 'ROOT' : 'JOINT'} ${name}`,
      '{',
      `OFFSET ${offset.join(' ')}`,
      `CHANNELS ${channels} Zrotation Xrotation Yrotation`,
      ...children,
      '}',
    ];
  };
  const hierarchy = block(boneNamed(joints, 'hips'));
  const frame = (bend) => ['0 95 0', ...order.map((name) => `0 0 ${name === 'forearm.L' ? bend : 0}`)].join(' ');
  return ['HIERARCHY', ...hierarchy, 'MOTION', 'Frames: 2', 'Frame Time: 0.5', frame(0), frame(-90), ''].join('\r\n');
}

describe('BVH', () => {
  const read = (text) => readBvh('clips/wave.bvh', Buffer.from(text));
  const TINY =
    'HIERARCHY ROOT a { OFFSET 0 0 0 CHANNELS 2 Zrotation Xrotation End Site { OFFSET 0 1 0 } } MOTION Frames: 1 Frame Time: 0.1 90 90';

  test('rotations apply in the order of their channels', () => {
    const file = read(TINY);
    expect(file.clips[0].name).toBe('wave');
    expect(headIn(file, matricesAt(file, file.clips[0], 0), 'a_end').map((value) => Math.round(value) + 0)).toEqual([
      0, 0, 1,
    ]);
  });

  test.each([
    ['more frames than it has', TINY.replace('Frames: 1', 'Frames: 900000000'), 'cut short'],
    ['a word for a number', TINY.replace('90 90', '90 NaN'), 'where a number should be'],
    ['too many keys', TINY.replace('Frames: 1', 'Frames: 13000000').padEnd(53e6), 'values in a clip'],
    ['endless nesting', `HIERARCHY ROOT a { ${'JOINT b { '.repeat(5000)}`, 'the limit is'],
  ])('%s is refused', (_, text, message) => expect(() => read(text)).toThrow(message));

  test('a damaged file is read, or refused with an InputError', async () => {
    const bytes = Buffer.from(bvhText());
    const target = new Analysis(humanoid());
    for (const seed of range(Number(process.env.SKINPROOF_FUZZ ?? 60))) {
      const random = seededRandom(seed);
      const copy = Buffer.from(bytes).subarray(0, seed % 5 === 0 ? Math.floor(random() * bytes.length) : undefined);
      for (const _ of range(1 + (seed % 4)))
        copy[Math.floor(random() * copy.length)] =
          seed % 2 ? 48 + Math.floor(10 * random()) : Math.floor(256 * random());
      await readBytesAsCharacter(copy)
        .then((source) => retargetClips(source, target))
        .then(
          ([{ tracks }]) =>
            expect(
              tracks.every(({ values }) => values.every(Number.isFinite)),
              `seed ${seed}`,
            ).toBe(true),
          (error) => expect(error, `seed ${seed}`).toBeInstanceOf(InputError),
        );
    }
  });

  test('animate stores it under its name, as does a recipe, and check plays it', async () => {
    const folder = scratch();
    const hero = await heatHumanoid();
    writeFileSync(join(folder, 'wave.bvh'), bvhText());
    await writeCharacter(join(folder, 'hero.glb'), hero);
    const { stdout } = await commandLineIn(folder)('animate hero.glb --clips-from wave.bvh -o out.glb --json');
    expect(JSON.parse(stdout).clips).toEqual([{ name: 'wave', duration: 0.5, from: 'wave.bvh' }]);
    const out = await readCharacter(join(folder, 'out.glb'));
    const posed = matricesAt(out, out.clips[0], 0.5);
    expect(
      degreesBetween(subtract(headIn(out, posed, 'hand.L'), headIn(out, posed, 'forearm.L')), [0, 0, 1]),
    ).toBeLessThan(10);
    const clipsFrom = join(folder, 'wave.bvh');
    expect((await run(hero, [{ step: 'animate', clipsFrom }])).clips.map(({ name }) => name)).toEqual(['wave']);
    const { characters } = await check(hero, { clipsFrom, poses: ['clip:wave'], golden: false });
    expect(characters[0].poses.map(({ name }) => name)).toEqual([expect.stringMatching(/^clip:wave/)]);
    await expect(animate(hero, { clipsFrom, only: ['wavy'] })).rejects.toThrow('wave');
  });
});

describe('VRM', () => {
  test('a humanoid is written with its map, in a T-pose that faces +Z', async () => {
    const hero = moved(renamed(await heatHumanoid()), rotationMatrix(rotationAbout([0, 1, 0], 180)));
    const bytes = await writeVrm(hero);
    expect(await validatorErrors(bytes)).toEqual([]);
    const { meta, humanoid: map } = jsonOfGlb(bytes).extensions.VRMC_vrm;
    expect(Object.keys(meta)).toEqual(expect.arrayContaining(['name', 'authors', 'licenseUrl']));
    expect(Object.keys(map.humanBones)).toHaveLength(51);
    const avatar = await readBytesAsCharacter(bytes);
    const place = (bone) =>
      headIn(avatar, matricesAt(avatar, undefined, 0), avatar.nodes[map.humanBones[bone].node].name);
    expect(degreesBetween(subtract(place('leftHand'), place('leftUpperArm')), [1, 0, 0])).toBeLessThan(0.1);
    expect(place('rightToes')[2]).toBeGreaterThan(place('rightFoot')[2]);
  });

  test('thighs that hang from the spine are moved to the hips', async () => {
    const hero = humanoid();
    const joints = hero.joints.map((joint) =>
      /^thigh/.test(joint.name) ? { ...joint, parent: boneNamed(hero.joints, 'spine') } : joint,
    );
    const { nodes, extensions } = jsonOfGlb(await writeVrm(skeletonWith({ joints }, ({ bind }) => bind)));
    const { hips, leftUpperLeg } = extensions.VRMC_vrm.humanoid.humanBones;
    expect(nodes[hips.node].children).toContain(leftUpperLeg.node);
  });

  test('nothing else is written under that name', async () => {
    await expect(writeCharacter(join(scratch(), 'dog.vrm'), quadruped())).rejects.toThrow('must be a humanoid');
  });

  test('a VRMA is read by its map, and turns the bones as three-vrm says', async () => {
    const source = performer();
    const hero = humanoid();
    const { humanoid: map } = jsonOfGlb(await writeVrm(hero)).extensions.VRMC_vrm;
    const { json, buffers } = await openGltf(await writeGlb(source), () => Promise.reject(new Error('none')));
    const bytes = packGlb(
      {
        ...json,
        extensionsUsed: ['VRMC_vrm_animation'],
        extensions: { VRMC_vrm_animation: { specVersion: '1.0', humanoid: map } },
      },
      buffers[0],
    );
    const file = await readBytesAsCharacter(bytes);
    expect(file.joints.find(({ node }) => node === map.humanBones.leftHand.node).humanoidName).toBe('leftHand');
    const [clip] = retargetClips(file, new Analysis(hero));
    const [{ humanoidTracks }] = (await loadInThree(bytes, VRMAnimationLoaderPlugin)).userData.vrmAnimations;
    for (const bone of ['leftUpperArm', 'rightLowerArm', 'leftLowerLeg', 'chest']) {
      const theirs = [...humanoidTracks.rotation.get(bone).createInterpolant().evaluate(1)];
      const joint = map.humanBones[bone].node;
      const posed = matricesAt(hero, clip, 1);
      const ours = multiply(invert(posed[hero.joints[joint].parent]), posed[joint]);
      expect(degreesOf(turnBetween(ours, rotationMatrix(theirs))), bone).toBeLessThan(3);
    }
  });
});

/** The humanoid with one key whose time is not a number, as assimp writes for a track that stands still. */
function withTimelessKey() {
  const hero = humanoid();
  const { node } = hero.joints[boneNamed(hero.joints, 'head')];
  const key = { times: Float32Array.of(Number.NaN), values: Float32Array.of(1, 1, 1) };
  const tracks = [{ node, path: 'scale', interpolation: 'LINEAR', ...key }];
  return { ...hero, clips: [{ name: 'idle', duration: Number.NaN, tracks }] };
}

test.each([
  ['retargeted', async (source) => retargetClips(source, new Analysis(humanoid()))],
  ['written as FBX', (source) => writeCharacter(join(scratch(), 'hero.fbx'), source)],
  ['written as VRM', writeVrm],
])('a clip with a time that is not a number is refused by clip and node when it is %s', (_, use) =>
  expect(use(withTimelessKey())).rejects.toThrow('In the clip "idle", the scale track of "head" '),
);
