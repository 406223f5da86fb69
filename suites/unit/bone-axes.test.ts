import { describe, expect, test } from 'vitest';
import { withoutSkeleton } from '../../bench/skeleton.ts';
import {
  axisOf,
  decompose,
  fromAxes,
  invert,
  multiply,
  rotationAbout,
  rotationAround,
  rotationMatrix,
  transformDirection,
  transformPoint,
  translation,
  translationOf,
} from '../../core/transform.ts';
import { degreesBetween, ORIGIN } from '../../core/vector.ts';
import { Skinner } from '../../rig/skinning.ts';
import { buildSkeleton } from '../../solver/autorig/skeleton.ts';
import { heatHumanoid } from '../support/shapes.ts';

const WAYS = { l: [1, 0, 0], r: [-1, 0, 0], u: [0, 1, 0], d: [0, -1, 0], f: [0, 0, 1], b: [0, 0, -1] };
/** X, Y and Z in a T-pose, as Mixamo's characters and the Unreal mannequin have them. */
const AXES = {
  mixamo: [
    [/Hips|Spine|Neck|Head/, 'luf'],
    [/Left(Shoulder|Arm|ForeArm|Hand)/, 'bld'],
    [/Right(Shoulder|Arm|ForeArm|Hand)/, 'frd'],
    [/Leg/, 'rdf'],
    [/Foot|Toe/, 'rfu'],
  ],
  unreal: [
    [/root/, 'lbu'],
    [/pelvis|spine|neck|head|(thigh|calf|foot)_l/, 'ubr'],
    [/(thigh|calf|foot)_r/, 'dfr'],
    [/ball_l/, 'fur'],
    [/ball_r/, 'bdr'],
    [/(clavicle|arm)_l/, 'lbu'],
    [/(clavicle|arm)_r/, 'lfd'],
    [/_l$/, 'ldb'],
    [/_r$/, 'luf'],
  ],
};
/** These slope in any T-pose. */
const SLOPING = /thumb|Foot|Shoulder|clavicle/i;

const sample = heatHumanoid();

/** The sample with its left arm and leg turned, its markers, and the matrix that moved each of its joints. */
async function posedSample(turns) {
  const character = await sample;
  const { joints } = character;
  const matrices = [];
  for (const { name, parent, bind } of joints) {
    const own = turns[name] ? rotationAround(rotationAbout(...turns[name]), translationOf(bind)) : translation(ORIGIN);
    matrices.push(parent < 0 ? own : multiply(matrices[parent], own));
  }
  const movedBy = (name) => matrices[joints.findIndex((joint) => joint.name === name)];
  const at = (name) => transformPoint(movedBy(name), translationOf(joints.find((joint) => joint.name === name).bind));
  const [left, right] = ['L', 'R'].map((side) => {
    const bones = { shoulder: 'upper_arm', elbow: 'forearm', wrist: 'hand', hip: 'thigh', knee: 'shin', ankle: 'foot' };
    return Object.fromEntries(Object.entries(bones).map(([marker, bone]) => [marker, at(`${bone}.${side}`)]));
  });
  const meshes = character.meshes.map((mesh) => ({
    ...mesh,
    positions: Float64Array.from(new Skinner(mesh.positions, mesh.weights, joints.length).pose(matrices)),
  }));
  const markers = { chin: [0, 1.58, 0.1], neck: at('neck'), spineRoot: at('hips'), left, right };
  return { mesh: withoutSkeleton({ ...character, meshes }), markers, movedBy };
}

/** The world rotations of a skeleton whose joints take the local rotations of `source`, by name. */
function playedByName({ joints }, source) {
  const world = [];
  for (const { name, parent } of joints) {
    const { bind, parent: above } = source.find((joint) => joint.name === name);
    const local = rotationMatrix(decompose(above < 0 ? bind : multiply(invert(source[above].bind), bind)).rotation);
    world.push(parent < 0 ? local : multiply(world[parent], local));
  }
  return world;
}

describe.each(['mixamo', 'unreal'])('the %s style', (names) => {
  const axesOf = (name) => [...AXES[names].find(([pattern]) => pattern.test(name))[1]].map((way) => WAYS[way]);

  test('has the axes of that skeleton in a T-pose', async () => {
    const { mesh, markers } = await posedSample({});
    for (const { name, bind } of buildSkeleton(mesh, markers, { names }).joints)
      for (const [i, axis] of axesOf(name).entries())
        expect(degreesBetween(axisOf(bind, i), axis), `${name} ${'XYZ'[i]}`).toBeLessThan(SLOPING.test(name) ? 60 : 17);
  });

  test.each([
    ['a T-pose', {}],
    ['an A-pose', { 'upper_arm.L': [WAYS.b, 50] }],
    [
      'a bent arm and leg',
      { 'upper_arm.L': [WAYS.b, 60], 'forearm.L': [WAYS.d, 80], 'thigh.L': [WAYS.r, 70], 'shin.L': [WAYS.l, 70] },
    ],
  ])('plays a clip by name from %s, and the skin turns as on the rig of the clip', async (_, turns) => {
    const { mesh, markers, movedBy } = await posedSample(turns);
    const built = buildSkeleton(mesh, markers, { names });
    // One frame of a clip, in which each bone has turned from its T-pose by a rotation of its own.
    const turnOf = (index) => rotationMatrix(rotationAbout([0.6, 0, 0.8], 13 * index));
    const frame = built.joints.map((joint, index) => ({
      ...joint,
      bind: multiply(turnOf(index), fromAxes(...axesOf(joint.name), ORIGIN)),
    }));
    const played = playedByName(built, frame);
    const limbs = {
      'upper_arm.L': /LeftArm$|upperarm_l/,
      'forearm.L': /LeftForeArm$|lowerarm_l/,
      'hand.L': /LeftHand$|hand_l/,
      'thigh.L': /LeftUpLeg$|thigh_l/,
      'shin.L': /LeftLeg$|calf_l/,
    };
    for (const [bone, pattern] of Object.entries(limbs)) {
      const index = built.joints.findIndex(({ name }) => pattern.test(name));
      const skinFromTPose = multiply(played[index], invert(built.joints[index].bind), movedBy(bone));
      for (const way of [WAYS.l, WAYS.u, WAYS.f])
        expect(
          degreesBetween(transformDirection(skinFromTPose, way), transformDirection(turnOf(index), way)),
          bone,
        ).toBeLessThan(10);
    }
  });
});
