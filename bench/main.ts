import { cpus } from 'node:os';
import { benchFaces, benchFingers } from './binding.ts';
import { blenderVersion } from './blender.ts';
import { benchStroke } from './brush.ts';
import { benchFaults, benchRepair, benchShipped, benchStyles } from './calibration.ts';
import { benchClips } from './clips.ts';
import { CORPUS } from './corpus.ts';
import { benchFbxReading } from './fbx-reading.ts';
import { benchFbxWriting } from './fbx-writing.ts';
import { benchGate, GLTF_TRANSFORM } from './gate.ts';
import { benchHelpers, benchHelpersOnBind } from './helpers.ts';
import { benchFusedFingers, benchGenerated } from './mesh-edits.ts';
import { benchQuality, benchRemesh } from './quality.ts';
import { benchRetargeting } from './retargeting.ts';
import { benchScale, benchThreads } from './scale.ts';
import { benchSkeleton } from './skeleton.ts';
import { benchRigSpeed } from './skeleton-speed.ts';
import { benchSpeed } from './speed.ts';

/** The limits were set with seeds 1 and 2; rates are measured on others. */
const SEEDS = (process.env.SKINPROOF_SEEDS ?? '11,12').split(',').map(Number);
const blender = blenderVersion();

const PARTS: Record<string, { needs?: [unknown, string]; run: () => Promise<void> }> = {
  speed: { needs: [blender, 'Blender'], run: benchSpeed },
  quality: { needs: [blender, 'Blender'], run: benchQuality },
  remesh: { run: benchRemesh },
  faces: { needs: [CORPUS && blender, 'SKINPROOF_CORPUS and Blender'], run: benchFaces },
  fingers: { needs: [CORPUS && blender, 'SKINPROOF_CORPUS and Blender'], run: benchFingers },
  skeleton: { needs: [CORPUS, 'SKINPROOF_CORPUS'], run: benchSkeleton },
  rig: { run: () => benchRigSpeed() },
  generated: { needs: [CORPUS, 'SKINPROOF_CORPUS'], run: () => benchGenerated() },
  'fused-fingers': { needs: [CORPUS, 'SKINPROOF_CORPUS'], run: benchFusedFingers },
  gate: {
    needs: [CORPUS && blender && GLTF_TRANSFORM, 'SKINPROOF_CORPUS, SKINPROOF_GLTF_TRANSFORM and Blender'],
    run: benchGate,
  },
  retargeting: { needs: [CORPUS, 'SKINPROOF_CORPUS'], run: benchRetargeting },
  helpers: { needs: [CORPUS, 'SKINPROOF_CORPUS'], run: benchHelpers },
  'helpers-on-bind': { needs: [CORPUS && blender, 'SKINPROOF_CORPUS and Blender'], run: benchHelpersOnBind },
  clips: { needs: [CORPUS, 'SKINPROOF_CORPUS'], run: benchClips },
  'fbx-reading': { needs: [CORPUS, 'SKINPROOF_CORPUS'], run: benchFbxReading },
  'fbx-writing': { needs: [CORPUS && blender, 'SKINPROOF_CORPUS and Blender'], run: () => benchFbxWriting() },
  scale: { run: benchScale },
  threads: { run: benchThreads },
  stroke: { needs: [CORPUS, 'SKINPROOF_CORPUS'], run: benchStroke },
  shipped: { needs: [CORPUS, 'SKINPROOF_CORPUS'], run: benchShipped },
  styles: { needs: [CORPUS, 'SKINPROOF_CORPUS'], run: benchStyles },
  faults: { needs: [CORPUS, 'SKINPROOF_CORPUS'], run: () => benchFaults(SEEDS) },
  repair: { needs: [CORPUS, 'SKINPROOF_CORPUS'], run: () => benchRepair(SEEDS.slice(-1)) },
};

console.log(
  `${cpus().length} × ${cpus()[0].model}, Node ${process.version}, ${blender ?? 'no Blender'}, ${CORPUS ? 'the corpus' : 'the samples (set SKINPROOF_CORPUS for real characters)'}`,
);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : ['speed', 'quality']) {
  const part = PARTS[name];
  if (part && (!part.needs || part.needs[0])) await part.run();
  else {
    console.error(
      part
        ? `The ${name} benchmark needs ${part.needs?.[1]}.`
        : `There is no benchmark "${name}". Choose from ${Object.keys(PARTS).join(', ')}.`,
    );
    process.exitCode = 2;
  }
}
