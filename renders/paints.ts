// The colours of vertices: plain clay, or a heat map.
import { clamp } from '../core/numbers.ts';
import type { Character } from '../rig/character.ts';
import type { Surface } from '../rig/surface.ts';
import { influenceCount, type Weights, weightOf } from '../rig/weights.ts';
import type { Colour } from './image.ts';

export const SHOWS = ['shaded', 'stretch', 'volume', 'weights'] as const;
export type Show = (typeof SHOWS)[number];

/** Evenly spaced colours, with the values that the two ends and the middle stand for. */
export interface Scale {
  readonly title: string;
  readonly colours: readonly Colour[];
  readonly labels: readonly [string, string, string];
}

const NEUTRAL: Colour = [232, 232, 228];

export const SCALES: Record<Exclude<Show, 'shaded'>, Scale> = {
  stretch: {
    title: 'Edge length against rest',
    colours: [[40, 90, 255], [130, 185, 255], NEUTRAL, [255, 190, 70], [255, 40, 30]],
    labels: ['0.33', '1', '3'],
  },
  volume: {
    title: 'Volume lost',
    colours: [NEUTRAL, [255, 225, 110], [255, 140, 60], [225, 50, 120], [130, 30, 200]],
    labels: ['0%', '50%', '100%'],
  },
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

export function colourOn({ colours }: Scale, share: number): Colour {
  const place = clamp(share || 0, 0, 1) * (colours.length - 1);
  const step = Math.min(Math.floor(place), colours.length - 2);
  const [from, to, part] = [colours[step], colours[step + 1], place - step];
  return [from[0] + (to[0] - from[0]) * part, from[1] + (to[1] - from[1]) * part, from[2] + (to[2] - from[2]) * part];
}

function paint(count: number, colourOf: (vertex: number) => Colour): Uint8Array {
  const colours = new Uint8Array(3 * count);
  for (let v = 0; v < count; v++) colours.set(colourOf(v), 3 * v);
  return colours;
}

/** Each mesh, and each material in it, has a clay of its own, so that one layer shows through another. */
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

export function paintStretch(strains: Float32Array): Uint8Array {
  return paint(strains.length, (v) => colourOn(SCALES.stretch, 0.5 + strains[v] / (2 * Math.log(3))));
}

export function paintVolume(losses: Float32Array): Uint8Array {
  return paint(losses.length, (v) => colourOn(SCALES.volume, losses[v]));
}

export function paintWeights(weights: Weights, bone: number): Uint8Array {
  return paint(weights.offsets.length - 1, (v) =>
    influenceCount(weights, v) === 0 ? [0, 0, 0] : colourOn(SCALES.weights, weightOf(weights, v, bone)),
  );
}
