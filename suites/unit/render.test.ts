import { expect, test } from 'vitest';
import { render } from '../../commands/render.ts';
import { indicesWhere } from '../../core/numbers.ts';
import { rotationAbout, rotationMatrix } from '../../core/transform.ts';
import { BACKGROUND, blankImage } from '../../renders/image.ts';
import { drawText } from '../../renders/lettering.ts';
import { decodePng } from '../../renders/png.ts';
import { withoutSkeleton } from '../support/rigs.ts';
import { heatHumanoid, humanoid, meanOf, moved } from '../support/shapes.ts';

const SIZE = 96;

/** The width and height of what is drawn, in pixels, and the mean column of its top and bottom three rows. */
async function outline(character, options) {
  const { data } = decodePng(await render(character, { size: SIZE, ...options }));
  const drawn = indicesWhere(SIZE * SIZE, (pixel) => data[4 * pixel] !== BACKGROUND[0]);
  const [columns, rows] = [drawn.map((pixel) => pixel % SIZE), drawn.map((pixel) => Math.floor(pixel / SIZE))];
  const extent = (values) => Math.max(...values) - Math.min(...values);
  const columnNear = (row) => meanOf(columns.filter((_, i) => Math.abs(rows[i] - row) < 3));
  return { width: extent(columns), height: extent(rows), top: columnNear(rows[0]), bottom: columnNear(rows.at(-1)) };
}

test("the side and the top are the character's own, however it stands", async () => {
  const lying = moved(await heatHumanoid(), rotationMatrix(rotationAbout([0.6, 0, 0.8], 90)));
  const [side, top] = [await outline(lying, { view: 'side' }), await outline(lying, { view: 'top' })];
  expect([side.height > 75, side.width < 20, top.width > 75, top.height < 20]).toEqual([true, true, true, true]);
  // Seen from its left, its toes point to the left of the picture, and from its right to the right.
  const other = await outline(lying, { azimuth: -90 });
  expect([side.bottom < side.top, other.bottom > other.top]).toEqual([true, true]);
});

test('an angle takes the place of that of the view, and turns a close-up too', async () => {
  const hero = await heatHumanoid();
  const draw = (options) => render(hero, { size: SIZE, pose: 'elbow-curl', ...options });
  expect(await draw({ view: 'back', azimuth: 90 })).toEqual(await draw({ view: 'side' }));
  expect(await draw({ elevation: 90 })).toEqual(await draw({ view: 'top' }));
  const close = await draw({ view: 'close-up', azimuth: 90 });
  for (const options of [{ view: 'close-up' }, { view: 'side' }]) expect(close).not.toEqual(await draw(options));
  await expect(draw({ elevation: 91 })).rejects.toMatchObject({ code: 'invalid-option' });
});

test('a mesh with no skeleton is drawn as it stands, and takes no pose', async () => {
  const bare = withoutSkeleton(humanoid());
  const [front, side] = [await outline(bare), await outline(bare, { view: 'side' })];
  expect([front.width > 75, front.height > 75, side.width < 20]).toEqual([true, true, true]);
  await expect(render(bare, { pose: 'squat' })).rejects.toThrow('no skeleton');
});

test('every letter and digit of a label is drawn, and no two alike', () => {
  const drawn = [...' ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_%'].map((letter) => {
    const image = blankImage(3, 5);
    drawText(image, letter, 0, 0, 1);
    return image.data.join();
  });
  expect(new Set(drawn).size).toBe(drawn.length);
});
