// What is drawn in front of the skin: bones, the rings that turn one, and the handles that can be dragged.
import type { JSX } from 'preact';
import type { Bone, Rig } from '../../../anatomy/rig.ts';
import { range, toDegrees } from '../../../core/numbers.ts';
import { transformDirection, transformPoint } from '../../../core/transform.ts';
import { addScaled, normalize, type Vec3 } from '../../../core/vector.ts';
import { metresPerPixel, pixelOf } from '../camera.ts';
import { beginGesture, type Gesture, gesture } from '../gestures.ts';
import { reachGesture, turnGesture } from '../pose-gestures.ts';
import { axesOf, limbsOf, pose, posedHead } from '../posing.ts';
import { mode, rig, selectBone, selected, selectedBone, shownBones } from '../state.ts';

const RING_PIXELS = 44;
const isPlainPress = (event: PointerEvent): boolean => event.button === 0 && !event.altKey;

/** The event is marked as handled, so that the viewport starts nothing of its own. */
function onPress(action: () => void): (event: PointerEvent) => void {
  return (event): void => {
    if (!isPlainPress(event) || gesture.value) return;
    event.preventDefault();
    action();
  };
}

/** One bone in the SVG overlay, from its head to its tail. */
export function BoneShape({
  head,
  tail,
  kind,
  onPick,
}: {
  head: Vec3;
  tail: Vec3;
  kind: string;
  onPick?: () => void;
}): JSX.Element | null {
  if (metresPerPixel(head) <= 0 || metresPerPixel(tail) <= 0) return null;
  const [[x, y], [endX, endY]] = [pixelOf(head), pixelOf(tail)];
  const length = Math.hypot(endX - x, endY - y);
  const width = Math.min(6, 1 + 0.07 * length);
  return (
    <g
      class={`bone ${kind}`}
      transform={`translate(${x} ${y}) rotate(${toDegrees(Math.atan2(endY - y, endX - x))})`}
      onPointerDown={onPick && onPress(onPick)}
    >
      <path d={`M0 0L${0.18 * length} ${width}L${length} 0L${0.18 * length} ${-width}Z`} />
      <circle r={Math.min(2.5, width / 2)} />
    </g>
  );
}

function Rings({ bones, bone }: { bones: Rig; bone: Bone }): JSX.Element {
  const centre = posedHead(bone);
  const radius = RING_PIXELS * metresPerPixel(centre);
  const axes = axesOf(bones, bone).map((axis) => normalize(transformDirection(pose.value.matrices[bone.index], axis)));
  const pointsOf = (axis: number): string =>
    range(48)
      .map((step) =>
        pixelOf(
          addScaled(
            addScaled(centre, axes[(axis + 1) % 3], radius * Math.cos((step * Math.PI) / 24)),
            axes[(axis + 2) % 3],
            radius * Math.sin((step * Math.PI) / 24),
          ),
        ),
      )
      .join(' ');
  const [cx, cy] = pixelOf(centre);
  return (
    <>
      {[0, 1, 2, -1].map((axis) => {
        const shape = (): JSX.Element =>
          axis < 0 ? <circle cx={cx} cy={cy} r={1.25 * RING_PIXELS} /> : <polygon points={pointsOf(axis)} />;
        return (
          <g
            key={axis}
            class={`ring ${'xyz'[axis] ?? 'view'}`}
            onPointerDown={onPress(() => beginGesture(turnGesture(bones, bone, false, axis)))}
          >
            {shape()}
            <g class="grip">{shape()}</g>
          </g>
        );
      })}
    </>
  );
}

/** A point that can be dragged with the mouse, or moved with the arrow keys after pressing Enter. */
export function Handle({
  at,
  label,
  kind,
  start,
}: {
  at: Vec3;
  label: string;
  kind: string;
  start: (modal: boolean) => Gesture;
}): JSX.Element {
  const [left, top] = pixelOf(at);
  return (
    <button
      type="button"
      class={`handle ${kind}`}
      title={label}
      aria-label={label}
      hidden={metresPerPixel(at) <= 0}
      style={{ left: `${left}px`, top: `${top}px` }}
      onPointerDown={onPress(() => beginGesture(start(false)))}
      onClick={(event) => event.detail === 0 && beginGesture(start(true))}
    />
  );
}

/** The overlay of the posed skeleton, with its rotation rings and IK handles. */
export function Armature(): JSX.Element | null {
  const [bones, current] = [rig.value, selectedBone.value];
  if (!bones || shownBones.value === 'none') return null;
  const shown = bones.bones.filter(
    ({ deforms, index }) => (deforms || shownBones.value === 'all') && index !== selected.value,
  );
  return (
    <>
      <svg class={`armature ${mode.value}`} aria-hidden="true">
        {[...shown, ...(current ? [current] : [])].map((bone) => (
          <BoneShape
            key={bone.index}
            head={posedHead(bone)}
            tail={transformPoint(pose.value.matrices[bone.index], bone.tail)}
            kind={bone === current ? 'selected' : bone.deforms ? '' : 'idle'}
            onPick={() => selectBone(bone.index)}
          />
        ))}
        {mode.value === 'pose' && current && <Rings bones={bones} bone={current} />}
      </svg>
      {mode.value === 'pose' &&
        limbsOf(bones, selected.value).map((limb) => (
          <Handle
            key={limb.end}
            kind="reach"
            at={posedHead(bones.bones[limb.end])}
            label={`Move ${bones.bones[limb.end].name}`}
            start={(modal) => reachGesture(bones, limb, modal)}
          />
        ))}
    </>
  );
}
