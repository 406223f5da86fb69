// Plain arithmetic on vertices snapped to a sixteenth of a pixel, so that every machine draws the same bytes.
import { areaNormals, normalizeAll, smoothNormals } from '../geometry/normals';
import { Bytes, Doubles, Floats, Ints, uninitialised } from '../runtime/list';

const SUBPIXELS = 16.0;
/** A corner whose vertex normal is over about 45° from the face normal is shaded flat, so that creases stay sharp. */
const SMOOTH_COSINE = 0.7;

/** An orthographic camera. `scale` is in pixels for each unit, and the clipping depth in pixels. */
@unmanaged
export class View {
  centreX!: f64;
  centreY!: f64;
  centreZ!: f64;
  rightX!: f64;
  rightY!: f64;
  rightZ!: f64;
  upX!: f64;
  upY!: f64;
  upZ!: f64;
  backX!: f64;
  backY!: f64;
  backZ!: f64;
  scale!: f64;
  clip!: f64;
}

// These compile to one instruction; `min` and `max` take several, to carry a NaN.
function larger(a: f64, b: f64): f64 {
  return f64x2.extract_lane(f64x2.pmax(f64x2.splat(a), f64x2.splat(b)), 0);
}

function smaller(a: f64, b: f64): f64 {
  return f64x2.extract_lane(f64x2.pmin(f64x2.splat(a), f64x2.splat(b)), 0);
}

function project(points: Doubles, view: View, size: f64, screen: Doubles): void {
  for (let i = 0, end = points.length; i < end; i += 3) {
    const x = (points[i] - view.centreX) * view.scale;
    const y = (points[i + 1] - view.centreY) * view.scale;
    const z = (points[i + 2] - view.centreZ) * view.scale;
    screen[i] =
      floor((size / 2 + x * view.rightX + y * view.rightY + z * view.rightZ) * SUBPIXELS + 0.5) / SUBPIXELS - 0.5;
    screen[i + 1] = floor((size / 2 - x * view.upX - y * view.upY - z * view.upZ) * SUBPIXELS + 0.5) / SUBPIXELS - 0.5;
    screen[i + 2] = x * view.backX + y * view.backY + z * view.backZ;
  }
}

/**
 * Fills the visibility buffer: for each pixel, the first corner of a triangle, and its depth toward the viewer in
 * pixels.
 */
function rasterise(screen: Doubles, triangles: Ints, size: i32, clip: f64, faces: Ints, depths: Floats): void {
  for (let i = 0, count = triangles.length; i < count; i += 3) {
    const a = 3 * triangles[i];
    const b = 3 * triangles[i + 1];
    const c = 3 * triangles[i + 2];
    const ax = screen[a];
    const bx = screen[b];
    const cx = screen[c];
    const left = larger(0, ceil(smaller(ax, smaller(bx, cx))));
    const right = smaller(size - 1, floor(larger(ax, larger(bx, cx))));
    if (!(left <= right)) continue;
    const ay = screen[a + 1];
    const by = screen[b + 1];
    const cy = screen[c + 1];
    const top = larger(0, ceil(smaller(ay, smaller(by, cy))));
    const bottom = smaller(size - 1, floor(larger(ay, larger(by, cy))));
    const area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax);
    if (!(top <= bottom && abs(area) > 0)) continue;
    const sign = area < 0 ? -1.0 : 1.0;
    const whole = area * sign;
    const stepU = sign * (cy - ay);
    const stepV = sign * (by - ay);
    const depthA = screen[a + 2];
    const depthB = (screen[b + 2] - depthA) / whole;
    const depthC = (screen[c + 2] - depthA) / whole;
    const width = <i32>(right - left);
    let rowStart = <i32>top * size + <i32>left;
    for (let y = top; y <= bottom; y++, rowStart += size) {
      let u = sign * ((left - ax) * (cy - ay) - (y - ay) * (cx - ax));
      let v = sign * ((bx - ax) * (y - ay) - (by - ay) * (left - ax));
      let pixel = rowStart;
      const end = rowStart + width;
      for (; pixel <= end && (u < 0 || v < 0 || u + v > whole); pixel++) {
        u += stepU;
        v -= stepV;
      }
      for (; pixel <= end && !(u < 0 || v < 0 || u + v > whole); pixel++, u += stepU, v -= stepV) {
        const depth = depthA + u * depthB + v * depthC;
        if (depth <= depths[pixel] || depth > clip) continue;
        depths[pixel] = <f32>depth;
        faces[pixel] = i;
      }
    }
  }
}

/** Screen-space ambient occlusion: darkens a pixel where the depth buffer is concave. */
function ambientOcclusion(depths: Floats, x: i32, y: i32, size: i32): f64 {
  const reach = (size + 127) >> 7;
  if (x < reach || x >= size - reach || y < reach || y >= size - reach) return 1;
  const pixel = y * size + x;
  const twice = 2 * <f64>depths[pixel];
  const across = <f64>depths[pixel - reach] + depths[pixel + reach] - twice;
  const down = <f64>depths[pixel - reach * size] + depths[pixel + reach * size] - twice;
  return 1 - 0.35 * smaller(1, (larger(0, across) + larger(0, down)) / (3.0 * reach));
}

/** A low key light from the upper left, a fill from the right and a highlight: slopes change brightness quickly. */
function brightness(x: f64, y: f64, z: f64): f64 {
  const key = larger(0, -0.55 * x + 0.6 * y + 0.58 * z);
  const gloss = larger(0, -0.31 * x + 0.34 * y + 0.888 * z);
  const squared = gloss * gloss * gloss * gloss;
  const shine = squared * squared;
  return 0.2 + 0.62 * key + 0.2 * larger(0, 0.75 * x - 0.2 * y + 0.63 * z) + 0.14 * shine * shine * shine;
}

/** Loads a triangle's corners with normal and colour interleaved, so that one SIMD operation interpolates both. */
function readCorners(
  face: i32,
  triangles: Ints,
  normals: Floats,
  faceNormals: Floats,
  colours: Bytes,
  corners: Doubles,
): void {
  for (let corner = 0; corner < 3; corner++) {
    const at = 3 * triangles[face + corner];
    let cosine = 0.0;
    for (let axis = 0; axis < 3; axis++) cosine += <f64>normals[at + axis] * faceNormals[face + axis];
    for (let axis = 0; axis < 3; axis++) {
      corners[6 * corner + 2 * axis] = cosine > SMOOTH_COSINE ? normals[at + axis] : faceNormals[face + axis];
      corners[6 * corner + 2 * axis + 1] = colours[at + axis];
    }
  }
}

function interpolate(corners: Doubles, axis: i32, first: v128, second: v128, third: v128): v128 {
  const two = f64x2.add(f64x2.mul(first, corners.vector(axis)), f64x2.mul(second, corners.vector(3 + axis)));
  return f64x2.add(two, f64x2.mul(third, corners.vector(6 + axis)));
}

function channel(pair: v128, light: f64): i32 {
  return <i32>smaller(255, f64x2.extract_lane(pair, 1) * light) & 255;
}

function shade(
  screen: Doubles,
  triangles: Ints,
  normals: Floats,
  faceNormals: Floats,
  colours: Bytes,
  view: View,
  size: i32,
  faces: Ints,
  depths: Floats,
  background: i32,
  backLight: f64,
  pixels: Ints,
  firstPixel: i32,
): void {
  const corners = uninitialised<f64>(18);
  let lastFace = -1;
  for (let row = 0, pixel = 0; row < size; row++) {
    for (let column = 0; column < size; column++, pixel++) {
      const face = faces[pixel];
      if (face < 0) {
        pixels[firstPixel + pixel] = background;
        continue;
      }
      if (face != lastFace) readCorners(face, triangles, normals, faceNormals, colours, corners);
      lastFace = face;
      const a = 3 * triangles[face];
      const b = 3 * triangles[face + 1];
      const c = 3 * triangles[face + 2];
      const px = column - screen[a];
      const py = row - screen[a + 1];
      const ex = screen[b] - screen[a];
      const ey = screen[b + 1] - screen[a + 1];
      const fx = screen[c] - screen[a];
      const fy = screen[c + 1] - screen[a + 1];
      const area = ex * fy - ey * fx;
      const u = (px * fy - py * fx) / area;
      const v = (ex * py - ey * px) / area;
      const first = f64x2.splat(1 - u - v);
      const red = interpolate(corners, 0, first, f64x2.splat(u), f64x2.splat(v));
      const green = interpolate(corners, 1, first, f64x2.splat(u), f64x2.splat(v));
      const blue = interpolate(corners, 2, first, f64x2.splat(u), f64x2.splat(v));
      const x = f64x2.extract_lane(red, 0);
      const y = f64x2.extract_lane(green, 0);
      const z = f64x2.extract_lane(blue, 0);
      const length = sqrt(x * x + y * y + z * z);
      const inside = area > 0;
      const unit = (inside ? -1.0 : 1.0) / (length > 0 ? length : 1);
      const lit = brightness(
        (x * view.rightX + y * view.rightY + z * view.rightZ) * unit,
        (x * view.upX + y * view.upY + z * view.upZ) * unit,
        (x * view.backX + y * view.backY + z * view.backZ) * unit,
      );
      const light = lit * ambientOcclusion(depths, column, row, size) * (inside ? backLight : 1.0);
      pixels[firstPixel + pixel] =
        channel(red, light) | (channel(green, light) << 8) | (channel(blue, light) << 16) | (255 << 24);
    }
  }
}

/**
 * Renders a mesh with vertex colours from each view, as consecutive RGBA images of `size` × `size` pixels. The
 * light on back faces is multiplied by `backLight`.
 * @example const pixels = kernels.drawViews(positions, triangles, colours, views, 512, background, 0.6);
 */
export function drawViews(
  points: Doubles,
  triangles: Ints,
  colours: Bytes,
  views: Doubles,
  size: i32,
  background: i32,
  backLight: f64,
): Ints {
  const faceNormals = areaNormals(points, triangles);
  const normals = smoothNormals(points, triangles, faceNormals);
  normalizeAll(faceNormals);
  const screen = uninitialised<f64>(points.length);
  const faces = uninitialised<i32>(size * size);
  const depths = uninitialised<f32>(size * size);
  const count = views.recordCount<View>();
  const pixels = uninitialised<i32>(count * size * size);
  for (let index = 0; index < count; index++) {
    const view = views.record<View>(index);
    project(points, view, size, screen);
    rasterise(screen, triangles, size, view.clip, faces.fill(-1), depths.fill(-Infinity));

    shade(
      screen,
      triangles,
      normals,
      faceNormals,
      colours,
      view,
      size,
      faces,
      depths,
      background,
      backLight,
      pixels,
      size * size * index,
    );
  }
  return pixels;
}
