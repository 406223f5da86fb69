import { measureJointShapes } from '../metrics/findings/joints.ts';
import { axisName, type Issue, inspectSubject, meshIssues } from '../metrics/inspection.ts';
import { Subject, type SubjectOptions } from '../metrics/subject.ts';
import { NO_SKELETON } from '../rig/anatomy/tree.ts';
import { type Character, vertexCountOf } from '../rig/character.ts';
import type { Role, Side } from '../rig/names.ts';
import { MESH_TYPES, type MeshType, partTypes, shellName, typeOfMesh } from '../rig/parts.ts';
import { surfaceOf } from '../rig/surface.ts';
import { mostInfluences } from '../rig/weights.ts';
import { openProject, type ProjectOptions, settingsFor } from './project.ts';

export interface Inspection {
  version: 1;
  file: string;
  /** The longest side, in metres. */
  size: number;
  kind: 'humanoid' | 'hand' | 'other' | 'no skeleton';
  facing?: string;
  meshes: {
    name: string;
    type: MeshType;
    bound: boolean;
    carriedBy?: string;
    vertices: number;
    influences: number;
    materials: string[];
    shells: { name: string; type: MeshType; vertices: number }[];
  }[];
  /** `loops` are the edge loops within one limb radius of a hinge. */
  bones: { name: string; parent?: string; role: Role; side?: Side; deforming: boolean; loops?: number }[];
  clips: string[];
  issues: Issue[];
}

export interface InspectOptions extends SubjectOptions, ProjectOptions {}

/** Lists a character's meshes and bones, and what is wrong with them before binding. */
export async function inspect(character: Character, options: InspectOptions = {}): Promise<Inspection> {
  const settings = settingsFor(await openProject(options), character.name, options);
  const surface = surfaceOf(character.meshes);
  const types = partTypes(character, surface, settings.meshTypes);
  const subject = character.joints.length > 0 ? new Subject(character, settings) : undefined;
  const loops = new Map(subject ? measureJointShapes(subject).map((shape) => [shape.bone.index, shape.loops]) : []);
  const noSkeleton: Issue = { code: 'no-skeleton', severity: 'warning', message: NO_SKELETON };
  return {
    version: 1,
    file: character.name,
    size: subject?.rig.size ?? surface.size,
    kind: !subject
      ? 'no skeleton'
      : subject.rig.humanoids.length > 0
        ? 'humanoid'
        : subject.rig.hands.length > 0
          ? 'hand'
          : 'other',
    facing: subject && axisName(subject.rig.frame.forward),
    meshes: character.meshes.map((mesh, index) => ({
      name: mesh.name,
      type: mesh.parentJoint === undefined ? typeOfMesh(surface, types, index) : 'rigid',
      bound: mesh.weights !== undefined,
      carriedBy: character.joints[mesh.parentJoint ?? -1]?.name,
      vertices: vertexCountOf(mesh),
      influences: mesh.weights ? mostInfluences(mesh.weights) : 0,
      materials: mesh.materials.filter(Boolean),
      shells: surface.shells.flatMap(({ firstVertex, vertexCount, area }, shell) =>
        surface.meshOf[firstVertex] === index && area > 0
          ? [
              {
                name: shellName(character, surface, shell),
                type: MESH_TYPES[types.ofVertex[firstVertex]],
                vertices: vertexCount,
              },
            ]
          : [],
      ),
    })),
    bones: (subject?.rig.bones ?? []).map(({ index, name, parent, role, side, deforms }) => ({
      name,
      parent: character.joints[parent]?.name,
      role,
      side,
      deforming: deforms,
      loops: loops.get(index),
    })),
    clips: character.clips.map(({ name }) => name),
    issues: subject ? inspectSubject(subject) : [noSkeleton, ...meshIssues({ character, surface })],
  };
}
