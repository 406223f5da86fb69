import { batch, effect, signal } from '@preact/signals';
import type { ShownFinding } from '../helper/tasks.ts';
import { frameView } from './camera.ts';
import { latestOnly } from './helper-link.ts';
import { newHelper } from './opened.ts';
import { applyPose } from './posing.ts';
import { hidden, rig, selectBone, settings, shownCharacter } from './state.ts';

export const findings = signal<readonly ShownFinding[]>([]);
export const measuring = signal(true);
/** Why there are none to show. */
export const unmeasured = signal<string | undefined>(undefined);
export const openFinding = signal<string | undefined>(undefined);

export function keyOf({ code, severity, mesh, bones, accepted }: ShownFinding): string {
  return JSON.stringify([code, severity, mesh, bones[0], accepted]);
}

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

/** Strikes the pose, frames the place and selects the bone. */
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

export function visitNext(): void {
  const next =
    findings.value[
      (findings.value.findIndex((finding) => keyOf(finding) === openFinding.value) + 1) % findings.value.length
    ];
  if (next) visit(next);
}
