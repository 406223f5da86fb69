import { range } from '../../core/numbers.ts';
import { type Matrix, transformPoints } from '../../core/transform.ts';
import { gatherElements, type MorphTarget, morphTarget } from '../../rig/attributes.ts';
import { damaged, requireWithin } from '../limits.ts';
import { linearPart } from '../transform-attributes.ts';
import type { FbxObject, FbxObjects } from './objects.ts';
import { childOf, numbersIn, textAt } from './record.ts';

/** A blend shape channel: one slider, which passes through one shape or several. Each shape is a morph target. */
export interface ShapeChannel {
  readonly channel: FbxObject;
  readonly shapes: readonly FbxObject[];
  /** The percentage at which each shape is whole. */
  readonly stops: readonly number[];
  /** The slider's percentage at rest. */
  readonly rest: number;
}

/**
 * The blend shape channels of a geometry, in the order of its morph targets.
 * @example const count = sum(shapeChannelsOf(objects, geometry).map(({ shapes }) => shapes.length));
 */
export function shapeChannelsOf(objects: FbxObjects, geometry: FbxObject): ShapeChannel[] {
  let count = 0;
  return objects
    .childrenOf(geometry, 'Deformer')
    .filter(({ subkind }) => subkind === 'BlendShape')
    .flatMap((deformer) => objects.childrenOf(deformer, 'Deformer'))
    .map((channel) => {
      const shapes = objects.childrenOf(channel, 'Geometry');
      count += shapes.length;
      requireWithin('morph targets on a mesh', count);
      const stored = numbersIn(channel.record, 'FullWeights');
      return {
        channel,
        shapes,
        // Blender keeps a weight for each vertex there instead.
        stops: shapes.map((_, shape) => (stored.length === shapes.length && shapes.length > 1 ? stored[shape] : 100)),
        rest:
          objects.property(channel, 'DeformPercent')?.[0] ||
          Number(textAt(childOf(channel.record, 'DeformPercent'))) ||
          0,
      };
    })
    .filter(({ shapes }) => shapes.length > 0);
}

/**
 * The weight of each shape of a channel at a percentage. The two shapes on either side of it share it.
 * @example shapeWeights([50, 100], 75); // [0.5, 0.5]
 */
export function shapeWeights(stops: readonly number[], percent: number): number[] {
  const rising = [...new Set([0, ...stops])].sort((a, b) => a - b);
  const next = rising.findIndex((stop, index) => index > 0 && stop >= percent);
  const [low, high] = rising.slice(next < 0 ? -2 : next - 1);
  const t = (percent - low) / (high - low);
  return stops.map((stop) => (stop === high ? t : stop === low ? 1 - t : 0) || 0);
}

/**
 * The shapes of some channels as morph targets in their model's space. `pointOf` has each vertex's control point.
 * @example const morphs = readShapes(channels, pointOf, geometricMatrixOf(objects, model));
 */
export function readShapes(
  channels: readonly ShapeChannel[],
  pointOf: readonly number[],
  geometric: Matrix,
): MorphTarget[] {
  const offsetsOf = ({ record, name }: FbxObject): Float64Array => {
    const [points, stored] = [numbersIn(record, 'Indexes'), numbersIn(record, 'Vertices')];
    if (stored.length !== 3 * points.length) throw damaged(`the shape "${name}" has not one offset for each vertex`);
    // Every control point has a vertex, so there are no more of them than of those.
    const byPoint = new Float64Array(3 * pointOf.length);
    for (let i = 0; i < stored.length; i++) byPoint[3 * points[Math.floor(i / 3)] + (i % 3)] = stored[i] || 0;
    return transformPoints(
      linearPart(geometric),
      gatherElements(byPoint, 3, pointOf, new Float64Array(byPoint.length)),
    );
  };
  return channels.flatMap(({ channel, shapes, stops, rest }) => {
    const weights = shapeWeights(stops, rest);
    return range(shapes.length).map((shape) =>
      morphTarget(() => offsetsOf(shapes[shape]), {
        targetName: stops[shape] === 100 ? channel.name || shapes[shape].name : `${channel.name}_${stops[shape]}`,
        defaultWeight: weights[shape],
      }),
    );
  });
}
