import type { Analysis } from '../anatomy/analysis.ts';
import type { Rig } from '../anatomy/rig.ts';
import { maxBy, sum } from '../core/numbers.ts';
import { decompose, degreesOf, invert, multiply } from '../core/transform.ts';
import { selectTriangles } from '../geometry/welded-mesh.ts';
import type { PoseSet } from '../poses/plan.ts';
import type { Pose } from '../poses/pose.ts';
import type { Surface } from '../rig/surface.ts';
import { type Camera, closeUps, jointViews, overview } from './cameras.ts';
import { halveImage, type Image, tileImages } from './image.ts';
import { paintClay } from './paints.ts';
import { drawModel } from './raster.ts';

/** Draws one pose from several cameras. */
export interface Renderer {
  draw(pose: Pose, cameras: readonly Camera[], size: number): Promise<Image[]>;
  close(): Promise<void>;
}

/** The views that make up one golden image. */
export interface Shot {
  readonly views: readonly { readonly pose: Pose; readonly cameras: readonly Camera[] }[];
  readonly tileSize: number;
}

function totalTurn({ bones }: Rig, { matrices, stressed }: Pose): number {
  return Math.round(
    sum(
      stressed.map((bone) =>
        degreesOf(decompose(multiply(invert(matrices[bones[bone].parent]), matrices[bone])).rotation),
      ),
    ),
  );
}

/** A pose gets both overviews and close-ups; a joint a close-up of each motion; a clip its most bent frame. */
export function planShot(rig: Rig, set: Pick<PoseSet, 'kind'>, poses: readonly Pose[]): Shot {
  if (set.kind === 'joint') {
    const views = poses.map((pose) => ({
      pose,
      cameras: jointViews(rig, pose, rig.bones[pose.stressed[0]]).slice(0, 1),
    }));
    return { views: [{ pose: poses[0], cameras: [overview(rig, poses[0])] }, ...views], tileSize: 160 };
  }
  const pose = maxBy(poses, (frame) => (poses.length > 1 ? totalTurn(rig, frame) : 0)) as Pose;
  const near = closeUps(rig, pose, set.kind === 'clip' ? 1 : 4);
  const [front, back] = [overview(rig, pose), overview(rig, pose, 'back')];
  const half = near.length > 2 ? 2 : 0;
  return { views: [{ pose, cameras: [front, ...near.slice(0, half), back, ...near.slice(half)] }], tileSize: 256 };
}

export async function drawShot(renderer: Renderer, { views, tileSize }: Shot): Promise<Image> {
  const tiles: Image[] = [];
  for (const { pose, cameras } of views) tiles.push(...(await renderer.draw(pose, cameras, tileSize)));
  return tileImages(tiles, tiles.length === 4 ? 2 : 3);
}

/** Pieces that lie far from the rest or dwarf it are left out: they would hide the character. */
function drawnTriangles({ triangles, meshOf, strayMeshes }: Surface): Uint32Array {
  return strayMeshes.length === 0
    ? triangles
    : selectTriangles(triangles, (t) => !strayMeshes.includes(meshOf[triangles[3 * t]]));
}

/** Views of a pose in any colours. `smooth` draws at twice the size and halves it, for pictures that people read. */
export function drawPose(
  analysis: Analysis,
  pose: Pose,
  cameras: readonly Camera[],
  size: number,
  colours?: Uint8Array,
  smooth: boolean = false,
): Image[] {
  const { surface, character } = analysis;
  const model = {
    positions: analysis.pose(pose),
    triangles: drawnTriangles(surface),
    origin: surface.bounds.centre,
    colours: colours ?? paintClay(character, surface),
  };
  return smooth ? drawModel(model, cameras, 2 * size).map(halveImage) : drawModel(model, cameras, size);
}

/** One mesh by itself, so that what lies under clothes can be seen. */
export function drawMesh(
  analysis: Analysis,
  pose: Pose,
  camera: Camera,
  size: number,
  mesh: number,
  colours: Uint8Array,
): Image {
  const { triangles, meshOf, bounds } = analysis.surface;
  const own = selectTriangles(triangles, (t) => meshOf[triangles[3 * t]] === mesh);
  return halveImage(
    drawModel(
      { positions: analysis.pose(pose), triangles: own, origin: bounds.centre, colours },
      [camera],
      2 * size,
    )[0],
  );
}

export function rasterRenderer(analysis: Analysis): Renderer {
  const clay = paintClay(analysis.character, analysis.surface);
  return {
    draw: async (pose: Pose, cameras: readonly Camera[], size: number): Promise<Image[]> =>
      drawPose(analysis, pose, cameras, size, clay),
    close: async (): Promise<void> => undefined,
  };
}

export const RENDERERS = ['raster', 'webgl'] as const;

export type RendererName = (typeof RENDERERS)[number];
