// Adds, replaces and removes the meshes of a file, all but their skins.

import type { GLTF } from '@gltf-transform/core';
import { range } from '../../core/numbers.ts';
import { type Mesh, vertexCountOf } from '../../rig/character.ts';
import { splitCornerAttributes } from '../../rig/select-vertices.ts';
import { changedParts } from '../changes.ts';
import { invalidMesh, requireGeometryFits } from '../validate.ts';
import type { PlacedMesh } from './arrange-nodes.ts';
import { ARRAY_BUFFER, MODE } from './constants.ts';
import type { GltfEditor } from './editor.ts';
import type { MeshOrigin } from './read.ts';
import { GPU_INSTANCING } from './references.ts';
import { originalMorphs, replaceMesh } from './replace-mesh.ts';
import { updateVrm } from './vrm.ts';
import { addMesh, type MeshTarget } from './write-primitives.ts';
import { type SkinTask, skinTaskOf } from './write-weights.ts';

function requireWritable(mesh: Mesh, original?: Mesh): void {
  if (mesh.positions.length === 0) throw invalidMesh(mesh, 'has no vertices. Remove it from the list of meshes.');
  requireGeometryFits(mesh, original);
}

/**
 * Takes a mesh off its node. If no other node uses it, a single point stays in its place in the list of meshes.
 * @example for (const origin of removed) removeMesh(editor, origin);
 */
export function removeMesh(editor: GltfEditor, origin: MeshOrigin): void {
  const { nodes = [], meshes = [] } = editor.json;
  const node = nodes[origin.mesh.node];
  const from = node.mesh as number;
  Object.assign(node, { mesh: undefined, skin: undefined, weights: undefined });
  delete node.extensions?.[GPU_INSTANCING];
  updateVrm(editor.json, { node: origin.mesh.node, from, morphs: [] });
  if (nodes.some(({ mesh }) => mesh === from)) return;
  const POSITION = editor.addAccessor(new Float32Array(3), 'VEC3', {
    target: ARRAY_BUFFER,
    min: [0, 0, 0],
    max: [0, 0, 0],
  });
  meshes[from] = { primitives: [{ attributes: { POSITION }, mode: MODE.points }] };
}

function writeNewMesh(target: MeshTarget, { mesh: given, placement }: PlacedMesh): SkinTask {
  const { json } = target.editor;
  requireWritable(given);
  const mesh = splitCornerAttributes(given);
  const index = addMesh(target, mesh, placement);
  const { primitives } = (json.meshes as GLTF.IMesh[])[index];
  for (const { material } of primitives) target.materials.requireUvs(mesh, material);
  (json.nodes as GLTF.INode[])[mesh.node].mesh = index;
  const blocks = [{ primitives: range(primitives.length), start: 0, count: vertexCountOf(mesh), sets: [] }];
  return {
    mesh,
    blocks,
    placement,
    stored: undefined,
    wasSkinned: false,
    reshaped: true,
    edited: true,
  };
}

/**
 * Writes the geometry of a mesh that is new or edited, and says what its skin still needs.
 * @example const tasks = placed.map((each) => writeMesh({ editor, materials }, each));
 */
export function writeMesh(target: MeshTarget, placed: PlacedMesh): SkinTask {
  const { mesh, origin, placement } = placed;
  target.materials.updateFromLook(mesh);
  if (!origin) return writeNewMesh(target, placed);
  const changed = changedParts(mesh, origin.mesh);
  if (changed.length === 0 && placement === origin.placement) return skinTaskOf(mesh, origin);
  requireWritable(mesh, origin.mesh);
  const { json } = target.editor;
  const { nodes = [], meshes = [] } = json;
  const node = nodes[mesh.node];
  const from = node.mesh as number;
  const isInstanced = nodes.some((other) => other !== node && other.mesh === from);
  const to = isInstanced ? meshes.push(structuredClone(meshes[from])) - 1 : from;
  node.mesh = to;
  const replaced = replaceMesh(target, meshes[to], { mesh, origin, changed, placement });
  // The default weights are now the mesh's own, and the node's would override them.
  if (changed.includes('morph targets')) node.weights = undefined;
  updateVrm(json, { node: mesh.node, from, to, morphs: originalMorphs(mesh.morphs, origin.mesh.morphs) });
  return {
    ...skinTaskOf(replaced.mesh, origin),
    blocks: replaced.blocks,
    placement,
    // Weights that leave Draco are normalised again, because its quantisation puts their sums off one.
    stored: replaced.stripped ? undefined : origin.mesh.weights,
    reshaped: replaced.stripped || changed.includes('positions'),
    edited: true,
  };
}
