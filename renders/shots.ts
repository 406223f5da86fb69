import type { Analysis } from '../anatomy/analysis.ts';
import type { Rig } from '../anatomy/rig.ts';
import { maxBy, sum } from '../core/numbers.ts';
import { selectTriangles } from '../geometry/welded-mesh.ts';
import type { PoseSet } from '../poses/plan.ts';
import type { Pose } from '../poses/pose.ts';
import type { Surface } from '../rig/surface.ts';
import { type Camera, closeUps, jointViews, overview, turnOf } from './cameras.ts';
import { halveImage, type Image, tileImages } from './image.ts';
import { paintClay } from './paints.ts';
import { drawModel, type Model } from './raster.ts';

/**
 * Draws a character in a pose: one square image, `size` pixels wide, for each camera. `isPlain` asks for one colour on
 * all meshes and on both sides, where the renderer chooses the colours. Close it after use.
 */
export interface Renderer {
  draw(pose: Pose, cameras: readonly Camera[], size: number, isPlain?: boolean): Promise<Image[]>;
  close(): Promise<void>;
}

const PLAIN_GREY = 228;

/** In pixels. Stored golden images have these sizes. */
const TILE_SIZES = { pose: 256, joint: 160 };

/** The views that make up one golden image. */
export interface Shot {
  readonly views: readonly { readonly pose: Pose; readonly cameras: readonly Camera[] }[];
  /** The width and height of each view, in pixels. */
  readonly tileSize: number;
}

/** The sum of the stressed joints' rotations relative to their parents, in whole degrees. */
function totalRotation(rig: Rig, pose: Pose): number {
  return Math.round(sum(pose.stressed.map((bone) => turnOf(rig, pose, bone))));
}

/**
 * Chooses the cameras of a golden image. A pose gets front and back overviews and up to four close-ups. A joint gets an
 * overview and a close-up of each motion. A clip is shown at the frame whose joints rotate most.
 * @example const shot = planShot(rig, set, set.poses());
 */
export function planShot(rig: Rig, set: Pick<PoseSet, 'kind'>, poses: readonly Pose[]): Shot {
  if (set.kind === 'joint') {
    const views = poses.map((pose) => ({
      pose,
      cameras: jointViews(rig, pose, rig.bones[pose.stressed[0]]).slice(0, 1),
    }));
    return { views: [{ pose: poses[0], cameras: [overview(rig, poses[0])] }, ...views], tileSize: TILE_SIZES.joint };
  }
  const pose = maxBy(poses, (frame) => (poses.length > 1 ? totalRotation(rig, frame) : 0)) as Pose;
  const closeCameras = closeUps(rig, pose, set.kind === 'clip' ? 1 : 4);
  const [front, back] = [overview(rig, pose), overview(rig, pose, 'back')];
  const half = closeCameras.length > 2 ? 2 : 0;
  return {
    views: [{ pose, cameras: [front, ...closeCameras.slice(0, half), back, ...closeCameras.slice(half)] }],
    tileSize: TILE_SIZES.pose,
  };
}

/**
 * Draws every view of a shot and tiles them into one image.
 * @example const image = await drawShot(rasterRenderer(analysis), shot);
 */
export async function drawShot(
  renderer: Renderer,
  { views, tileSize }: Shot,
  isPlain: boolean = false,
): Promise<Image> {
  const tiles: Image[] = [];
  for (const { pose, cameras } of views) tiles.push(...(await renderer.draw(pose, cameras, tileSize, isPlain)));
  return tileImages(tiles, tiles.length === 4 ? 2 : 3);
}

/** Leaves out stray meshes, which lie far from the rest or dwarf it and could hide the character. */
function drawnTriangles({ triangles, meshOf, strayMeshes }: Surface): Uint32Array {
  return strayMeshes.length === 0
    ? triangles
    : selectTriangles(triangles, (t) => !strayMeshes.includes(meshOf[triangles[3 * t]]));
}

function modelOf(analysis: Analysis, pose: Pose, colours: Uint8Array): Model {
  const { surface } = analysis;
  return { positions: analysis.pose(pose), triangles: drawnTriangles(surface), origin: surface.bounds.centre, colours };
}

/**
 * Draws a pose from each camera, `size` pixels square, in the given vertex colours or in clay. `smooth` antialiases by
 * 2×2 supersampling.
 * @example const [image] = drawPose(analysis, pose, [overview(analysis.rig, pose)], 512);
 */
export function drawPose(
  analysis: Analysis,
  pose: Pose,
  cameras: readonly Camera[],
  size: number,
  colours?: Uint8Array,
  smooth: boolean = false,
): Image[] {
  const model = modelOf(analysis, pose, colours ?? paintClay(analysis.character, analysis.surface));
  return smooth ? drawModel(model, cameras, 2 * size).map(halveImage) : drawModel(model, cameras, size);
}

/**
 * Draws the meshes as they stand, in clay, antialiased and `size` pixels square. It needs no skeleton.
 * @example const image = drawUnposed(new Analysis(bare), camera, 512);
 */
export function drawUnposed({ character, surface }: Analysis, camera: Camera, size: number): Image {
  const origin = surface.bounds.centre;
  const positions = surface.positions.map((value, i) => value - origin[i % 3]);
  const model = { positions, triangles: drawnTriangles(surface), origin, colours: paintClay(character, surface) };
  return halveImage(drawModel(model, [camera], 2 * size)[0]);
}

/**
 * Draws one mesh alone, antialiased and `size` pixels square, so that skin under clothes can be seen.
 * @example const image = drawMesh(analysis, pose, camera, 260, 0, paintWeights(analysis.weights, bone));
 */
export function drawMesh(
  analysis: Analysis,
  pose: Pose,
  camera: Camera,
  size: number,
  mesh: number,
  colours: Uint8Array,
): Image {
  const { triangles, meshOf } = analysis.surface;
  const own = selectTriangles(triangles, (t) => meshOf[triangles[3 * t]] === mesh);
  return halveImage(drawModel({ ...modelOf(analysis, pose, colours), triangles: own }, [camera], 2 * size)[0]);
}

/**
 * The default renderer: the software rasteriser, in clay colours.
 * @example const [image] = await rasterRenderer(analysis).draw(pose, [camera], 256);
 */
export function rasterRenderer(analysis: Analysis): Renderer {
  const clay = paintClay(analysis.character, analysis.surface);
  const plain = clay.map(() => PLAIN_GREY);
  return {
    draw: async (pose: Pose, cameras: readonly Camera[], size: number, isPlain?: boolean): Promise<Image[]> =>
      drawModel({ ...modelOf(analysis, pose, isPlain ? plain : clay), isTwoSided: isPlain === true }, cameras, size),
    close: async (): Promise<void> => undefined,
  };
}

/** The software rasteriser, and three.js in headless Chrome. */
export const RENDERERS = ['raster', 'webgl'] as const;

/** One of `RENDERERS`. */
export type RendererName = (typeof RENDERERS)[number];
