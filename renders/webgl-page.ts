// Runs in the browser: loads a file with three.js's own loader and draws it with GPU skinning.
import {
  Color,
  DirectionalLight,
  HemisphereLight,
  LoadingManager,
  type Mesh,
  type Object3D,
  OrthographicCamera,
  Scene,
  Vector3,
  WebGLRenderer,
} from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import type { Camera } from './cameras.ts';
import { BACKGROUND } from './image.ts';

/** One pose and its cameras, as plain data that can be sent to the browser. */
export interface PageView {
  /** Pairs of a joint's glTF node index and its world matrix, column-major. */
  readonly joints: [number, number[]][];
  /** Pairs of a mesh's glTF node index and its morph target weights. */
  readonly morphs: [number, readonly number[]][];
  readonly cameras: Camera[];
  /** The width and height of each image, in pixels. */
  readonly size: number;
}

/** What the page exposes as the global `skinproof`. */
export interface WebglPage {
  /** Loads a base64-encoded GLB. `resources` maps file names to data URIs. */
  load(glb: string, hiddenNodes: number[], resources: Record<string, string>): Promise<void>;
  /** Draws one PNG data URI for each camera. */
  draw(view: PageView): string[];
}

const renderer = new WebGLRenderer({ antialias: false, preserveDrawingBuffer: true });
const scene = new Scene();
const keyLight = new DirectionalLight(0xffffff, 2.4);
let nodes: Object3D[] = [];

async function load(glb: string, hiddenNodes: number[], resources: Record<string, string>): Promise<void> {
  // Nothing is fetched: a texture that the file does not hold stays missing.
  const manager = new LoadingManager().setURLModifier((url) =>
    /^(blob|data):/.test(url) ? url : (resources[url.split('/').at(-1) ?? ''] ?? 'data:,'),
  );
  const loader = new GLTFLoader(manager)
    .setMeshoptDecoder(MeshoptDecoder)
    .setDRACOLoader(new DRACOLoader(manager).setDecoderPath('draco/'));
  const gltf = await loader.parseAsync(Uint8Array.from(atob(glb), (letter) => letter.charCodeAt(0)).buffer, '');
  nodes = await gltf.parser.getDependencies('node');
  for (const node of hiddenNodes) nodes[node].visible = false;
  gltf.scene.traverse((object) => {
    object.frustumCulled = false;
  });
  scene.background = new Color(`rgb(${BACKGROUND})`);
  scene.add(gltf.scene, keyLight, new HemisphereLight(0xffffff, 0x606070, 1.2));
}

function draw({ joints, morphs, cameras, size }: PageView): string[] {
  for (const [node, matrix] of joints) {
    nodes[node].matrixWorldAutoUpdate = false;
    nodes[node].matrixWorld.fromArray(matrix);
  }
  scene.traverse((object) => (object as Mesh).morphTargetInfluences?.fill(0));
  for (const [node, weights] of morphs)
    nodes[node].traverse((object) => (object as Mesh).morphTargetInfluences?.splice(0, weights.length, ...weights));
  renderer.setSize(size, size);
  return cameras.map(({ centre, right, up, back, span, clip }) => {
    const camera = new OrthographicCamera(-span / 2, span / 2, span / 2, -span / 2, 0, 20 * span);
    camera.position.fromArray(centre).addScaledVector(new Vector3(...back), Math.min(clip, 10 * span));
    camera.up.fromArray(up);
    camera.lookAt(...centre);
    keyLight.position
      .fromArray(back)
      .add(new Vector3(...up))
      .sub(new Vector3(...right));
    scene.updateMatrixWorld(true);
    renderer.render(scene, camera);
    return renderer.domElement.toDataURL('image/png');
  });
}

Object.assign(globalThis, { skinproof: { load, draw } satisfies WebglPage });
