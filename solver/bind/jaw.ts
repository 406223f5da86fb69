// The share of the jaw in each vertex of a humanoid's head.

import type { FacePoint, Mouth } from '../../anatomy/mouth.ts';
import { indicesWhere, smoothstep } from '../../core/numbers.ts';
import { pointAt } from '../../core/vector.ts';
import { subMatrix } from '../../geometry/laplacian.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { Influences, weightOf } from '../../rig/weights.ts';
import { diffuse } from '../shared/diffusion.ts';
import { TripletList } from '../shared/triplet-list.ts';

/** Half the width of the part of the lips that goes wholly with one side, in the units of `FacePoint`. */
const LIP_MIDDLE = 0.13;

/** 1 where the skin goes wholly with the jaw, 0 where not at all, and nothing in the blend between. */
function boundaryValue(mouth: Mouth, { side, height, ahead }: FacePoint, vertex: number): 0 | 1 | undefined {
  const [overLips, forward] = [height - mouth.height, ahead / mouth.depth];
  const isThroat = height < -0.35 || forward < -0.15 - 0.9 * Math.min(0, height - 0.1);
  if (overLips > 0.35 || isThroat) return 0;
  const { opening } = mouth;
  const behindLips = (opening?.ahead ?? mouth.depth) - ahead;
  // The tongue and the gums are often one surface with the face, and the tongue may rise above the lips.
  if (opening && side < LIP_MIDDLE && behindLips > 0.25 && forward > 0.3 && overLips > -0.15) {
    if (opening.isUnderPalate(vertex)) return 1;
    return overLips > 0.1 ? 0 : undefined;
  }
  if (side < LIP_MIDDLE && behindLips < (opening ? 0.12 : 0.25) && Math.abs(overLips) < 0.15) {
    if (opening) return opening.isLower(vertex) ? 1 : 0;
    return Math.abs(overLips) < 0.04 ? undefined : overLips < 0 ? 1 : 0;
  }
  if (overLips > 0.1 && forward > 0.75) return 0;
  return overLips < -0.15 - 0.2 * Math.max(0, side - 0.3) && height > -0.25 && forward > 0.75 ? 1 : undefined;
}

/**
 * For each vertex of the face's skin, how far it goes with the jaw: wholly on the chin and the lower lip, not at all on the
 * upper lip, above the cheekbones or down the throat, and harmonic between. Vertices that it does not reach have 0.
 * @example const share = jawField(surface, mouth)[vertex];
 */
export function jawField(surface: WeldedMesh, mouth: Mouth): Float32Array {
  const { positions, shellOf, vertexCount } = surface;
  const placeOf = (v: number): FacePoint => mouth.place(pointAt(positions, v));
  const members = Int32Array.from(
    indicesWhere(vertexCount, (v) => {
      if (shellOf[v] !== mouth.shell) return false;
      const { side, height, ahead } = placeOf(v);
      return side < 1.5 * mouth.depth + 0.5 && Math.abs(height) < 1.2 && ahead > -1;
    }),
  );
  const [penalty, sources, row] = [new Float64Array(members.length), new TripletList(), new Influences()];
  members.forEach((v, local) => {
    const value = boundaryValue(mouth, placeOf(v), v);
    if (value === undefined) return;
    penalty[local] = 1e4;
    sources.addRow(local, row.clear().add(value, 1), penalty[local]);
  });
  const solved = diffuse(subMatrix(surface.clampedLaplacian, members), { penalty, sources, fade: 0.004 });
  const field = new Float32Array(vertexCount);
  // A harmonic field has a kink at its boundary values, which would show as a crease.
  members.forEach((v, local) => {
    field[v] = smoothstep(0, 1, weightOf(solved, local, 1));
  });
  return field;
}
