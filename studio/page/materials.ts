// The character in its own materials. three.js's loader reads those, and the vertices are the ones that the page skins.

import { BufferAttribute, BufferGeometry, Group, type Material, Mesh, MeshStandardMaterial } from 'three';
import { GLTFLoader, type GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import { groupBy, range } from '../../core/numbers.ts';
import { gatherElements } from '../../rig/attributes.ts';
import { pickWeights } from '../../rig/weight-sets.ts';
import type { Appearance } from '../appearance.ts';
import type { PosedSkin } from '../posed-skin.ts';
import { openedCharacter, surface } from './opened.ts';

const THREE_NAMES: Readonly<Record<string, string>> = {
  NORMAL: 'normal',
  COLOR_0: 'color',
  TEXCOORD_0: 'uv',
  TEXCOORD_1: 'uv1',
  TEXCOORD_2: 'uv2',
  TEXCOORD_3: 'uv3',
};

/** One mesh, as three.js meshes that share their attributes, one for each material. */
class DrawnMesh {
  readonly group = new Group();
  private readonly attributes: Record<string, BufferAttribute> = {};
  /** The welded vertex of each element of the attributes. */
  private readonly welded: Uint32Array;
  private readonly restNormals: Float32Array | undefined;

  constructor(
    mesh: number,
    { attributes, materials }: Appearance['meshes'][number],
    loaded: readonly Material[],
    parser: GLTFParser,
  ) {
    const { triangles, triangleMaterials } = openedCharacter.meshes[mesh];
    const copies = surface.weldedOf.subarray(surface.meshStart[mesh], surface.meshStart[mesh + 1]);
    const isPerCorner = Object.values(attributes).some((attribute) => attribute.isPerCorner);
    this.welded = Uint32Array.from(isPerCorner ? triangles.map((vertex) => copies[vertex]) : copies);
    this.attributes.position = new BufferAttribute(new Float32Array(3 * this.welded.length), 3);
    for (const [semantic, { size, values, ...own }] of Object.entries(attributes)) {
      const spread = isPerCorner && !own.isPerCorner;
      const elements = spread
        ? gatherElements(values, size, triangles, new Float32Array(size * triangles.length))
        : values;
      this.attributes[THREE_NAMES[semantic]] = new BufferAttribute(elements, size);
    }
    this.restNormals = (this.attributes.normal?.array as Float32Array | undefined)?.slice();
    for (const [slot, members] of groupBy(range(triangles.length / 3), (triangle) => triangleMaterials[triangle])) {
      const corners = new Uint32Array(3 * members.length).map((_, i) => 3 * members[Math.floor(i / 3)] + (i % 3));
      const geometry = new BufferGeometry().setIndex(
        new BufferAttribute(isPerCorner ? corners : corners.map((corner) => triangles[corner]), 1),
      );
      for (const [name, attribute] of Object.entries(this.attributes)) geometry.setAttribute(name, attribute);
      const part = new Mesh(geometry, loaded[materials[slot]] ?? plainMaterial());
      part.frustumCulled = false;
      // It gives the material vertex colours, flat shading and tangents as the attributes call for.
      parser.assignFinalMaterial(part);
      this.group.add(part);
    }
  }

  follow(skin: PosedSkin): void {
    const { position, normal } = this.attributes;
    gatherElements(skin.points, 3, this.welded, position.array as Float32Array);
    position.needsUpdate = true;
    if (!this.restNormals || !skin.weights) return;
    normal.array.set(skin.turn(this.restNormals, pickWeights(skin.weights, this.welded)));
    normal.needsUpdate = true;
  }
}

const plainMaterial = (): Material => new MeshStandardMaterial({ color: 0xcccccc, roughness: 0.7 });

/** The meshes in their materials. */
export interface TexturedMeshes {
  readonly group: Group;
  /** Brings the meshes that are not hidden to the skin's pose. */
  follow(skin: PosedSkin, hidden: readonly number[]): void;
}

/**
 * Loads the materials and textures. A material that the browser cannot decode, such as one in KTX2, is drawn in grey.
 * @example scene.add((await loadMaterials(await ask('appearance', source))).group);
 */
export async function loadMaterials({ json, images, meshes }: Appearance): Promise<TexturedMeshes> {
  const urls = images.map((bytes) => URL.createObjectURL(new Blob([bytes as Uint8Array<ArrayBuffer>])));
  const file = JSON.stringify({ ...json, images: urls.map((uri) => ({ uri })), scenes: [] });
  const { parser } = await new GLTFLoader().parseAsync(file, '');
  const loaded: Material[] = await Promise.all(
    (json.materials ?? [])
      .map(async (_, index) => parser.getDependency('material', index))
      .map((material) => material.catch(plainMaterial)),
  );
  for (const url of urls) URL.revokeObjectURL(url);
  const drawn = meshes.map((mesh, index) => new DrawnMesh(index, mesh, loaded, parser));
  return {
    group: new Group().add(...drawn.map(({ group }) => group)),
    follow: (skin, hidden): void => {
      for (const [index, mesh] of drawn.entries()) {
        mesh.group.visible = !hidden.includes(index);
        if (mesh.group.visible) mesh.follow(skin);
      }
    },
  };
}
