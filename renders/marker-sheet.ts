import { type Chains, completeChains, frameOfCreature } from '../anatomy/chain-markers.ts';
import {
  type AnyMarkers,
  completeMarkers,
  frameOfMarkers,
  isFingertip,
  listMarkers,
  type WholeMarkers,
} from '../anatomy/markers.ts';
import { isDigit } from '../anatomy/names.ts';
import type { BodyFrame, Bone, Rig } from '../anatomy/rig.ts';
import { deformingBones } from '../anatomy/rig.ts';
import type { Vec3 } from '../core/vector.ts';
import { distance, lerp, mean, pointAt, scale } from '../core/vector.ts';
import { boundsOf } from '../geometry/bounds.ts';
import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import { selectTriangles } from '../geometry/welded-mesh.ts';
import { type Camera, lookAt } from './cameras.ts';
import { type Colour, fillRectangle, halveImage, type Image, tileImages } from './image.ts';
import { drawText, widthOfText } from './lettering.ts';
import { drawModel, type Model, pixelOf } from './raster.ts';

const SIZE = 520;
const COLOURS = { bone: [110, 190, 255], marker: [255, 180, 60], label: [20, 22, 26] } satisfies Record<string, Colour>;

/** A marker with the name to write beside it, and the views that write it. */
interface Label {
  readonly point: Vec3;
  readonly name?: string | undefined;
  readonly view?: number | undefined;
}

function labelsOfChains(given: Chains, frame: BodyFrame): Label[] {
  return Object.entries(completeChains(given, frame)).flatMap(([name, points]) =>
    points.map((point, i) => ({
      point,
      name: i === points.length >> 1 && !name.endsWith('.R') ? name.replace(/\.L$/, '') : undefined,
      view: /^(wing|ear|fin)/.test(name) ? 0 : 1,
    })),
  );
}

function drawView(
  rig: Rig,
  model: Model,
  camera: Camera,
  labels: readonly Label[],
  view: number,
  bones: readonly Bone[] = deformingBones(rig),
): Image {
  const [large] = drawModel(model, [camera], 2 * SIZE);
  const drawPoint = (point: Vec3, width: number, colour: Colour): void => {
    const [x, y] = pixelOf(camera, point, 2 * SIZE);
    fillRectangle(large, Math.round(x - width / 2), Math.round(y - width / 2), width, width, colour);
  };
  for (const { head, tail } of bones) {
    for (let step = 0; step < 200; step++) drawPoint(lerp(head, tail, step / 200), 3, COLOURS.bone);
    drawPoint(head, 8, COLOURS.bone);
  }
  for (const { point } of labels) drawPoint(point, 14, COLOURS.marker);
  const tile = halveImage(large);
  for (const { name, point } of labels.filter((label) => label.view === view)) {
    if (!name) continue;
    const text = name.replace(/[A-Z]/, ' $&').toUpperCase();
    const [x, y] = pixelOf(camera, point, SIZE).map(Math.round);
    const width = 2 * widthOfText(text);
    const isArm = view === 2 || name === 'shoulder' || name === 'elbow' || name === 'wrist';
    const [left, top] = isArm
      ? [x - (name === 'little' ? width : width >> 1), y - (name === 'elbow' ? -9 : name === 'middle' ? 34 : 19)]
      : [Math.min(x + 10, SIZE - width - 2), y - 5];
    fillRectangle(tile, left - 2, top - 2, width + 4, 14, COLOURS.label);
    drawText(tile, text, left, top, 2);
  }
  return tile;
}

function drawHand(rig: Rig, model: Model, { left }: WholeMarkers): Image[] {
  const hand = rig.hands.find(({ side }) => side === 'left');
  const labels = listMarkers({ left })
    .filter(({ name }) => isFingertip(name) || name === 'wrist')
    .map((marker) => ({ ...marker, view: 2 }));
  const reach = Math.max(...labels.map(({ point }) => distance(point, left.wrist)));
  if (!hand || reach === 0) return [];
  const centre = lerp(left.wrist, mean(labels.map(({ point }) => point)), 0.65);
  const camera = lookAt(centre, scale(hand.palm, -1), hand.along, 1.7 * reach, reach);
  const atHand = (t: number): boolean =>
    distance(pointAt(model.positions, model.triangles[3 * t]), centre) < 1.2 * reach;
  const bones = deformingBones(rig).filter(({ role, side }) => side === 'left' && (isDigit(role) || role === 'hand'));
  return [drawView(rig, { ...model, triangles: selectTriangles(model.triangles, atHand) }, camera, labels, 2, bones)];
}

/**
 * Draws the markers and the bones built from them over the body: from the front, from the side, and then a humanoid's
 * left hand or a creature from above.
 * @example const png = encodePng(drawMarkers(analysis.rig, bodyOf(analysis), markers));
 */
export function drawMarkers(rig: Rig, body: WeldedMesh, markers: AnyMarkers): Image {
  const whole = markers.chin && completeMarkers(markers);
  const frame = markers.chin ? frameOfMarkers(markers) : frameOfCreature(markers);
  const { centre, size } = boundsOf(body.positions);
  // The front view names the limbs, and the side view the centre line.
  const labels = [
    ...listMarkers(whole ?? {})
      .filter(({ name }) => !isFingertip(name))
      .map((marker) => ({ ...marker, view: marker.side ? { left: 0, right: undefined }[marker.side] : 1 })),
    ...labelsOfChains(markers.chains ?? {}, frame),
  ];
  const model = { ...body, origin: [0, 0, 0] as Vec3, colours: new Uint8Array(3 * body.vertexCount).fill(175) };
  const from = (eye: Vec3, upward: Vec3, view: number): Image =>
    drawView(rig, model, lookAt(centre, eye, upward, 1.08 * size), labels, view);
  const third = whole ? drawHand(rig, model, whole) : [from(frame.up, frame.forward, 2)];
  return tileImages([from(frame.forward, frame.up, 0), from(frame.left, frame.up, 1), ...third], 3);
}
