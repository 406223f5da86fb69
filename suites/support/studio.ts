import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { writeCharacter } from '../../commands/io/character-files.ts';
import { launchChrome } from '../../renders/chrome.ts';
import { studio } from '../../studio/server.ts';
import { scratch } from './files.ts';

/** How many milliseconds to wait for the page. Software WebGL on a busy machine is slow. */
export const PATIENCE = 150_000;

export async function serve(character, options = (_folder) => ({}), name = 'hero.glb') {
  const folder = join(scratch(), 'work');
  await writeCharacter(join(folder, name), character);
  const given = options(folder);
  let server = await studio(join(folder, name), given);
  const stop = () =>
    server?.close().finally(() => {
      server = undefined;
    });
  onTestFinished(stop);
  const start = async () => {
    server = await studio(join(folder, name), given);
    return new URL(server.url);
  };
  return { folder, url: new URL(server.url), stop, start };
}

/**
 * The page in Chromium at the size of a laptop. The test fails if it logs an error, or asks any other address. By default
 * it has a quarter of the pixels, because software WebGL takes most of a test's time.
 */
export async function openPage(url, expectedError = /^$/, deviceScaleFactor = 0.5) {
  const browser = await launchChrome();
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE);
  const errors = [];
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(error.message));
  page.on(
    'request',
    (request) => /^https?:/.test(request.url()) && !request.url().startsWith(url.origin) && errors.push(request.url()),
  );
  onTestFinished(async ({ task }) => {
    if (task.result?.errors) {
      const texts = await page.$$eval('footer, [role=alert]', (all) => all.map(({ textContent }) => textContent));
      console.error('The page says:', texts, task.result.errors[0].stack?.match(/suites.*/)?.[0]);
    }
    const seen = errors.filter((error) => !expectedError.test(error));
    await browser.close();
    expect(seen).toEqual([]);
  });
  await page.setViewport({ width: 1280, height: 720, deviceScaleFactor });
  await page.goto(url.href);
  await page.waitForSelector('canvas');
  const dialogs = [];
  page.on('dialog', (dialog) => dialogs.push(dialog.type()) && dialog.accept('renamed'));
  const textOf = (selector) => page.$eval(selector, (element) => element.textContent);
  return {
    page,
    textOf,
    /** The kinds of the browser's own dialogs so far. Each is accepted, and a prompt is answered with "renamed". */
    dialogs,
    click: (label) => page.locator(`::-p-aria([name=${JSON.stringify(label)}][role="button"])`).click(),
    said: (text) =>
      page.waitForFunction((part) => document.querySelector('footer').textContent.includes(part), {}, text),
    verdict: async () => {
      await page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
      await page.waitForSelector('.findings[aria-busy=false]');
      return textOf('.verdict');
    },
    press: async (keys) => {
      const all = keys.split('+');
      for (const key of all) await page.keyboard.down(key);
      for (const key of all.reverse()) await page.keyboard.up(key);
    },
    middleOf: (selector) =>
      page.$eval(selector, (element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return [x + width / 2, y + height / 2];
      }),
    drag: async ([x, y], [right, down]) => {
      await page.mouse.move(x, y);
      await page.mouse.down();
      await page.mouse.move(x + right, y + down, { steps: 4 });
      await page.mouse.up();
    },
  };
}
