// Whether a baseline passes harmless exports of its character, and fails them once they hold a fault.

import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { MeshoptDecoder, MeshoptEncoder } from 'meshoptimizer';
import { Analysis } from '../anatomy/analysis.ts';
import { check, update } from '../commands/check.ts';
import { readCharacter, writeCharacter } from '../commands/io/character-files.ts';
import { sum } from '../core/numbers.ts';
import type { ReportedFinding } from '../gate/report.ts';
import type { Character } from '../rig/character.ts';
import { runBlender } from './blender.ts';
import { corpusFiles, printTable, shortName } from './corpus.ts';
import { FAULT_KINDS, seedFault } from './faults/catalogue.ts';

/** A folder in which `@gltf-transform/functions` is installed. It brings a native image library, so it is no dependency. */
export const GLTF_TRANSFORM: string | undefined = process.env.SKINPROOF_GLTF_TRANSFORM || undefined;
const FILES = process.env.SKINPROOF_GATE_FILES ?? '{characters,dressed,creatures,validation}/**/*.{glb,gltf,vrm,fbx}';
const FAULTS_PER_EXPORT = Number(process.env.SKINPROOF_GATE_FAULTS ?? 2);
/** A folder that keeps the exports from one run to the next. */
const KEPT = process.env.SKINPROOF_GATE_EXPORTS;

/** Writes a file again with glTF-Transform, which drops the extensions that it does not know. */
async function transform(source: string, target: string, optimises: boolean): Promise<void> {
  const load = createRequire(resolve(GLTF_TRANSFORM ?? '', 'package.json'));
  const [{ NodeIO, Logger }, { ALL_EXTENSIONS }, { reorder, quantize }] = ['core', 'extensions', 'functions'].map(
    (name) => load(`@gltf-transform/${name}`),
  );
  const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).setLogger(new Logger(Logger.Verbosity.ERROR));
  await Promise.all([MeshoptDecoder.ready, MeshoptEncoder.ready]);
  io.registerDependencies({ 'meshopt.decoder': MeshoptDecoder, 'meshopt.encoder': MeshoptEncoder });
  const document = await io.read(source);
  if (optimises) await document.transform(reorder({ encoder: MeshoptEncoder }), quantize());
  await io.write(target, document);
}

const EXPORTERS: Record<string, (source: string, target: string) => unknown> = {
  quantised: (source, target) => transform(source, target, true),
  Blender: (source, target) => runBlender('round_trip.py', source, target),
};

/** The errors that a baseline adds to a character's report. */
async function differencesFrom(golden: string, character: Character): Promise<ReportedFinding[]> {
  const [{ findings }] = (await check({ ...character, name: 'character' }, { golden })).characters;
  return findings.filter(({ mesh, severity, value }) => mesh === '' && value === undefined && severity === 'error');
}

/** Prints the size of each character's baseline, what it says of two exports, and how many faults in those it catches. */
export async function benchGate(): Promise<void> {
  const folder = KEPT ?? mkdtempSync(join(tmpdir(), 'skinproof-gate-'));
  const rows: (string | number)[][] = [];
  let [dealt, seeded, caught] = [0, 0, 0];
  for (const file of corpusFiles(FILES)) {
    const name = shortName(file);
    const at = (path: string): string => join(folder, name, path);
    mkdirSync(at(''), { recursive: true });
    // Both exporters read glTF alone. They drop what a VRM adds to it, which is no harmless change.
    if (!existsSync(at('source.glb'))) {
      await writeCharacter(at('source.glb'), await readCharacter(file));
      if (file.endsWith('.vrm')) await transform(at('source.glb'), at('source.glb'), false);
    }
    await update({ ...(await readCharacter(at('source.glb'))), name: 'character' }, { golden: at('golden') });
    const bytes = sum(readdirSync(at('golden/character')).map((part) => statSync(at(`golden/character/${part}`)).size));
    const row = [name, Math.round(bytes / 1000)];
    for (const [exporter, run] of Object.entries(EXPORTERS)) {
      try {
        if (!existsSync(at(`${exporter}.glb`))) await run(at('source.glb'), at(`${exporter}.glb`));
      } catch (error) {
        console.log(`${name}, ${exporter}: ${(error as Error).message}`);
        row.push('the exporter failed');
        continue;
      }
      const exported = await readCharacter(at(`${exporter}.glb`));
      const differences = await differencesFrom(at('golden'), exported);
      for (const { code, message } of differences) console.log(`${name}, ${exporter}: ${code}: ${message}`);
      row.push(differences.map(({ code }) => code).join(', ') || 'passes');
      // An export that fails without a fault would count as a catch.
      if (differences.length > 0) continue;
      const analysis = new Analysis(exported);
      // The kinds are dealt in turn, and one that has no place on this character is passed over.
      for (let [left, tries] = [FAULTS_PER_EXPORT, FAULT_KINDS.length]; left > 0 && tries > 0; tries--) {
        const kind = FAULT_KINDS[dealt++ % FAULT_KINDS.length];
        const fault = seedFault(analysis, kind, dealt, dealt % 2 === 0);
        if (!fault) continue;
        const codes = (await differencesFrom(at('golden'), fault.character)).map(({ code }) => code);
        if (codes.includes('regression') || codes.includes('image-changed')) caught++;
        else console.log(`missed: ${name}, ${exporter}, ${kind}, seed ${dealt} (${codes.join(', ') || 'no error'})`);
        left--;
        seeded++;
      }
    }
    rows.push(row);
    console.error(`${row.join(', ')}; ${caught} of ${seeded} faults so far`);
  }
  if (!KEPT) rmSync(folder, { recursive: true });
  printTable(['character', 'baseline, kB', ...Object.keys(EXPORTERS)], rows);
  console.log(`${caught} of ${seeded} faults in exports that pass give a regression or a changed picture.`);
}
