import { NO_ROTATION, translation } from '../core/transform.ts';
import { ORIGIN, subtract, type Vec3 } from '../core/vector.ts';
import { boundsOf } from '../geometry/bounds.ts';
import { vertexNormals } from '../geometry/normals.ts';
import { buildWeldedMesh } from '../geometry/welded-mesh.ts';
import { vertexAttribute } from '../rig/attributes.ts';
import type { Character, Joint, Mesh, SceneNode } from '../rig/character.ts';
import { withLook } from '../rig/look.ts';
import type { Material } from '../rig/materials.ts';

/** Polygons on shared points, in any winding. */
export interface Shape {
  readonly points: Vec3[];
  readonly faces: number[][];
}

/** A joint's name, its parent's name, and its world position in metres. */
export type JointSketch = readonly [string, string | undefined, Vec3];

/** A mesh of a sample, in metres, with its linear base colour. */
export interface MeshSketch {
  readonly name: string;
  readonly shape: Shape;
  readonly colour: Vec3;
}

/**
 * Adds the right side of a skeleton to one that has the left, whose names end in `.L`.
 * @example const joints = withRightSide([['arm.L', undefined, [0.2, 1.4, 0]]]);
 */
export function withRightSide(joints: readonly JointSketch[]): JointSketch[] {
  const swap = (name: string): string => name.replace(/\.L$/, '.R');
  const left = joints.filter(([name]) => name.endsWith('.L'));
  return [
    ...joints,
    ...left.map(([name, parent, [x, y, z]]): JointSketch => [swap(name), parent && swap(parent), [-x, y, z]]),
  ];
}

/**
 * Fan-triangulates the polygons, so that mirrored polygons get mirrored triangles.
 * @example const triangles = triangulate(shape);
 */
export function triangulate({ points, faces }: Shape): Uint32Array {
  const rank = (point: number): number =>
    Math.abs(points[point][0]) * 1.3 + points[point][1] * 1.1 + points[point][2] * 0.7;
  return Uint32Array.from(
    faces.flatMap((face) => {
      const start = face.indexOf(face.reduce((a, b) => (rank(b) < rank(a) ? b : a)));
      const at = (step: number): number => face[(start + step) % face.length];
      return face.slice(2).flatMap((_, i) => [at(0), at(i + 1), at(i + 2)]);
    }),
  );
}

/** Unwraps the front and the back as two islands, which doubles the vertices along the seam between them. */
function toMesh({ name, shape }: MeshSketch, material: Material, node: number): Mesh {
  const welded = buildWeldedMesh(Float64Array.from(shape.points.flat(), Math.fround), triangulate(shape));
  const smooth = vertexNormals(welded);
  const { low, size } = boundsOf(welded.positions);
  const copies = new Map<number, number>();
  const [positions, normals, uvs]: number[][] = [[], [], []];
  const triangles = welded.triangles.map((vertex, corner) => {
    const face = welded.triangles.subarray(corner - (corner % 3), corner - (corner % 3) + 3);
    const island = face.reduce((total, member) => total + smooth[3 * member + 2], 0) < 0 ? 1 : 0;
    if (!copies.has(2 * vertex + island)) {
      copies.set(2 * vertex + island, copies.size);
      positions.push(...welded.positions.subarray(3 * vertex, 3 * vertex + 3));
      normals.push(...smooth.subarray(3 * vertex, 3 * vertex + 3));
      uvs.push(
        (island + (welded.positions[3 * vertex] - low[0]) / size) / 2,
        1 - (welded.positions[3 * vertex + 1] - low[1]) / size,
      );
    }
    return copies.get(2 * vertex + island) as number;
  });
  const mesh: Mesh = {
    name,
    node,
    positions: Float64Array.from(positions),
    triangles,
    materials: [material.name],
    triangleMaterials: new Uint16Array(triangles.length / 3),
    attributes: {
      NORMAL: vertexAttribute(Float32Array.from(normals), 3),
      TEXCOORD_0: vertexAttribute(Float32Array.from(uvs), 2),
    },
  };
  return withLook(mesh, [material]);
}

/**
 * A character with a skeleton and no weights.
 * @example const limb = assemble('limb', joints, [{ name: 'Skin', shape, colour: [1, 1, 1] }]);
 */
export function assemble(name: string, sketches: readonly JointSketch[], meshes: readonly MeshSketch[]): Character {
  const joints = sketches.map(
    ([joint, parent, at], node): Joint => ({
      name: joint,
      parent: sketches.findIndex(([other]) => other === parent),
      bind: translation(at),
      node,
    }),
  );
  const node = (label: string, parent: number, offset: Vec3): SceneNode => ({
    name: label,
    parent,
    translation: offset,
    rotation: NO_ROTATION,
    scale: [1, 1, 1],
  });
  const nodes = [
    ...joints.map((joint, index) =>
      node(joint.name, joint.parent, subtract(sketches[index][2], sketches[joint.parent]?.[2] ?? ORIGIN)),
    ),
    ...meshes.map((mesh) => node(mesh.name, -1, ORIGIN)),
  ];
  const materials = meshes.map((mesh): Material => ({ name: mesh.name.toLowerCase(), baseColor: [...mesh.colour, 1] }));
  return {
    name,
    joints,
    nodes,
    materials,
    meshes: meshes.map((mesh, index) => toMesh(mesh, materials[index], joints.length + index)),
    clips: [],
    notes: [],
  };
}

/**
 * A sample as a generator would give it: no skeleton, no weights and no other nodes.
 * @example const unrigged = meshOnly(humanoidSample());
 */
export function meshOnly({ name, meshes, nodes, materials }: Character): Character {
  return {
    name,
    materials,
    joints: [],
    clips: [],
    notes: [],
    nodes: meshes.map(({ node }) => ({ ...nodes[node], parent: -1 })),
    meshes: meshes.map((mesh, node) => ({ ...mesh, node, weights: undefined, parentJoint: undefined })),
  };
}
