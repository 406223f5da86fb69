// FBX files against the posed meshes that their own programs exported as OBJ.
import { join } from 'node:path';
import { skinByDualQuaternions } from '../adapters/three-skinning.ts';
import { Analysis } from '../anatomy/analysis.ts';
import { readCharacter } from '../commands/io/character-files.ts';
import { transformPoints } from '../core/transform.ts';
import type { FbxSource } from '../formats/fbx/read.ts';
import { worldMatrixOf } from '../formats/fbx/transforms.ts';
import { writeGlb } from '../formats/gltf/write.ts';
import { boundsOf } from '../geometry/bounds.ts';
import { CORPUS, printTable } from './corpus.ts';
import { farthestApart, loadInThree, ourVertices, threeVertices } from './posed-vertices.ts';

/** An OBJ in the corpus's `fbx` folder, with the file, clip and time in seconds that it shows. */
export interface Reference {
  readonly obj: string;
  readonly file: string;
  readonly clip?: string;
  readonly time: number;
}

const frames = (stem: string, file: string, clip: string, rate: number, ...numbers: number[]): Reference[] =>
  numbers.map((frame) => ({ obj: `${stem}_${frame}`, file, clip, time: frame / rate }));

export const REFERENCES: readonly Reference[] = [
  ...frames('blender_279_sausage_spin', 'fbx/blender_279_sausage_7400_binary', 'Spin', 24, 15),
  ...frames('max_transformed_skin', 'conformance/max_transformed_skin_7500_binary', '', 30, 5, 15),
  ...frames('maya_game_sausage_deform', 'fbx/maya_game_sausage_7500_binary_deform', '', 24, 8, 15),
  ...frames('maya_mixed_inherit_mode', 'fbx/maya_mixed_inherit_mode_7700_ascii', '', 24, 2, 4, 7),
  { obj: 'maya_dual_quaternion', file: 'fbx/maya_dual_quaternion_7500_ascii', time: 0 },
];

/**
 * How far our posing, and that of three.js after conversion to GLB, lie from an OBJ, as fractions of its size.
 * `adapted` is three.js with `skinByDualQuaternions`, where the file asks for that.
 */
export async function measureReading({
  obj,
  file,
  clip,
  time,
}: Reference): Promise<{ ours: number; three: number; adapted: number }> {
  const character = await readCharacter(join(CORPUS ?? '', `${file}.fbx`));
  const { meshes } = await readCharacter(join(CORPUS ?? '', `fbx/${obj}.obj`));
  // An OBJ is in the units and axes of the scene that it was exported from.
  const expected = transformPoints(
    worldMatrixOf((character.source as FbxSource).objects),
    meshes.flatMap(({ positions }) => [...positions]),
  );
  const { size } = boundsOf(expected);
  const index = character.clips.findIndex(({ name }) => clip !== undefined && name.endsWith(clip));
  const scene = await loadInThree(await writeGlb(character));
  const inThree = (): number => farthestApart(threeVertices(scene, index, time), expected) / size;
  const three = inThree();
  if (character.skinning === 'dual-quaternion') skinByDualQuaternions(scene);
  return {
    ours: farthestApart(ourVertices(new Analysis(character), character.clips[index], time), expected) / size,
    three,
    adapted: inThree(),
  };
}

export async function benchFbxReading(): Promise<void> {
  const rows = [];
  for (const reference of REFERENCES) {
    const { ours, three, adapted } = await measureReading(reference);
    rows.push([reference.obj, ...[ours, three, adapted].map((gap) => (100 * gap).toFixed(3))]);
  }
  printTable(['reference', 'our posing, % of the size', 'three.js after conversion', 'with our adapter'], rows);
}
