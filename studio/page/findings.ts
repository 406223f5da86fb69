import { batch, effect, signal } from '@preact/signals';
import { clearDirection } from '../framing.ts';
import type { ShownFinding } from '../worker/tasks.ts';
import { bodyFrame, frameView, orbit, view } from './camera.ts';
import { newWorker, surface, survey } from './opened.ts';
import { posedVertex } from './picking.ts';
import { applyPose } from './posing.ts';
import { skin } from './scene.ts';
import { hidden, rig, selectBone, settings, shownCharacter, worn } from './state.ts';
import { latestOnly } from './worker-link.ts';

/** A closer view than this fraction of the size no longer shows where on the body it is. */
const LEAST_SPAN = 0.2;
/** Handing a character to the worker copies it, which waits until a stroke has been drawn. */
const SETTLE_MILLISECONDS = 50;

/** The findings of the character that is shown. */
export const findings = signal<readonly ShownFinding[]>([]);
/** True while the findings are out of date. */
export const measuring = signal(true);
/** Why the character could not be measured, if it could not. */
export const unmeasured = signal<string | undefined>(undefined);
/** The key of the finding that is selected. */
export const openFinding = signal<string | undefined>(undefined);

/**
 * A key that identifies a finding across measurements.
 * @example const isOpen = keyOf(finding) === openFinding.value;
 */
export function keyOf({ code, severity, mesh, bones, accepted }: ShownFinding): string {
  return JSON.stringify([code, severity, mesh, bones[0], accepted]);
}

/**
 * Measures the character in a worker, now and after every edit. Call it once.
 * @example followEdits();
 */
export function followEdits(): void {
  const [worker, queue] = [newWorker(), latestOnly()];
  effect(() => {
    const [character, options, set] = [shownCharacter.value, settings.value, survey.wornSets[worn.value]];
    measuring.value = true;
    queue(async (isLatest) => {
      await new Promise((resolve) => setTimeout(resolve, SETTLE_MILLISECONDS));
      if (!isLatest()) return;
      const bound = character.meshes.some(({ weights }) => weights);
      const found = bound
        ? await worker.run(character, options, 'findings', set).catch(({ message }: Error) => message)
        : 'No mesh is bound yet, so there is nothing to measure.';
      batch(() => {
        [findings.value, unmeasured.value] = typeof found === 'string' ? [[], found] : [found, undefined];
        measuring.value = !isLatest();
      });
    });
  });
}

/**
 * Shows a finding: applies its pose, frames its place and selects its bone.
 * @example visit(findings.value[0]);
 */
export function visit(finding: ShownFinding): void {
  const bone = rig.value?.bones.find(({ name }) => name === finding.bones[0]);
  batch(() => {
    openFinding.value = keyOf(finding);
    hidden.value = hidden.value.filter((mesh) => shownCharacter.value.meshes[mesh].name !== finding.mesh);
    applyPose(finding.pose);
    if (bone) selectBone(bone.index);
  });
  // The skin has taken the pose only now.
  const { view: closeUp, vertices } = finding;
  if (!closeUp || vertices.length === 0) return;
  const width = Math.max(1.2 * closeUp.span, LEAST_SPAN * surface.size);
  frameView(posedVertex(vertices[0]), width);
  const back = clearDirection(skin, vertices, bodyFrame.value.up, closeUp.back, view.value.distance);
  frameView(orbit.value.target, width, back);
}

/**
 * Shows the next finding, wrapping round at the end.
 * @example visitNext();
 */
export function visitNext(): void {
  const next =
    findings.value[
      (findings.value.findIndex((finding) => keyOf(finding) === openFinding.value) + 1) % findings.value.length
    ];
  if (next) visit(next);
}
