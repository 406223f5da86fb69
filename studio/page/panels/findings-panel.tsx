import type { JSX } from 'preact';
import { counted } from '../../../core/wording.ts';
import { weightsCanMend } from '../../../metrics/findings/kinds.ts';
import { withSkin } from '../../skin.ts';
import type { ShownFinding } from '../../worker/tasks.ts';
import { findings, keyOf, measuring, openFinding, unmeasured, visit } from '../findings.ts';
import { opened, openedCharacter, survey } from '../opened.ts';
import { ask } from '../server-link.ts';
import { character, flipEarlier, hasEarlier, showError, showsEarlier, worn } from '../state.ts';
import { running, runTool } from '../tools.ts';

const isMendable = ({ code, accepted }: ShownFinding): boolean => !accepted && weightsCanMend(code);

async function flipGolden(): Promise<void> {
  if (showsEarlier.value === 'Golden') return flipEarlier('Golden');
  if (character.value.joints !== openedCharacter.joints)
    throw new Error('The weights of the baseline are for the old skeleton.');
  return flipEarlier('Golden', withSkin(character.value, await ask('goldenSkin', opened.source)));
}

function Item({ finding, busy }: { finding: ShownFinding; busy: boolean }): JSX.Element {
  const isOpen = keyOf(finding) === openFinding.value;
  const level = finding.accepted ? 'accepted' : finding.severity;
  return (
    <li class={`finding ${level}`}>
      <button type="button" aria-expanded={isOpen} onClick={() => visit(finding)}>
        <strong>{finding.code}</strong>{' '}
        <small>
          {level} in {finding.pose}
          {finding.mesh && `, on ${finding.mesh}`}
        </small>
        <span>{finding.message}</span>
      </button>
      {isOpen && (
        <div>
          <p>{finding.accepted ?? finding.cause}</p>
          <p>
            <b>Remedy.</b> {finding.command ? <code>{finding.remedy}</code> : finding.remedy}
          </p>
          {isMendable(finding) && (
            <button
              type="button"
              disabled={busy}
              onClick={() => runTool(`fixing ${finding.code}`, 'fix', survey.wornSets[worn.value], finding)}
            >
              Fix this
            </button>
          )}
        </div>
      )}
    </li>
  );
}

/** The class and the text of the verdict. */
function verdictOf(errors: number): [string, string] {
  if (measuring.value) return ['', 'Measuring…'];
  if (unmeasured.value) return ['', ''];
  return errors > 0 ? ['fails', counted(errors, 'error')] : ['passes', 'Passes'];
}

/** The list of findings, with the buttons that fix them. */
export function Findings(): JSX.Element {
  const open = findings.value.filter(({ accepted }) => !accepted);
  const errors = open.filter(({ severity }) => severity === 'error').length;
  const busy = running.value !== undefined || showsEarlier.value !== undefined;
  const [tone, verdict] = verdictOf(errors);
  return (
    <section class="findings" aria-label="Findings" aria-busy={measuring.value}>
      <h2>
        Findings <output class={`verdict ${tone}`}>{verdict}</output>
      </h2>
      <div class="row">
        <button
          type="button"
          title={errors > 0 ? 'Mend the errors' : 'Mend the warnings'}
          disabled={busy || !open.some(isMendable)}
          onClick={() => runTool('fixing', 'fix', survey.wornSets[worn.value], undefined, errors === 0)}
        >
          Fix all
        </button>
        <button
          type="button"
          title="The weights before their last change"
          disabled={!hasEarlier.value}
          aria-pressed={showsEarlier.value === 'Before'}
          onClick={() => flipEarlier()}
        >
          Show before
        </button>
        {opened.hasBaseline && (
          <button
            type="button"
            title="The weights of its golden baseline"
            aria-pressed={showsEarlier.value === 'Golden'}
            onClick={() => flipGolden().catch(showError)}
          >
            Show golden
          </button>
        )}
      </div>
      <ul>
        {findings.value.map((finding) => (
          <Item key={keyOf(finding)} finding={finding} busy={busy} />
        ))}
        {findings.value.length === 0 && !measuring.value && (
          <li class="empty">{unmeasured.value ?? 'Nothing is wrong in any pose.'}</li>
        )}
      </ul>
    </section>
  );
}
