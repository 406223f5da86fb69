import { dot, subtract, type Vec3 } from '../core/vector.ts';
import type { TriangleMesh } from '../geometry/topology.ts';
import { kernels } from '../kernels/arena.ts';
import { VIEW } from '../kernels/generated/layout.ts';
import type { Camera } from './cameras.ts';
import { blankImage, type Image } from './image.ts';

/** A posed triangle mesh with vertex colours. Its positions are in metres from `origin`. */
export interface Model extends TriangleMesh {
  /** Where the mesh's own origin is in the world. */
  readonly origin: Vec3;
  /** Red, green and blue for each vertex. */
  readonly colours: Uint8Array;
  /** Back faces are drawn darker, so that a fold that exposes them shows, unless this is set. */
  readonly isTwoSided?: boolean;
}

const BACK_FACE_BRIGHTNESS = 0.6;

/**
 * Rasterises a model in software: one image of `size` × `size` pixels for each camera, identical on every machine.
 * @example const [image] = drawModel(model, [camera], 256);
 */
export function drawModel(
  { positions, triangles, origin, colours, isTwoSided }: Model,
  cameras: readonly Camera[],
  size: number,
): Image[] {
  const views = new Float64Array(VIEW.stride * cameras.length);
  cameras.forEach(({ centre, right, up, back, span, clip }, index) => {
    const view = views.subarray(VIEW.stride * index);
    view.set(subtract(centre, origin), VIEW.centreX);
    view.set(right, VIEW.rightX);
    view.set(up, VIEW.upX);
    view.set(back, VIEW.backX);
    view[VIEW.scale] = size / span;
    view[VIEW.clip] = (clip * size) / span;
  });
  const [background] = new Int32Array(blankImage(1, 1).data.buffer);
  const pixels = kernels.drawViews(
    positions,
    triangles,
    colours,
    views,
    size,
    background,
    isTwoSided ? 1 : BACK_FACE_BRIGHTNESS,
  );
  return cameras.map((_, view) => ({
    width: size,
    height: size,
    data: new Uint8Array(pixels.buffer, 4 * size * size * view, 4 * size * size),
  }));
}

/**
 * Projects a world-space point to pixel coordinates from the top left, unrounded, in an image `size` pixels wide.
 * @example pixelOf(camera, camera.centre, 256); // [128, 128]
 */
export function pixelOf(camera: Camera, point: Vec3, size: number): [number, number] {
  const offset = subtract(point, camera.centre);
  return [size * (0.5 + dot(offset, camera.right) / camera.span), size * (0.5 - dot(offset, camera.up) / camera.span)];
}
