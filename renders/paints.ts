// Vertex colours: plain clay, or a heat map. All are 8-bit RGB, three bytes for each vertex.
import { clamp } from '../core/numbers.ts';
import type { Character } from '../rig/character.ts';
import type { Surface } from '../rig/surface.ts';
import { influenceCount, type Weights, weightOf } from '../rig/weights.ts';
import type { Colour } from './image.ts';

/** What a render can show: plain shading, or a heat map. */
export const SHOWS = ['shaded', 'stretch', 'volume', 'weights', 'lag', 'bend', 'roughness', 'pinch'] as const;
/** One of `SHOWS`. */
export type Show = (typeof SHOWS)[number];

/** A colour map: evenly spaced colour stops, with labels for its start, middle and end. */
export interface ColourMap {
  readonly title: string;
  readonly colours: readonly Colour[];
  readonly labels: readonly [string, string, string];
}

const NEUTRAL: Colour = [232, 232, 228];

const HEAT: readonly Colour[] = [NEUTRAL, [255, 225, 110], [255, 140, 60], [225, 50, 120], [130, 30, 200]];

/** The colour map of each heat map. */
export const COLOUR_MAPS: Record<Exclude<Show, 'shaded'>, ColourMap> = {
  stretch: {
    title: 'Edge length against rest',
    colours: [[40, 90, 255], [130, 185, 255], NEUTRAL, [255, 190, 70], [255, 40, 30]],
    labels: ['0.33', '1', '3'],
  },
  volume: {
    title: 'Volume lost',
    colours: HEAT,
    labels: ['0%', '50%', '100%'],
  },
  lag: { title: 'Distance behind its bone, of the size', colours: HEAT, labels: ['0%', '5%', '10%'] },
  bend: {
    title: 'Where each hinge bends (50% is the middle of the bend)',
    colours: HEAT,
    labels: ['0%', '50%', '100%'],
  },
  roughness: { title: 'Height of bumps, of the size', colours: HEAT, labels: ['0%', '0.5%', '1%'] },
  pinch: { title: 'Radius lost', colours: HEAT, labels: ['0%', '50%', '100%'] },
  weights: {
    title: 'Weight (black: none at all)',
    colours: [
      [40, 70, 255],
      [0, 220, 255],
      [40, 230, 70],
      [255, 235, 40],
      [255, 40, 30],
    ],
    labels: ['0', '0.5', '1'],
  },
};

const CLAYS: readonly Colour[] = [
  [240, 222, 204],
  [150, 190, 232],
  [236, 186, 120],
  [170, 214, 170],
  [214, 170, 206],
  [210, 210, 150],
];

/**
 * Samples a colour map by linear interpolation. `t` is clamped to [0, 1], and NaN counts as 0.
 * @example const middle = sampleColourMap(COLOUR_MAPS.weights, 0.5);
 */
export function sampleColourMap({ colours }: ColourMap, t: number): Colour {
  const position = clamp(t || 0, 0, 1) * (colours.length - 1);
  const stop = Math.min(Math.floor(position), colours.length - 2);
  const [from, to, blend] = [colours[stop], colours[stop + 1], position - stop];
  return [
    from[0] + (to[0] - from[0]) * blend,
    from[1] + (to[1] - from[1]) * blend,
    from[2] + (to[2] - from[2]) * blend,
  ];
}

function paint(count: number, colourOf: (vertex: number) => Colour): Uint8Array {
  const colours = new Uint8Array(3 * count);
  for (let v = 0; v < count; v++) colours.set(colourOf(v), 3 * v);
  return colours;
}

/**
 * Gives each material of each mesh its own clay colour, so that poke-through between layers is visible.
 * @example const colours = paintClay(character, analysis.surface);
 */
export function paintClay({ meshes }: Character, surface: Surface): Uint8Array {
  const clayOf = new Uint8Array(surface.vertexCount);
  const firstClay = meshes.map((_, index) =>
    meshes.slice(0, index).reduce((count, mesh) => count + Math.max(1, mesh.materials.length), 0),
  );
  surface.triangles.forEach((vertex, corner) => {
    clayOf[vertex] =
      (firstClay[surface.meshOf[vertex]] + surface.triangleMaterials[Math.floor(corner / 3)]) % CLAYS.length;
  });
  return paint(surface.vertexCount, (v) => CLAYS[clayOf[v]]);
}

/**
 * A heat map of one bone's weight. A vertex with no influence at all is black.
 * @example const colours = paintWeights(analysis.weights, bone.index);
 */
export function paintWeights(weights: Weights, bone: number): Uint8Array {
  return paint(weights.offsets.length - 1, (v) =>
    influenceCount(weights, v) === 0 ? [0, 0, 0] : sampleColourMap(COLOUR_MAPS.weights, weightOf(weights, v, bone)),
  );
}

/**
 * Colours a value on each vertex, from 0 at the start of the colour map to 1 at its end.
 * @example paintField(COLOUR_MAPS.volume, measureCollapse(posed).field);
 */
export function paintField(colourMap: ColourMap, field: Float32Array): Uint8Array {
  return paint(field.length, (v) => sampleColourMap(colourMap, field[v]));
}
