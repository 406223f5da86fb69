// Findings as the add-on shows them: with Blender's vertices, and the pose as a matrix for each bone.

import { verticesOfMesh } from '../../anatomy/parts.ts';
import { indicesWhere } from '../../core/numbers.ts';
import { invert, multiply, transformPoint } from '../../core/transform.ts';
import { add, pointAt, type Vec3 } from '../../core/vector.ts';
import { kindOf, type MeasuredCode, weightsCanMend } from '../../metrics/findings/kinds.ts';
import type { Finding } from '../../metrics/findings/verdicts.ts';
import type { Judgement } from '../../metrics/judge.ts';
import { type Packed, pack } from './packed.ts';
import { type BlenderCharacter, fromBlender } from './snapshot.ts';

/** A finding, with what showing it in Blender takes. */
export interface ShownFinding extends Finding {
  readonly fixable: boolean;
  /** The vertices at fault, for each mesh of the snapshot. */
  readonly vertices: readonly Packed[];
  /** For each bone, the matrix in Blender's world from its rest to its pose. */
  readonly matrices: Packed | null;
  /** Where the worst vertex is in that pose. */
  readonly focus: Vec3 | null;
}

/** A remedy starts with a command. The panel has a Fix button for that, unless the command does more than change weights. */
function remedyInPanel({ code, remedy, command }: Finding): string {
  const advice = command && weightsCanMend(code) ? remedy.slice(`${command} # `.length) : remedy;
  return advice.replaceAll('"skinproof helpers"', 'Add Helper Joints');
}

/**
 * The findings of a check of some or all of the meshes, ready for the add-on.
 * @example const findings = showFindings(source, judge(source.character));
 */
export function showFindings({ snapshot, character, origins }: BlenderCharacter, judgement: Judgement): ShownFinding[] {
  const { analysis, verdicts, measuredSets } = judgement;
  const { surface, rig } = analysis;
  const toCharacter = fromBlender(snapshot);
  const toBlender = invert(toCharacter);
  const poses = measuredSets.flatMap((set) => set.poses);
  return judgement.findings.map((finding): ShownFinding => {
    const own = verdicts
      .filter(
        ({ code, severity, accepted, bones, mesh }) =>
          code === finding.code &&
          severity === finding.severity &&
          accepted === finding.accepted &&
          (mesh === undefined || analysis.character.meshes[mesh].name === finding.mesh) &&
          bones.every((bone) => finding.bones.includes(rig.bones[bone].name)),
      )
      .sort((a, b) => b.value - a.value);
    const atFault = new Set(own.flatMap(({ vertices }) => [...vertices]));
    const vertices = origins.map((ofMesh, mesh) => {
      const worn = analysis.character.meshes.findIndex(({ name }) => name === character.meshes[mesh].name);
      const welded = worn < 0 ? [] : verticesOfMesh(surface, worn);
      const copies = indicesWhere(welded.length, (v) => atFault.has(welded[v]));
      return pack(Uint32Array.from(new Set(copies.map((v) => ofMesh[v]))));
    });
    const pose = poses.find(({ name }) => name === finding.pose);
    const [worst] = atFault;
    const posed =
      pose && worst !== undefined ? add(pointAt(analysis.pose(pose), worst), surface.bounds.centre) : undefined;
    const focus = posed ?? finding.place?.centre;
    const { advice } = kindOf(finding.code as MeasuredCode);
    return {
      ...finding,
      remedy: advice ? remedyInPanel(finding) : '',
      fixable: weightsCanMend(finding.code) && finding.bones.length > 0 && finding.accepted === undefined,
      vertices,
      matrices: pose
        ? pack(Float32Array.from(pose.matrices.flatMap((matrix) => multiply(toBlender, matrix, toCharacter))))
        : null,
      focus: focus ? transformPoint(toBlender, focus) : null,
    };
  });
}
