import type { Bone, Limb, Rig } from '../../anatomy/rig.ts';
import { toDegrees } from '../../core/numbers.ts';
import { rotationAbout, transformDirection } from '../../core/transform.ts';
import { dot, type Vec3 } from '../../core/vector.ts';
import { offsetOnScreen, type Pixel, pixelOf, view } from './camera.ts';
import { arrowOf, dragGesture, type Gesture } from './gestures.ts';
import { commit, dropPreview } from './history.ts';
import { axesOf, pose, posedHead, startReaching, startTurning } from './posing.ts';

/**
 * A gesture that rotates a bone as the mouse circles it: about its axis `ownAxis` (0 to 2), or else the view axis.
 * @example beginGesture(turnGesture(rig, bone, true));
 */
export function turnGesture(rig: Rig, bone: Bone, modal: boolean, ownAxis: number = -1): Gesture {
  const turn = startTurning(bone.index);
  const axes = axesOf(rig, bone).map((axis) => transformDirection(pose.value.matrices[bone.index], axis));
  const pivot = pixelOf(posedHead(bone));
  const angleAt = ([x, y]: Pixel): number => toDegrees(Math.atan2(pivot[1] - y, x - pivot[0]));
  let [axis, circled, typed] = [ownAxis, 0, ''];
  const update = (): void => {
    const about: Vec3 = axes[axis] ?? view.value.back;
    const seen = dot(about, view.value.back) < 0 ? -circled : circled;
    turn(rotationAbout(about, Number.parseFloat(typed) || (typed ? 0 : seen)));
  };
  return {
    modal,
    hint: 'Turn: circle the mouse, or type degrees. X, Y or Z chooses an axis of the bone. Enter confirms, Esc cancels.',
    move: (at, before) => {
      circled += ((angleAt(at) - angleAt(before) + 540) % 360) - 180;
      update();
    },
    press: (key) => {
      if (/^[xyz]$/i.test(key)) axis = 'xyz'.indexOf(key.toLowerCase());
      typed = key === 'Backspace' ? typed.slice(0, -1) : /^[-.\d]$/.test(key) ? typed + key : typed;
      circled -= 5 * ((arrowOf(key)?.[0] ?? 0) + (arrowOf(key)?.[1] ?? 0));
      update();
    },
    confirm: () => commit(`turning ${bone.name}`),
    cancel: dropPreview,
  };
}

/**
 * A gesture that drags the end of a limb by two-bone IK.
 * @example beginGesture(reachGesture(rig, limb, false));
 */
export function reachGesture(rig: Rig, limb: Limb, modal: boolean): Gesture {
  const [reach, start] = [startReaching(rig, limb), posedHead(rig.bones[limb.end])];
  return dragGesture('Reach', modal, (offset) => reach(offsetOnScreen(start, offset)), {
    confirm: () => commit(`moving ${rig.bones[limb.end].name}`),
    cancel: dropPreview,
  });
}
