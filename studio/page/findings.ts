import { batch, effect, signal } from '@preact/signals';
import type { ShownFinding } from '../helper/tasks.ts';
import { frameView } from './camera.ts';
import { latestOnly } from './helper-link.ts';
import { newHelper } from './opened.ts';
import { applyPose } from './posing.ts';
import { hidden, rig, selectBone, settings, shownCharacter } from './state.ts';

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
  const [helper, queue] = [newHelper(), latestOnly()];
  effect(() => {
    const [character, options] = [shownCharacter.value, settings.value];
    measuring.value = true;
    queue(async (isLatest) => {
      const bound = character.meshes.some(({ weights }) => weights);
      const found = bound
        ? await helper.run(character, options, 'findings').catch(({ message }: Error) => message)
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
    if (finding.view) frameView(finding.view.centre, 1.2 * finding.view.span, finding.view.back);
  });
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
