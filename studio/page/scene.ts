// The three.js scene. It is rendered on demand, when something has changed.

import { effect, signal } from '@preact/signals';
import {
  BufferAttribute,
  BufferGeometry,
  DirectionalLight,
  DoubleSide,
  GridHelper,
  HemisphereLight,
  Mesh,
  MeshBasicMaterial,
  PerspectiveCamera,
  Points,
  PointsMaterial,
  Scene,
  ShaderMaterial,
  Vector3,
  WebGLRenderer,
} from 'three';
import { add, dot, subtract } from '../../core/vector.ts';
import { paintClay, paintWeights } from '../../renders/paints.ts';
import type { Weights } from '../../rig/weights.ts';
import { morphOffsets } from '../morphs.ts';
import { PosedSkin } from '../posed-skin.ts';
import { bodyFrame, view, viewport } from './camera.ts';
import { loadMaterials, type TexturedMeshes } from './materials.ts';
import { newWorker, opened, openedCharacter, surface } from './opened.ts';
import { pose } from './posing.ts';
import { ask } from './server-link.ts';
import {
  hidden,
  mode,
  rig,
  selected,
  selection,
  settings,
  show,
  showError,
  shownCharacter,
  skinning,
  weights,
  wireframe,
} from './state.ts';
import { latestOnly } from './worker-link.ts';

/** The vertex buffers that are drawn. */
export const skin = new PosedSkin(surface);

/** Fires whenever the skin's buffers are uploaded, so that overlays can follow its vertices. */
export const uploaded = signal({ points: skin.points });

const CLAY = new ShaderMaterial({
  side: DoubleSide,
  vertexColors: true,
  polygonOffset: true,
  polygonOffsetFactor: 1,
  polygonOffsetUnits: 1,
  vertexShader: `varying vec3 tint; varying vec3 facing;
    void main() { tint = color; facing = normalMatrix * normal; gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0); }`,
  fragmentShader: `varying vec3 tint; varying vec3 facing;
    void main() {
      vec3 n = normalize(gl_FrontFacing ? facing : -facing);
      float light = 0.26 + 0.56 * max(0.0, dot(n, vec3(-0.45, 0.55, 0.70))) + 0.2 * max(0.0, dot(n, vec3(0.75, -0.2, 0.63)));
      float shine = 0.1 * pow(max(0.0, dot(n, vec3(-0.31, 0.34, 0.888))), 24.0);
      gl_FragColor = vec4((tint * light + shine) * (gl_FrontFacing ? 1.0 : 0.6), 1.0);
    }`,
});

const geometry = new BufferGeometry()
  .setAttribute('position', new BufferAttribute(skin.points, 3))
  .setAttribute('normal', new BufferAttribute(skin.normals, 3))
  .setAttribute('color', new BufferAttribute(skin.colours, 3, true));
const wires = new Mesh(geometry, new MeshBasicMaterial({ color: 0, wireframe: true, transparent: true, opacity: 0.3 }));
const floor = new GridHelper(2 * surface.size, 16, 0x4a505c, 0x363a44);
const clay = new Mesh(geometry, CLAY);
const dots = new Points(
  new BufferGeometry().setAttribute('position', geometry.attributes.position),
  new PointsMaterial({
    color: 0xffffff,
    size: 4,
    sizeAttenuation: false,
    depthTest: false,
    transparent: true,
    opacity: 0.9,
  }),
);
// The lights of the WebGL renderer, so that the page and the report agree.
const keyLight = new DirectionalLight(0xffffff, 2.4);
const scene = new Scene().add(clay, wires, floor, dots, keyLight, new HemisphereLight(0xffffff, 0x606070, 1.2));
const textured = signal<TexturedMeshes | undefined>(undefined);
/** Whether the materials are wanted and not there yet. */
export const isLoadingMaterials = signal(false);
let hasMoved = true;
const camera = new PerspectiveCamera();
let renderer: WebGLRenderer | undefined;
let drawing = false;

function redraw(): void {
  if (drawing) return;
  drawing = true;
  requestAnimationFrame(() => {
    drawing = false;
    if (hasMoved && !clay.visible) {
      textured.peek()?.follow(skin, hidden.peek());
      hasMoved = false;
    }
    renderer?.render(scene, camera);
  });
}

/**
 * Uploads the buffers of `skin` to the GPU, and requests a redraw.
 * @example
 * skin.colours.set(colours);
 * uploadSkin();
 */
export function uploadSkin(): void {
  for (const attribute of Object.values(geometry.attributes)) attribute.needsUpdate = true;
  hasMoved = true;
  uploaded.value = { points: skin.points };
  redraw();
}

function followCamera(): void {
  const { eye, right, up, back, tanHalfFov, distance } = view.value;
  keyLight.position.set(...subtract(add(back, up), right));
  const { width, height } = viewport.value;
  camera.position.set(...subtract(eye, surface.bounds.centre));
  camera.up.set(...up);
  camera.lookAt(camera.position.clone().sub(new Vector3(...back)));
  Object.assign(camera, {
    fov: (360 / Math.PI) * Math.atan(tanHalfFov),
    aspect: width / height,
    near: Math.max(0.05 * distance, distance - 3 * surface.size),
    far: distance + 6 * surface.size,
  });
  camera.updateProjectionMatrix();
  redraw();
}

function placeFloor(): void {
  const { up } = bodyFrame.value;
  const lowest = [surface.bounds.low, surface.bounds.high].map((corner) =>
    dot(subtract(corner, surface.bounds.centre), up),
  );
  floor.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), new Vector3(...up));
  floor.position.set(...up).multiplyScalar(Math.min(...lowest));
}

const [heatMapWorker, queueHeatMap] = [newWorker(), latestOnly()];

function followMaterials(): void {
  const wanted = show.value === 'materials';
  if (wanted && !textured.value && !isLoadingMaterials.peek()) {
    isLoadingMaterials.value = true;
    ask('appearance', opened.source)
      .then(loadMaterials)
      .then((loaded) => {
        scene.add(loaded.group);
        textured.value = loaded;
      }, showError)
      .finally(() => {
        isLoadingMaterials.value = false;
      });
  }
  clay.visible = !wanted || !textured.value;
  if (textured.value) textured.value.group.visible = !clay.visible;
  redraw();
}

/** The weights that a stroke has left in the buffers, for as long as they are being committed. */
let painted: Weights | undefined;

/**
 * Runs `commit`, whose new weights the buffers hold already, without skinning or colouring them again.
 * @example commitPainted(weights, () => commit('a stroke', { character }));
 */
export function commitPainted(drawn: Weights, commit: () => void): void {
  skin.adopt(drawn);
  painted = drawn;
  commit();
  painted = undefined;
}

/**
 * Skins the buffers with the weights and the pose that are shown.
 * @example reposeSkin();
 */
export function reposeSkin(): void {
  const [shown, posed, kind] = [weights.value, pose.value, skinning.value];
  if (shown === painted) return;
  skin.pose(shown, posed.matrices, kind, morphOffsets(openedCharacter, surface, posed));
  uploadSkin();
}

function followColours(): void {
  const paint = (colours: Uint8Array | undefined): void => {
    skin.colours.set(colours ?? paintClay(openedCharacter, surface));
    uploadSkin();
  };
  const wanted = rig.value ? show.value : 'shaded';
  if (wanted === 'shaded' || wanted === 'materials') {
    paint(undefined);
    return;
  }
  if (wanted === 'weights') {
    const [shown, bone] = [weights.value, selected.value];
    if (shown !== painted) paint(paintWeights(shown, bone));
    return;
  }
  const [shown, options, posed] = [shownCharacter.value, settings.value, pose.value];
  queueHeatMap(() =>
    heatMapWorker
      .run(shown, options, 'heatMap', posed, wanted)
      .then((colours) => (show.peek() === wanted ? paint(colours) : undefined), showError),
  );
}

/**
 * Creates the WebGL renderer, and keeps the scene in step with the page's state. Call it once.
 * @example startScene(canvas);
 */
export function startScene(canvas: HTMLCanvasElement): void {
  renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true });
  for (const object of scene.children) object.frustumCulled = false;
  const resize = (): void => {
    const { clientWidth: width, clientHeight: height } = canvas;
    renderer?.setDrawingBufferSize(width, height, Math.min(2, devicePixelRatio));
    viewport.value = { width, height };
  };
  new ResizeObserver(resize).observe(canvas);
  resize();
  effect(followCamera);
  effect(placeFloor);
  effect(followColours);
  effect(reposeSkin);
  effect(followMaterials);
  effect(() => {
    dots.visible = mode.value === 'paint' && selection.value.size > 0;
    dots.geometry.dispose();
    dots.geometry.setIndex(new BufferAttribute(Uint32Array.from(selection.value), 1));
    redraw();
  });
  effect(() => {
    skin.hide(hidden.value);
    hasMoved = true;
    // three.js rebuilds its cached wireframe index only after the geometry is disposed.
    geometry.dispose();
    geometry.setIndex(new BufferAttribute(skin.triangles, 1));
    redraw();
  });
  effect(() => {
    wires.visible = wireframe.value;
    redraw();
  });
}
