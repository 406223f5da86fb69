// The skin and the edges round one joint of a limb.
import { distanceBetween, heightOver, squaredDistance } from '../geometry/points';
import { Bytes, Doubles, Ints, Joints, uninitialised } from '../runtime/list';
import { areas, depth, judged, neighbours, offsets, owner, positions, weightOfSet } from './rest-mesh';

/**
 * The samples of a bend, and sums over the edges between them. An edge's flux is its part of the integral of the weight's
 * gradient along the limb: `mass` sums it, and the next four sum it times the edge's middle, the square of that, its rise
 * and its span.
 */
@unmanaged
export class BendSums {
  mass!: f64;
  first!: f64;
  second!: f64;
  step!: f64;
  spacing!: f64;
  ringArea!: f64;
  ringSpan!: f64;
  vertices!: Ints;
  alongs!: Doubles;
  weights!: Doubles;
}

/**
 * Samples a bend on the judged vertices of `skin` that are less deep than their bone's `reach`. The limb runs along `into`
 * up to the joint at `origin`, and along `onward` from there. Lengths come out in units of `radius`.
 * @example restMesh.kernels.sumBend(skin, reach, beyond, origin, into, onward, radius, neighbourEdges, edgeAreas);
 */
export function sumBend(
  skin: Ints,
  reach: Doubles,
  beyond: Bytes,
  origin: Doubles,
  into: Doubles,
  onward: Doubles,
  radius: f64,
  neighbourEdges: Ints,
  edgeAreas: Doubles,
): BendSums {
  const bisector = uninitialised<f64>(3);
  for (let axis = 0; axis < 3; axis++) bisector[axis] = into[axis] + onward[axis];
  const sampleOf = uninitialised<i32>(areas.length).fill(-1);
  const alongs = uninitialised<f64>(skin.length);
  const weights = uninitialised<f64>(skin.length);
  let count = 0;
  for (let i = 0; i < skin.length; i++) {
    const v = skin[i];
    if (!judged[v] || !(depth[v] < reach[owner[v]])) continue;
    alongs[count] =
      heightOver(positions, v, origin, heightOver(positions, v, origin, bisector) > 0 ? onward : into) / radius;
    weights[count] = weightOfSet(v, beyond);
    skin[count] = v;
    sampleOf[v] = count++;
  }
  const sums = new BendSums();
  sums.mass = sums.first = sums.second = sums.step = sums.spacing = sums.ringArea = sums.ringSpan = 0;
  for (let from = 0; from < count; from++) {
    const v = skin[from];
    for (let i = offsets[v]; i < offsets[v + 1]; i++) {
      const to = sampleOf[neighbours[i]];
      if (to < 0 || alongs[to] <= alongs[from]) continue;
      const rise = weights[to] - weights[from];
      const span = alongs[to] - alongs[from];
      const middle = (alongs[from] + alongs[to]) / 2;
      const length = distanceBetween(positions, v, neighbours[i]);
      const ring = (span * edgeAreas[neighbourEdges[i]]) / (length > 0 ? length * length : 1);
      // It is signed, so that noise cancels.
      const flux = rise * ring;
      if (alongs[from] < 1 && alongs[to] > -1) {
        sums.ringArea += ring * span;
        sums.ringSpan += ring * span * span;
      }
      sums.mass += flux;
      sums.first += flux * middle;
      sums.second += flux * middle * middle;
      sums.step += flux * abs(rise);
      sums.spacing += flux * span;
    }
  }
  sums.vertices = skin.truncate(count);
  sums.alongs = alongs.truncate(count);
  sums.weights = weights.truncate(count);
  return sums;
}

/** For each edge across a joint, its first vertex and its length along the limb. */
@unmanaged
export class SpanArrays {
  vertices!: Ints;
  spans!: Doubles;
}

/**
 * The edges on the `adjoining` bones that cross a plane just before or just beyond the joint at `origin`. Lengths come out
 * in units of `radius`.
 * @example const { spans } = kernels.findEdgesAcross(points, edges, owner, adjoining, origin, axis, radius);
 */
export function findEdgesAcross(
  points: Doubles,
  edges: Ints,
  owners: Joints,
  adjoining: Bytes,
  origin: Doubles,
  axis: Doubles,
  radius: f64,
): SpanArrays {
  const vertices = uninitialised<i32>(edges.length >> 1);
  const spans = uninitialised<f64>(edges.length >> 1);
  let count = 0;
  for (let i = 0; i < edges.length; i += 2) {
    if (!(adjoining[owners[edges[i]]] | adjoining[owners[edges[i + 1]]])) continue;
    const from = heightOver(points, edges[i], origin, axis) / radius;
    const to = heightOver(points, edges[i + 1], origin, axis) / radius;
    const crosses = from < -0.31 != to < -0.31 || from < 0.29 != to < 0.29;
    if (!crosses || sqrt(squaredDistance(points, edges[i], origin, 0)) > (4 + abs(from)) * radius) continue;
    vertices[count] = edges[i];
    spans[count++] = abs(from - to);
  }
  return { vertices: vertices.truncate(count), spans: spans.truncate(count) };
}
