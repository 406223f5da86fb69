// Takes a figure off its base.

import { Analysis } from '../../anatomy/analysis.ts';
import { traceOutline } from '../../anatomy/limb-outline.ts';
import { indicesWhere, range } from '../../core/numbers.ts';
import { decompose, IDENTITY } from '../../core/transform.ts';
import { type Character, type Mesh, uniqueNames } from '../../rig/character.ts';
import { selectVertices, splitCornerAttributes } from '../../rig/select-vertices.ts';
import { type Base, markBase } from '../autorig/base.ts';
import { cutSeams } from './cut-seams.ts';

/** The radius of a foot as a fraction of the height, which sets the width of the cut. */
const FOOT = 0.03;

/** Some triangles of a mesh, with only the vertices that they use. */
function selectFaces(given: Mesh, faces: readonly number[]): Mesh {
  const mesh = splitCornerAttributes(given);
  const corners = faces.flatMap((face) => [...mesh.triangles.subarray(3 * face, 3 * face + 3)]);
  const vertices = Uint32Array.from(new Set(corners)).sort();
  const numbers = new Map(Array.from(vertices, (old, v) => [old, v]));
  return {
    ...selectVertices(mesh, vertices),
    triangles: Uint32Array.from(corners, (old) => numbers.get(old) as number),
    triangleMaterials: Uint16Array.from(faces, (face) => mesh.triangleMaterials[face]),
  };
}

/**
 * Cuts a base from what stands on it and closes both sides. The base then has meshes of its own, which come after the
 * figure's `count` meshes.
 * @example const { character, count } = cutOffBase(statue, base);
 */
export function cutOffBase(given: Character, base: Base): { character: Character; count: number } {
  const { surface } = new Analysis(given);
  const marks = markBase(surface, base);
  const seams = traceOutline(
    surface,
    marks.map((mark) => 1 - mark),
  ).filter((seam) => seam.length >= 3);
  const cut = cutSeams(
    given,
    surface,
    seams.map((seam) => ({ seam, endsAtWeb: false, inLining: false, radius: FOOT * base.height })),
  );
  const { shellOf, weldedOf, meshStart } = new Analysis(cut).surface;
  const shellAt = (mesh: number, vertex: number): number => shellOf[weldedOf[meshStart[mesh] + vertex]];
  // A shell that has any of the figure's vertices stays with it, even where a cut did not go all round.
  const shellMarks = new Map<number, number>();
  for (const v of range(surface.vertexCount)) {
    const mesh = surface.meshOf[v];
    const shell = shellAt(mesh, surface.firstCopy[v] - surface.meshStart[mesh]);
    shellMarks.set(shell, Math.min(shellMarks.get(shell) ?? 1, marks[v]));
  }
  const [figure, bases, nodes] = [[] as Mesh[], [] as Mesh[], [...cut.nodes]];
  cut.meshes.forEach((mesh, index) => {
    const [own, under] = [0, 1].map((mark) =>
      indicesWhere(
        mesh.triangles.length / 3,
        (face) => (shellMarks.get(shellAt(index, mesh.triangles[3 * face])) ?? 0) === mark,
      ),
    );
    if (own.length === 0 || under.length === 0) (under.length === 0 ? figure : bases).push(mesh);
    else {
      const name = uniqueNames(
        [...cut.meshes, ...bases, { name: 'Base' }].map((each) => each.name),
        'Base',
      ).at(-1) as string;
      const node = nodes.push({ name, parent: -1, ...decompose(IDENTITY) }) - 1;
      figure.push(selectFaces(mesh, own));
      bases.push({ ...selectFaces(mesh, under), name, node });
    }
  });
  return { character: { ...cut, nodes, meshes: [...figure, ...bases] }, count: figure.length };
}
