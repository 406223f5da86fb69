import { Analysis, type AnalysisOptions } from '../anatomy/analysis.ts';
import type { Role, Side } from '../anatomy/names.ts';
import type { MeshType } from '../anatomy/parts.ts';
import { MESH_TYPES, typeOfMesh } from '../anatomy/parts.ts';
import type { BodyPlanName } from '../anatomy/plans/registry.ts';
import { NO_SKELETON } from '../anatomy/skeleton/joint-tree.ts';
import { findVariants } from '../anatomy/variants.ts';
import { requireOptions } from '../config/operation-options.ts';
import { measureJointShapes } from '../metrics/findings/joints.ts';
import { axisName, type Issue, inspectAnalysis, meshIssues } from '../metrics/inspection.ts';
import { type Character, vertexCountOf } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';
import { maxInfluenceCount } from '../rig/weights.ts';
import { openProject, type ProjectOptions, settingsFor } from './io/project.ts';

/** What `inspect` finds in a character. */
export interface Inspection {
  /** The version of this format. */
  version: 1;
  /** The character's path or name. */
  file: string;
  /** The longest side of the bounding box, in metres. */
  size: number;
  /** The body plan that was recognised. */
  kind: 'humanoid' | 'hand' | 'other' | 'no skeleton';
  /** The world axis that the character faces. Absent if it has no skeleton. */
  /** The body plan, which gives the default poses. `kind` is `other` for all but a humanoid and a hand. */
  plan?: BodyPlanName;
  facing?: string;
  /** The meshes, in the character's order. */
  meshes: {
    name: string;
    type: MeshType;
    /** Whether it has weights. */
    bound: boolean;
    /** The joint that an unskinned mesh is parented to. */
    carriedBy?: string;
    /** The mesh of which it is a level of detail or an alternative. */
    variantOf?: string;
    vertices: number;
    /** The most joints that any one vertex has. */
    influences: number;
    materials: string[];
    /** Its connected components, with their numbers of welded vertices. */
    shells: { name: string; type: MeshType; vertices: number }[];
  }[];
  /** The bones, with their inferred roles. `loops` counts the edge loops within one limb radius of a hinge. */
  bones: { name: string; parent?: string; role: Role; side?: Side; deforming: boolean; loops?: number }[];
  /** The names of the animation clips. */
  clips: string[];
  /** Problems of the mesh or skeleton that may spoil a bind. */
  issues: Issue[];
}

/** The options of `inspect`: a config, and overrides of what is inferred. */
export interface InspectOptions extends AnalysisOptions, ProjectOptions {}

/**
 * Lists a character's meshes and bones, and what is wrong with them before binding.
 * @example const { kind, issues } = await inspect(await readCharacter('hero.glb'));
 */
export async function inspect(character: Character, options: InspectOptions = {}): Promise<Inspection> {
  requireCharacter(character);
  requireOptions('inspect', options);
  const settings = settingsFor(await openProject(options), character.name, options);
  const analysis = new Analysis(character, settings);
  const { surface, types } = analysis;
  const rig = character.joints.length > 0 ? analysis.rig : undefined;
  const loops = new Map(rig ? measureJointShapes(analysis).map((shape) => [shape.bone.index, shape.loops]) : []);
  const noSkeleton: Issue = { code: 'no-skeleton', severity: 'warning', message: NO_SKELETON };
  const variants = findVariants(character, settings);
  return {
    version: 1,
    file: character.name,
    size: rig?.size ?? surface.size,
    kind: !rig ? 'no skeleton' : rig.plan === 'humanoid' || rig.plan === 'hand' ? rig.plan : 'other',
    plan: rig?.plan,
    facing: rig && axisName(rig.frame.forward),
    meshes: character.meshes.map((mesh, index) => ({
      name: mesh.name,
      type: mesh.parentJoint === undefined ? typeOfMesh(surface, types, index) : 'rigid',
      bound: mesh.weights !== undefined,
      carriedBy: character.joints[mesh.parentJoint ?? -1]?.name,
      variantOf: character.meshes[variants[index]?.of ?? -1]?.name,
      vertices: vertexCountOf(mesh),
      influences: mesh.weights ? maxInfluenceCount(mesh.weights) : 0,
      materials: mesh.materials.filter(Boolean),
      shells: surface.shells.flatMap(({ firstVertex, vertexCount, area }, shell) =>
        surface.meshOf[firstVertex] === index && area > 0
          ? [
              {
                name: analysis.shellNames[shell],
                type: MESH_TYPES[types.ofVertex[firstVertex]],
                vertices: vertexCount,
              },
            ]
          : [],
      ),
    })),
    bones: (rig?.bones ?? []).map(({ index, name, parent, role, side, deforms }) => ({
      name,
      parent: character.joints[parent]?.name,
      role,
      side,
      deforming: deforms,
      loops: loops.get(index),
    })),
    clips: character.clips.map(({ name }) => name),
    issues: rig ? inspectAnalysis(analysis) : [noSkeleton, ...meshIssues(analysis)],
  };
}
