import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Browser, Page } from 'puppeteer-core';
import { writeAtomically } from '../commands/io/disk.ts';
import { bind, type Character, studio, writeCharacter } from '../index.ts';
import { meshOnly } from '../samples/assemble.ts';
import { looseClothesSample } from '../samples/loose-clothes.ts';
import { quadrupedSample } from '../samples/quadruped.ts';

const LAPTOP = { width: 1280, height: 720 };

async function middleOf(page: Page, selector: string): Promise<[number, number]> {
  const { x = 0, y = 0, width = 0, height = 0 } = (await (await page.$(selector))?.boundingBox()) ?? {};
  return [x + width / 2, y + height / 2];
}

/** Screenshots of the studio at work. `folder` takes the files that it opens. */
export async function pictureStudio(
  browser: Browser,
  folder: string,
  faulty: Character,
  hero: Character,
): Promise<void> {
  const shoot = async (name: string, character: Character, act: (page: Page) => Promise<void>): Promise<void> => {
    await writeCharacter(join(folder, 'hero.glb'), character);
    // A context of its own has none of the drafts that the last page left.
    const context = await browser.createBrowserContext();
    const [server, page] = [await studio(join(folder, 'hero.glb')), await context.newPage()];
    page.setDefaultTimeout(150_000);
    await page.setViewport(LAPTOP);
    await page.goto(server.url);
    await page.waitForSelector('.findings[aria-busy=false]');
    await act(page);
    // Heat maps and skeletons come from a worker.
    await setTimeout(3000);
    await writeAtomically(`docs/pictures/studio-${name}.png`, await page.screenshot());
    await context.close();
    await server.close();
  };

  await shoot('paint', faulty, async (page) => {
    await page.click('.finding > button');
    await page.keyboard.press('e');
    await page.mouse.move(...(await middleOf(page, 'canvas')));
  });
  await shoot('pose', hero, async (page) => {
    await page.select('.pose-bar select', 'stride');
    await page.select('[aria-label="Heat map"]', 'stretch');
    await page.keyboard.type('x/forearm.L\n');
    const [x, y] = await middleOf(page, '[aria-label="Move hand.L"]');
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x - 100, y - 105, { steps: 3 });
    await page.mouse.up();
    await page.keyboard.press('Home');
  });
  await shoot('tools', await bind(looseClothesSample(), { verify: false }), async (page) => {
    await page.select('.pose-bar select', 'stride');
    await page.select('.view-bar .field select', 'none');
    for (const label of ['Tools', 'Mesh']) await page.locator(`::-p-aria([name="${label}"][role="button"])`).click();
    await page.select('.mode-panel select', 'chains');
    // The cape and the hair are seen from behind.
    await page.focus('canvas');
    await page.keyboard.press('9');
    await page.waitForSelector('.stage[aria-busy=false]');
  });
  const guess = async (page: Page): Promise<void> => {
    await page.locator('::-p-text(Guess)').click();
    await page.waitForSelector('.armature .bone');
  };
  await shoot('skeleton', meshOnly(hero), guess);
  await shoot('creature', meshOnly(quadrupedSample()), guess);
}
