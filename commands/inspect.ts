import { Analysis, type AnalysisOptions } from '../anatomy/analysis.ts';
import { findClothBones } from '../anatomy/cloth-bones.ts';
import type { Role, Side } from '../anatomy/names.ts';
import type { MeshType } from '../anatomy/parts.ts';
import { MESH_TYPES, typeOfMesh } from '../anatomy/parts.ts';
import { findPieces, type Piece, type PieceKind, type TypeOf, typeOfVertices } from '../anatomy/pieces.ts';
import type { BodyPlanName } from '../anatomy/plans/registry.ts';
import { riggedPart } from '../anatomy/rigged-surface.ts';
import { findScenery } from '../anatomy/scenery.ts';
import { NO_SKELETON } from '../anatomy/skeleton/joint-tree.ts';
import { findVariants, type VariantOptions, wear, wornSets } from '../anatomy/variants.ts';
import { requireOptions } from '../config/operation-options.ts';
import { indicesOfKeys } from '../geometry/topology.ts';
import { measureJointShapes } from '../metrics/findings/joints.ts';
import { axisName, type Issue, inspectAnalysis, meshIssues } from '../metrics/inspection.ts';
import { type Character, vertexCountOf } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';
import { maxInfluenceCount } from '../rig/weights.ts';
import { loadSettings, type ProjectOptions } from './io/project.ts';

/** What `inspect` finds in a character. */
export interface Inspection {
  /** The version of this format. */
  version: 1;
  /** The character's path or name. */
  file: string;
  /** The longest side of the bounding box, in metres. */
  size: number;
  /** The body plan, in the three kinds that the first release knew. */
  kind: 'humanoid' | 'hand' | 'other' | 'no skeleton';
  /** The body plan, which gives the default poses. `kind` is `other` for all but a humanoid and a hand. */
  plan?: BodyPlanName;
  /** The world axis that the character faces. Absent if it has no skeleton. */
  facing?: string;
  /** The meshes, in the character's order. */
  meshes: {
    name: string;
    type: MeshType;
    /** Whether it has weights. */
    bound: boolean;
    /** The joint that an unskinned mesh is parented to. */
    carriedBy?: string;
    /** Whether it is a floor or stands on one, so that `bind` leaves it alone. */
    scenery?: boolean;
    /** The mesh of which it is a level of detail or an alternative. */
    variantOf?: string;
    /** Why it is taken for that. */
    variantReason?: string;
    vertices: number;
    /** The most joints that any one vertex has. */
    influences: number;
    materials: string[];
    /**
     * Its connected components, with their numbers of welded vertices. `type` is what names and the config say. With a
     * skeleton, `kind` is what the default bind takes the shell for, and `reason` why.
     */
    shells: { name: string; type: MeshType; kind?: PieceKind; reason?: string; vertices: number }[];
  }[];
  /** The bones, with their inferred roles. `loops` counts the edge loops within one limb radius of a hinge. */
  bones: { name: string; parent?: string; role: Role; side?: Side; deforming: boolean; loops?: number }[];
  /** The names of the animation clips. */
  clips: string[];
  /** Problems of the mesh or skeleton that may spoil a bind. */
  issues: Issue[];
}

/** The options of `inspect`: a config, and overrides of what is inferred. */
export interface InspectOptions extends AnalysisOptions, ProjectOptions, VariantOptions {}

/** The shells of each mesh of a set that is worn together, as the bind reads them. */
function describeShells(analysis: Analysis): Inspection['meshes'][number]['shells'][] {
  const { character, surface, types, shellNames } = analysis;
  const isSolved = character.meshes.map(
    ({ parentJoint }, mesh) =>
      parentJoint === undefined && !surface.strayMeshes.includes(mesh) && typeOfMesh(surface, types, mesh) !== 'skip',
  );
  const members = indicesOfKeys(surface.meshOf, isSolved);
  const pieces = new Map<number, Piece>();
  if (character.joints.length > 0 && members.length > 0) {
    const [part, ofWhole] = [riggedPart(analysis, members), typeOfVertices(types)];
    const typeOf: TypeOf = (v) => ofWhole(members[v]);
    for (const piece of findPieces(findClothBones(part, typeOf)?.body ?? part, typeOf))
      pieces.set(surface.shellOf[members[piece.vertices[0]]], piece);
  }
  return character.meshes.map((_, mesh) =>
    surface.shells.flatMap(({ firstVertex, vertexCount, area }, shell) =>
      surface.meshOf[firstVertex] === mesh && area > 0
        ? {
            name: shellNames[shell],
            type: MESH_TYPES[types.ofVertex[firstVertex]],
            kind: pieces.get(shell)?.kind,
            reason: pieces.get(shell)?.reason,
            vertices: vertexCount,
          }
        : [],
    ),
  );
}

const kindOfPlan = (plan: BodyPlanName): Inspection['kind'] =>
  plan === 'humanoid' || plan === 'hand' ? plan : 'other';

/**
 * Lists a character's meshes and bones, and what is wrong with them before binding.
 * @example const { kind, issues } = await inspect(await readCharacter('hero.glb'));
 */
export async function inspect(character: Character, options: InspectOptions = {}): Promise<Inspection> {
  requireCharacter(character);
  requireOptions('inspect', options);
  const settings = await loadSettings(character.name, options);
  const variants = findVariants(character, settings);
  const worn = wornSets(character, variants).map((set) => ({
    ...set,
    analysis: new Analysis(...wear(character, set, settings)),
  }));
  const [{ analysis }] = worn;
  const { surface } = analysis;
  const parts: Pick<Inspection['meshes'][number], 'type' | 'shells'>[] = [];
  for (const set of worn) {
    const shells = describeShells(set.analysis);
    for (const mesh of set.added) {
      const at = set.meshes.indexOf(mesh);
      parts[mesh] = { type: typeOfMesh(set.analysis.surface, set.analysis.types, at), shells: shells[at] };
    }
  }
  const rig = character.joints.length > 0 ? analysis.rig : undefined;
  const loops = new Map(rig ? measureJointShapes(analysis).map((shape) => [shape.bone.index, shape.loops]) : []);
  const scenery = findScenery(character);
  const noSkeleton: Issue = { code: 'no-skeleton', severity: 'warning', message: NO_SKELETON };
  return {
    version: 1,
    file: character.name,
    size: rig?.size ?? surface.size,
    kind: rig ? kindOfPlan(rig.plan) : 'no skeleton',
    plan: rig?.plan,
    facing: rig && axisName(rig.frame.forward),
    meshes: character.meshes.map((mesh, index) => ({
      name: mesh.name,
      type: mesh.parentJoint === undefined ? parts[index].type : 'rigid',
      bound: mesh.weights !== undefined,
      carriedBy: character.joints[mesh.parentJoint ?? -1]?.name,
      scenery: scenery.includes(index) || undefined,
      variantOf: character.meshes[variants[index]?.of ?? -1]?.name,
      variantReason: variants[index]?.reason,
      vertices: vertexCountOf(mesh),
      influences: mesh.weights ? maxInfluenceCount(mesh.weights) : 0,
      materials: mesh.materials.filter(Boolean),
      shells: parts[index].shells,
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
