// Plain arithmetic on vertices snapped to a sixteenth of a pixel, so that every machine draws the same bytes.
import { areaNormals, normalizeAll, vertexNormals } from '../geometry/normals.ts';
import type { TriangleMesh } from '../geometry/topology.ts';
import { dot, type Points, subtract, type Vec3 } from '../geometry/vector.ts';
import type { Camera } from './cameras.ts';
import { blankImage, type Image } from './image.ts';

const SUBPIXELS = 16;
/** A corner whose smooth normal leaves its triangle's by more than about 45° is shaded flat, so edges and folds stay sharp. */
const SMOOTH_COSINE = 0.7;

/** A posed mesh with what shading needs, ready for any number of views. */
export interface Model extends TriangleMesh {
  /** Where the mesh's own origin is in the world. */
  readonly origin: Vec3;
  /** Red, green and blue for each vertex. */
  readonly colours: Uint8Array;
  readonly faceNormals: Float32Array;
  readonly normals: Float32Array;
}

export function toModel(positions: Points, triangles: Uint32Array, origin: Vec3, colours: Uint8Array): Model {
  const faces = areaNormals({ positions, triangles });
  const normals = vertexNormals({ positions, triangles }, faces);
  return { positions, triangles, origin, colours, normals, faceNormals: normalizeAll(faces) };
}

/** What is seen in each pixel: the triangle or -1, and its depth toward the viewer in pixels. */
interface Coverage {
  readonly faces: Int32Array;
  readonly depths: Float32Array;
  readonly screen: Float64Array;
}

function project({ positions, origin }: Model, camera: Camera, size: number): Float64Array {
  const { right, up, back } = camera;
  const centre = subtract(camera.centre, origin);
  const perUnit = size / camera.span;
  const screen = new Float64Array(positions.length);
  for (let i = 0; i < positions.length; i += 3) {
    const x = (positions[i] - centre[0]) * perUnit,
      y = (positions[i + 1] - centre[1]) * perUnit,
      z = (positions[i + 2] - centre[2]) * perUnit;
    screen[i] = Math.round((size / 2 + x * right[0] + y * right[1] + z * right[2]) * SUBPIXELS) / SUBPIXELS - 0.5;
    screen[i + 1] = Math.round((size / 2 - x * up[0] - y * up[1] - z * up[2]) * SUBPIXELS) / SUBPIXELS - 0.5;
    screen[i + 2] = x * back[0] + y * back[1] + z * back[2];
  }
  return screen;
}

/** Kept from one view to the next: a check draws over a hundred, and fresh memory is slow. */
const buffers = { faces: new Int32Array(0), depths: new Float32Array(0) };

function cover(model: Model, camera: Camera, size: number): Coverage {
  const { triangles } = model;
  const screen = project(model, camera, size);
  if (buffers.faces.length !== size * size)
    Object.assign(buffers, { faces: new Int32Array(size * size), depths: new Float32Array(size * size) });
  const faces = buffers.faces.fill(-1);
  const depths = buffers.depths.fill(-Infinity);
  const clip = (camera.clip * size) / camera.span;
  for (let i = 0; i < triangles.length; i += 3) {
    const a = 3 * triangles[i],
      b = 3 * triangles[i + 1],
      c = 3 * triangles[i + 2];
    const ax = screen[a],
      ay = screen[a + 1],
      bx = screen[b],
      by = screen[b + 1],
      cx = screen[c],
      cy = screen[c + 1];
    const left = Math.max(0, Math.ceil(Math.min(ax, bx, cx))),
      right = Math.min(size - 1, Math.floor(Math.max(ax, bx, cx)));
    if (left > right) continue;
    const top = Math.max(0, Math.ceil(Math.min(ay, by, cy))),
      bottom = Math.min(size - 1, Math.floor(Math.max(ay, by, cy)));
    const area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax);
    if (top > bottom || area === 0) continue;
    const sign = area < 0 ? -1 : 1;
    const whole = area * sign;
    const stepU = sign * (cy - ay),
      stepV = sign * (by - ay);
    const depthB = (screen[b + 2] - screen[a + 2]) / whole,
      depthC = (screen[c + 2] - screen[a + 2]) / whole;
    for (let y = top; y <= bottom; y++) {
      let u = sign * ((left - ax) * (cy - ay) - (y - ay) * (cx - ax));
      let v = sign * ((bx - ax) * (y - ay) - (by - ay) * (left - ax));
      // Jumps to where the row can first be inside. One pixel is spared, so that the exact test still decides.
      const skip =
        right - left < 8
          ? 0
          : Math.max(
              0,
              Math.floor(
                Math.max(
                  stepU > 0 ? -u / stepU : 0,
                  stepV < 0 ? v / stepV : 0,
                  stepU < stepV ? (u + v - whole) / (stepV - stepU) : 0,
                ),
              ) - 1,
            );
      u += skip * stepU;
      v -= skip * stepV;
      let entered = false;
      for (let pixel = y * size + left + skip, end = y * size + right; pixel <= end; pixel++, u += stepU, v -= stepV) {
        if (u < 0 || v < 0 || u + v > whole) {
          if (entered) break;
          continue;
        }
        entered = true;
        const depth = screen[a + 2] + u * depthB + v * depthC;
        if (depth <= depths[pixel] || depth > clip) continue;
        depths[pixel] = depth;
        faces[pixel] = i;
      }
    }
  }
  return { faces, depths, screen };
}

/** Darkens a pixel that lies deeper than those a little way off on both sides, as in a dent or under an edge. */
function openness(depths: Float32Array, pixel: number, size: number): number {
  const reach = Math.ceil(size / 128);
  const x = pixel % size;
  if (x < reach || x >= size - reach || pixel < reach * size || pixel >= (size - reach) * size) return 1;
  const across = depths[pixel - reach] + depths[pixel + reach] - 2 * depths[pixel];
  const down = depths[pixel - reach * size] + depths[pixel + reach * size] - 2 * depths[pixel];
  return 1 - 0.35 * Math.min(1, (Math.max(0, across) + Math.max(0, down)) / (3 * reach));
}

/** A low key light from the upper left, a fill from the right and a highlight: slopes change brightness quickly. */
function brightness(x: number, y: number, z: number): number {
  const key = Math.max(0, -0.55 * x + 0.6 * y + 0.58 * z);
  const gloss = Math.max(0, -0.31 * x + 0.34 * y + 0.888 * z);
  const squared = gloss * gloss * gloss * gloss;
  const shine = squared * squared;
  return 0.2 + 0.62 * key + 0.2 * Math.max(0, 0.75 * x - 0.2 * y + 0.63 * z) + 0.14 * shine * shine * shine;
}

export function drawModel(model: Model, camera: Camera, size: number): Image {
  const { triangles, normals, faceNormals, colours } = model;
  const { faces, depths, screen } = cover(model, camera, size);
  const [rx, ry, rz] = camera.right,
    [ux, uy, uz] = camera.up,
    [bx, by, bz] = camera.back;
  const image = blankImage(size, size);
  const shares = new Float64Array(3);
  for (let pixel = 0; pixel < faces.length; pixel++) {
    const face = faces[pixel];
    if (face < 0) continue;
    const a = 3 * triangles[face],
      b = 3 * triangles[face + 1],
      c = 3 * triangles[face + 2];
    const px = (pixel % size) - screen[a],
      py = Math.floor(pixel / size) - screen[a + 1];
    const ex = screen[b] - screen[a],
      ey = screen[b + 1] - screen[a + 1],
      fx = screen[c] - screen[a],
      fy = screen[c + 1] - screen[a + 1];
    const area = ex * fy - ey * fx;
    shares[1] = (px * fy - py * fx) / area;
    shares[2] = (ex * py - ey * px) / area;
    shares[0] = 1 - shares[1] - shares[2];
    let x = 0,
      y = 0,
      z = 0,
      red = 0,
      green = 0,
      blue = 0;
    const faceX = faceNormals[face],
      faceY = faceNormals[face + 1],
      faceZ = faceNormals[face + 2];
    for (let corner = 0; corner < 3; corner++) {
      const at = 3 * triangles[face + corner];
      const share = shares[corner];
      const smooth = normals[at] * faceX + normals[at + 1] * faceY + normals[at + 2] * faceZ > SMOOTH_COSINE;
      x += share * (smooth ? normals[at] : faceX);
      y += share * (smooth ? normals[at + 1] : faceY);
      z += share * (smooth ? normals[at + 2] : faceZ);
      red += share * colours[at];
      green += share * colours[at + 1];
      blue += share * colours[at + 2];
    }
    // The inside of a surface is drawn darker, so that a fold that turns it out shows.
    const inside = area > 0;
    const unit = (inside ? -1 : 1) / (Math.sqrt(x * x + y * y + z * z) || 1);
    const lit = brightness(
      (x * rx + y * ry + z * rz) * unit,
      (x * ux + y * uy + z * uz) * unit,
      (x * bx + y * by + z * bz) * unit,
    );
    const light = lit * openness(depths, pixel, size) * (inside ? 0.6 : 1);
    image.data[4 * pixel] = Math.min(255, red * light);
    image.data[4 * pixel + 1] = Math.min(255, green * light);
    image.data[4 * pixel + 2] = Math.min(255, blue * light);
  }
  return image;
}

/** The pixel at which a point of the world is drawn. */
export function pixelOf(camera: Camera, point: Vec3, size: number): [number, number] {
  const offset = subtract(point, camera.centre);
  return [size * (0.5 + dot(offset, camera.right) / camera.span), size * (0.5 - dot(offset, camera.up) / camera.span)];
}
