// How well the default limits tell shipped characters from faulty ones, and how many faults `fix` clears.

import type { Analysis } from '../anatomy/analysis.ts';
import { readCharacter } from '../commands/io/character-files.ts';
import { groupBy, quantile, sum } from '../core/numbers.ts';
import { percent } from '../core/wording.ts';
import type { Finding } from '../metrics/findings/verdicts.ts';
import { judge } from '../metrics/judge.ts';
import type { Character } from '../rig/character.ts';
import { vertexCountOf } from '../rig/character.ts';
import { repair } from '../solver/repair/repair.ts';
import { corpusFiles, printTable, shortName } from './corpus.ts';
import type { FaultKind } from './faults/catalogue.ts';
import { FAULT_KINDS, seedFault } from './faults/catalogue.ts';
import type { RestylingKind } from './faults/restylings.ts';
import { RESTYLING_KINDS, restyle } from './faults/restylings.ts';

/** The folders of the corpus whose characters are shipped with their authored weights. */
const SHIPPED = '{characters,dressed,creatures,validation}/**/*.{glb,gltf,vrm,fbx}';
/** The limits were set on the other folders, so rates are measured on this one. */
const HELD_OUT = process.env.SKINPROOF_FAULTS_IN ?? 'validation/*.{glb,gltf,vrm,fbx}';
const ONLY_KINDS = new RegExp(process.env.SKINPROOF_FAULTS ?? '');

const errorsOf = (findings: readonly Finding[]): Finding[] => findings.filter(({ severity }) => severity === 'error');

interface SeededFault {
  readonly label: string;
  readonly kind: FaultKind;
  readonly faulty: Character;
  readonly analysis: Analysis;
  /** The errors that the clean file does not have. */
  readonly newErrors: (findings: readonly Finding[]) => Finding[];
  /** Whether one of those names a bone of the fault. */
  readonly isCaught: (findings: readonly Finding[]) => boolean;
}

/** Every kind of fault in every character that has a place for it. An odd seed puts it on one side, an even one on both. */
async function* seededFaults(seeds: readonly number[]): AsyncGenerator<SeededFault> {
  for (const [place, file] of corpusFiles(HELD_OUT).entries()) {
    const { analysis, findings: clean } = judge(await readCharacter(file));
    const known = new Set(
      errorsOf(clean).flatMap(({ code, bones }) => [code, ...bones.map((bone) => `${code} ${bone}`)]),
    );
    const newBones = ({ code, bones }: Finding): string[] => bones.filter((bone) => !known.has(`${code} ${bone}`));
    const newErrors = (findings: readonly Finding[]): Finding[] =>
      errorsOf(findings).filter((finding) => !known.has(finding.code) || newBones(finding).length > 0);
    for (const [number, kind] of FAULT_KINDS.entries()) {
      for (const seed of ONLY_KINDS.test(kind) ? seeds : []) {
        const fault = seedFault(analysis, kind, 10_000 * seed + 100 * place + number, seed % 2 === 0);
        if (!fault) continue;
        const names = fault.bones.map((bone) => analysis.rig.bones[bone].name);
        const isCaught = (findings: readonly Finding[]): boolean =>
          newErrors(findings)
            .flatMap(newBones)
            .some((bone) => names.includes(bone));
        yield {
          label: `${shortName(file)}, ${kind}, seed ${seed}`,
          kind,
          faulty: fault.character,
          analysis,
          newErrors,
          isCaught,
        };
      }
    }
  }
}

/** A fault in the weights shows without posing, which takes most of the time. */
function catches({ faulty, analysis, isCaught }: SeededFault): boolean {
  return isCaught(judge(faulty, { poses: [] }, analysis).findings) || isCaught(judge(faulty, {}, analysis).findings);
}

function printRates(
  kinds: readonly string[],
  outcomes: readonly { kind: string; good: boolean }[],
  head: readonly string[],
): void {
  const byKind = groupBy(outcomes, ({ kind }) => kind);
  const groups = [...kinds.map((kind) => [kind, byKind.get(kind) ?? []] as const), ['all', outcomes] as const];
  printTable(
    [...head, 'rate'],
    groups.map(([name, some]) => {
      const good = some.filter((outcome) => outcome.good).length;
      return [name, some.length, good, some.length > 0 ? `${((100 * good) / some.length).toFixed(1)}%` : '–'];
    }),
  );
}

/** Prints the errors and warnings of each shipped character. */
export async function benchShipped(): Promise<void> {
  const rows: [string, string, number][] = [];
  for (const file of corpusFiles(SHIPPED)) {
    const { findings } = judge(await readCharacter(file));
    const codes = errorsOf(findings).map(({ code }) => code);
    rows.push([shortName(file), [...new Set(codes)].join(', '), findings.length - codes.length]);
  }
  printTable(['authored weights', 'errors', 'warnings'], rows);
  const warnings = quantile(
    rows.map((row) => row[2]),
    0.5,
  );
  console.log(
    `${rows.filter(([, errors]) => !errors).length} of ${rows.length} pass, with a median of ${warnings} warnings.`,
  );
}

/** Prints how many characters get no new error when they are built in another style. */
export async function benchStyles(): Promise<void> {
  const outcomes: { kind: RestylingKind; good: boolean }[] = [];
  for (const file of corpusFiles(HELD_OUT)) {
    const character = await readCharacter(file);
    const codesOf = (some: Character): string[] =>
      errorsOf(judge(some, { clips: false }).findings).map(({ code }) => code);
    const known = codesOf(character);
    for (const kind of RESTYLING_KINDS) {
      const restyled = await restyle(character, kind);
      const added = restyled && codesOf(restyled).filter((code) => !known.includes(code));
      if (added?.length) console.log(`false alarm: ${shortName(file)}, ${kind}: ${added.join(', ')}`);
      if (added) outcomes.push({ kind, good: added.length === 0 });
    }
  }
  printRates(RESTYLING_KINDS, outcomes, ['style', 'characters', 'no new error']);
}

/** Prints how many seeded faults get an error at the right bone, with default limits and no baseline. */
export async function benchFaults(seeds: readonly number[]): Promise<void> {
  const outcomes = [];
  for await (const fault of seededFaults(seeds)) {
    const good = catches(fault);
    if (!good) console.log(`missed: ${fault.label}`);
    outcomes.push({ kind: fault.kind, good });
  }
  printRates(FAULT_KINDS, outcomes, ['fault', 'seeded', 'caught']);
}

/** Prints how many of the caught faults in the weights `fix` leaves with no new error, and how much it touches. */
export async function benchRepair(seeds: readonly number[]): Promise<void> {
  const outcomes = [];
  for await (const fault of seededFaults(seeds)) {
    const { label, kind, faulty, analysis, newErrors } = fault;
    if (faulty.meshes === analysis.character.meshes || !catches(fault)) continue;
    const fixed = await repair(faulty, {}, {}, undefined, analysis);
    const left = newErrors(fixed.after).map(({ code }) => code);
    if (left.length > 0) console.log(`not cleared: ${label}: ${left.join(', ')}`);
    const touched = sum(fixed.changes.map(({ changed }) => changed)) / sum(faulty.meshes.map(vertexCountOf));
    outcomes.push({ kind, good: left.length === 0, touched });
  }
  printRates(FAULT_KINDS, outcomes, ['fault', 'seeded', 'cleared']);
  console.log(
    `It touched a median of ${percent(
      quantile(
        outcomes.map(({ touched }) => touched),
        0.5,
      ),
    )} of the vertices.`,
  );
}
