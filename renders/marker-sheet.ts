import { completeMarkers, isFingertip, listMarkers, type Markers } from '../anatomy/markers.ts';
import { isDigit } from '../anatomy/names.ts';
import type { Rig } from '../anatomy/rig.ts';
import { deformingBones } from '../anatomy/rig.ts';
import type { Vec3 } from '../core/vector.ts';
import { distance, lerp, mean, pointAt, scale } from '../core/vector.ts';
import { boundsOf } from '../geometry/bounds.ts';
import type { WeldedMesh } from '../geometry/welded-mesh.ts';
import { selectTriangles } from '../geometry/welded-mesh.ts';
import { lookAt } from './cameras.ts';
import { type Colour, fillRectangle, halveImage, type Image, tileImages } from './image.ts';
import { drawText, widthOfText } from './lettering.ts';
import { drawModel, pixelOf } from './raster.ts';

const SIZE = 520;
const COLOURS = { bone: [110, 190, 255], marker: [255, 180, 60], label: [20, 22, 26] } satisfies Record<string, Colour>;

/**
 * Draws the markers and the bones built from them over the body: front view, side view and left hand.
 * @example const png = encodePng(drawMarkers(analysis.rig, bodyOf(analysis), markers));
 */
export function drawMarkers(rig: Rig, body: WeldedMesh, markers: Markers): Image {
  const whole = completeMarkers(markers);
  const { centre, size } = boundsOf(body.positions);
  const listed = listMarkers(whole);
  const onHand = listed.filter(({ name, side }) => side === 'left' && (isFingertip(name) || name === 'wrist'));
  const hand = rig.hands.find(({ side }) => side === 'left');
  const reach = Math.max(...onHand.map(({ point }) => distance(point, whole.left.wrist)));
  const cameras = [whole.forward, rig.frame.left].map((from) => lookAt(centre, from, whole.up, 1.08 * size));
  if (hand)
    cameras.push(
      lookAt(
        lerp(whole.left.wrist, mean(onHand.map(({ point }) => point)), 0.65),
        scale(hand.palm, -1),
        hand.along,
        1.7 * reach,
        reach,
      ),
    );
  const model = { ...body, origin: [0, 0, 0] as Vec3, colours: new Uint8Array(3 * body.vertexCount).fill(175) };
  const tiles = cameras.map((camera, view) => {
    const atHand = (t: number): boolean =>
      distance(pointAt(body.positions, body.triangles[3 * t]), camera.centre) < 1.2 * reach;
    const [large] = drawModel(
      view < 2 ? model : { ...model, triangles: selectTriangles(body.triangles, atHand) },
      [camera],
      2 * SIZE,
    );
    const drawPoint = (point: Vec3, width: number, colour: Colour): void => {
      const [x, y] = pixelOf(camera, point, 2 * SIZE);
      fillRectangle(large, Math.round(x - width / 2), Math.round(y - width / 2), width, width, colour);
    };
    const bones = deformingBones(rig).filter(
      ({ role, side }) => view < 2 || (side === 'left' && (isDigit(role) || role === 'hand')),
    );
    for (const { head, tail } of bones) {
      for (let step = 0; step < 200; step++) drawPoint(lerp(head, tail, step / 200), 3, COLOURS.bone);
      drawPoint(head, 8, COLOURS.bone);
    }
    const shown = view < 2 ? listed.filter(({ name }) => !isFingertip(name)) : onHand;
    for (const { point } of shown) drawPoint(point, 14, COLOURS.marker);
    const tile = halveImage(large);
    // The front view names the limbs, and the side view the centre line.
    for (const { name, point } of shown.filter(({ side }) => side === (view === 1 ? undefined : 'left'))) {
      const text = name.replace(/[A-Z]/, ' $&').toUpperCase();
      const [x, y] = pixelOf(camera, point, SIZE).map(Math.round);
      const width = 2 * widthOfText(text);
      const isArm = view === 2 || name === 'shoulder' || name === 'elbow' || name === 'wrist';
      const [left, top] = isArm
        ? [x - (name === 'little' ? width : width >> 1), y - (name === 'elbow' ? -9 : name === 'middle' ? 34 : 19)]
        : [x + 10, y - 5];
      fillRectangle(tile, left - 2, top - 2, width + 4, 14, COLOURS.label);
      drawText(tile, text, left, top, 2);
    }
    return tile;
  });
  return tileImages(tiles, 3);
}
