// What is wrong with a mesh and its skeleton before any weights are made.

import type { Analysis } from '../anatomy/analysis.ts';
import { mirrorPlane } from '../anatomy/mirror-map.ts';
import { deformingBones } from '../anatomy/rig.ts';
import { notesOnStrays } from '../anatomy/scenery.ts';
import { reflect } from '../anatomy/skeleton/symmetry.ts';
import { indicesWhere, range } from '../core/numbers.ts';
import { axisOf, determinant, nearlyEqual } from '../core/transform.ts';
import { degreesBetween, direction, distance, dot, normalize, pointAt, scale, type Vec3 } from '../core/vector.ts';
import { counted, listed, percent } from '../core/wording.ts';
import { findCoincident } from '../geometry/coincident.ts';
import { worldMatrices } from '../rig/character.ts';
import type { Surface } from '../rig/surface.ts';
import { observeFusedLimbs } from './findings/fused-limbs.ts';
import { observeJoints } from './findings/joints.ts';
import { kindOf, remedyOf } from './findings/kinds.ts';
import { quoted } from './findings/verdicts.ts';

/** Something in the mesh or the skeleton that may spoil a bind. */
export interface Issue {
  code: string;
  /** A note is worth knowing; a warning is likely to spoil the result. */
  severity: 'warning' | 'note';
  message: string;
}

const issue = (when: unknown, code: string, severity: Issue['severity'], message: string): Issue[] =>
  when ? [{ code, severity, message }] : [];

/**
 * The signed axis that is nearest to a direction.
 * @example axisName([0, 0, 1]); // '+Z'
 */
export function axisName(toward: Vec3): string {
  const axis = [0, 1, 2].find((i) => Math.abs(toward[i]) > 0.99);
  return axis === undefined
    ? `(${toward.map((value) => value.toFixed(2)).join(', ')})`
    : `${toward[axis] > 0 ? '+' : '-'}${'XYZ'[axis]}`;
}

function scaleIssues({ character, surface, rig }: Analysis): Issue[] {
  const scaled = character.nodes.filter((node) => node.scale.some((value) => Math.abs(Math.abs(value) - 1) > 0.01));
  const uneven = scaled.filter(({ scale: by }) => Math.max(...by.map(Math.abs)) > 1.01 * Math.min(...by.map(Math.abs)));
  const [least, most] = rig.humanoids.length > 0 ? [0.3, 4] : [0.03, 40];
  return [
    ...issue(
      scaled.length,
      'unapplied-scale',
      'note',
      `Scale is not applied on ${listed(scaled.map(({ name, scale: by }) => `${name} (${Number(by[0].toPrecision(3))})`))}. Binding is not affected; props attached in an engine are.`,
    ),
    ...issue(
      uneven.length,
      'uneven-scale',
      'warning',
      `${listed(uneven.map(({ name }) => name))}: the scale differs between axes, which shears limbs as they turn. Apply the scale.`,
    ),
    ...issue(
      character.joints.some(({ bind }) => determinant(bind) < 0),
      'mirrored',
      'warning',
      'The skeleton has a negative scale. Apply it, or engines may turn the faces inside out.',
    ),
    ...issue(
      surface.size < least || surface.size > most,
      'unlikely-scale',
      'warning',
      `The character measures ${Number(surface.size.toPrecision(3))} m. Check the units of the export.`,
    ),
  ];
}

function skeletonIssues({ character, rig }: Analysis): Issue[] {
  const { up, forward } = rig.frame;
  const { expectedForward = [0, 0, 1] } = character;
  const bones = deformingBones(rig);
  const links = bones.filter((bone) => bone.next >= 0);
  const askew = range(3)
    .map((axis) =>
      links.filter(
        (bone) =>
          Math.abs(dot(direction(bone.head, bone.tail), normalize(axisOf(character.joints[bone.index].bind, axis)))) <
          0.95,
      ),
    )
    .sort((a, b) => a.length - b.length)[0];
  const unpaired =
    rig.hands.length === 1 && rig.humanoids.length === 0
      ? []
      : bones.filter((bone) =>
          bone.twin === bone.index
            ? bone.side
            : bone.side === 'left' &&
              distance(reflect(bone.head, mirrorPlane(rig)), rig.bones[bone.twin].head) > 0.01 * rig.size,
        );
  const world = worldMatrices(character.nodes);
  const moved = bones.filter(
    ({ index }) => !nearlyEqual(character.joints[index].bind, world[character.joints[index].node], rig.size, 0.01),
  );
  const arm = rig.humanoids[0]?.arms[0];
  const raised = arm
    ? degreesBetween(direction(rig.bones[arm.upper].head, rig.bones[arm.lower].head), scale(up, -1))
    : 90;
  return [
    ...issue(
      rig.humanoids.length > 0 && (up[1] < 0.99 || dot(forward, expectedForward) < 0.99),
      'facing',
      'note',
      `It faces ${axisName(forward)} with ${axisName(up)} up, where its format expects ${axisName(expectedForward)} with +Y up. The poses follow the body either way.`,
    ),
    ...issue(
      askew.length,
      'bone-axes',
      'note',
      `No one local axis runs along all bones; the exceptions are ${listed(askew.map(({ name }) => name))}. The poses do not mind; animators will.`,
    ),
    ...issue(
      unpaired.length,
      'unpaired-sides',
      'warning',
      `No mirror image, or one in another place, for ${listed(unpaired.map(({ name }) => name))}. Mirrored weights will not match there.`,
    ),
    ...issue(
      moved.length,
      'rest-pose',
      'note',
      `The nodes of ${counted(moved.length, 'bone')} do not stand in the bind pose. Binding and the poses use the bind pose.`,
    ),
    ...issue(
      raised < 25 || raised > 120,
      'rest-pose',
      'warning',
      `The arms are bound ${Math.round(raised)}° from the body. An A- or T-pose halves the way that the shoulder has to turn.`,
    ),
  ];
}

/** The six axes, turned a little so that no ray runs along a face. */
const RAY_DIRECTIONS: readonly Vec3[] = [
  [1, 0.1, 0.2],
  [-1, 0.2, 0.1],
  [0.1, 1, 0.2],
  [0.2, -1, 0.1],
  [0.1, 0.2, 1],
  [0.2, 0.1, -1],
];

/** Estimates the fraction of the surface that cannot be seen from outside, and finds the shells that lie under others. */
function probeHiddenSurface(surface: Surface): { innerFraction: number; overlapping: number[] } {
  const { bvh, shells, shellOf, positions, normals, areas, size } = surface;
  const stride = Math.ceil(surface.vertexCount / 5000);
  const probes = indicesWhere(surface.vertexCount, (v) => v % stride === 0 && areas[v] > 0);
  const isEnclosed = (v: number): boolean =>
    [pointAt(normals, v), ...RAY_DIRECTIONS].every((toward) =>
      bvh.cast(pointAt(positions, v), normalize(toward), { skipVertex: v, near: 1e-5 * size }),
    );
  const isUnderShell = (v: number): boolean =>
    bvh.cast(pointAt(positions, v), pointAt(normals, v), { skipGroup: shellOf[v], far: 0.05 * size })?.front === false;
  return {
    innerFraction: probes.filter(isEnclosed).reduce((area, v) => area + stride * areas[v], 0) / surface.totalArea,
    overlapping: shells.length > 1 ? [...new Set(probes.filter(isUnderShell).map((v) => shellOf[v]))] : [],
  };
}

/**
 * The issues of the mesh alone, such as open borders and non-manifold edges.
 * @example const issues = meshIssues(analysis);
 */
export function meshIssues(analysis: Analysis): Issue[] {
  const { character, surface } = analysis;
  const { topology, positions, size } = surface;
  const edgesUsed = (test: (uses: number) => boolean): number =>
    topology.edgeUses.reduce((count, uses) => count + Number(test(uses)), 0);
  const [borders, nonManifold] = [edgesUsed((uses) => uses === 1), edgesUsed((uses) => uses > 2)];
  const doubled = findCoincident(positions, 1e-5 * size).reduce((count, first, v) => count + Number(first !== v), 0);
  const dropped =
    character.meshes.reduce((count, mesh) => count + mesh.triangles.length / 3, 0) - surface.triangles.length / 3;
  const { innerFraction, overlapping } = probeHiddenSurface(surface);
  return [
    ...issue(
      borders,
      'open-borders',
      'note',
      `${counted(borders, 'edge lies', 'edges lie')} on open borders. That is usual for clothes; holes in a body let a vertex see the wrong bone.`,
    ),
    ...issue(
      nonManifold,
      'non-manifold',
      'warning',
      `${counted(nonManifold, 'edge is', 'edges are')} shared by more than two triangles, so weights flow between those sheets.`,
    ),
    ...issue(
      doubled,
      'doubled-vertices',
      'note',
      `${counted(doubled, 'vertex lies', 'vertices lie')} on another without being part of one surface. Merge them if they should move together.`,
    ),
    ...issue(
      dropped,
      'doubled-faces',
      'note',
      `${counted(dropped, 'triangle has', 'triangles have')} no area or repeat another, and will be ignored.`,
    ),
    ...issue(
      innerFraction > 0.005,
      'inner-faces',
      'note',
      `${percent(innerFraction)} of the surface cannot be seen from outside. It costs time and can poke through.`,
    ),
    ...issue(
      overlapping.length,
      'overlapping-shells',
      'note',
      `${counted(overlapping.length, 'shell lies', 'shells lie')} partly under or inside another: ${listed(overlapping.map((shell) => analysis.shellNames[shell]))}.`,
    ),
    ...notesOnStrays(character, surface).flatMap((note) => issue(true, 'far-piece', 'warning', note)),
  ];
}

/**
 * The issues of a character that has a skeleton.
 * @example const issues = inspectAnalysis(analysis);
 */
export function inspectAnalysis(analysis: Analysis): Issue[] {
  const joints = [...observeJoints(analysis), ...observeFusedLimbs(analysis)].flatMap(({ code, value, message }) => {
    const kind = kindOf(code);
    const remedy = remedyOf(kind).replaceAll('FILE', () => quoted(analysis.character.name));
    return issue(value > (kind.warning ?? Infinity), code, 'warning', `${message} ${remedy}`);
  });
  return [...scaleIssues(analysis), ...skeletonIssues(analysis), ...meshIssues(analysis), ...joints];
}
