import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { Analysis } from '../anatomy/analysis.ts';
import { inputError } from '../core/errors.ts';
import { multiply } from '../core/transform.ts';
import type { Pose } from '../poses/pose.ts';
import { maxInfluenceCount } from '../rig/weights.ts';
import type { Camera } from './cameras.ts';
import { launchChrome } from './chrome.ts';
import type { Image } from './image.ts';
import { decodePng } from './png.ts';
import type { Renderer } from './shots.ts';
import type { PageView, WebglPage } from './webgl-page.ts';

declare const skinproof: WebglPage;

/**
 * Notes on where three.js skins the character differently from the metrics.
 * @example notes.push(...webglDifferences(analysis));
 */
export function webglDifferences({ weights, skinning }: Analysis): string[] {
  const most = maxInfluenceCount(weights);
  return [
    ...(most > 4
      ? [`three.js draws the first four of up to ${most} influences, renormalised; the figures use all of them.`]
      : []),
    ...(skinning === 'dual-quaternion' ? ['three.js skins linearly; the figures use dual quaternions.'] : []),
  ];
}

async function dracoDecoder(): Promise<Record<string, string>> {
  const names = ['draco_wasm_wrapper.js', 'draco_decoder.wasm'];
  const read = (name: string): Promise<string> =>
    readFile(createRequire(import.meta.url).resolve(`three/examples/jsm/libs/draco/gltf/${name}`), 'base64');
  return Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, `data:application/octet-stream;base64,${await read(name)}`])),
  );
}

/**
 * A renderer that draws the character's GLB with three.js in Chrome. `script` is the path of the page's bundle.
 * @example const renderer = await webglRenderer(analysis, await writeGlb(character), builtFile('webgl-page.js'));
 */
export async function webglRenderer(
  { character, surface }: Analysis,
  glb: Uint8Array,
  script: string,
): Promise<Renderer> {
  const browser = await launchChrome();
  try {
    const page = await browser.newPage();
    await page.addScriptTag({ content: await readFile(script, 'utf8') });
    const hidden = surface.strayMeshes.map((mesh) => character.meshes[mesh].node);
    await page.evaluate(
      (...values) => skinproof.load(...values),
      Buffer.from(glb).toString('base64'),
      hidden,
      await dracoDecoder(),
    );
    return {
      draw: async ({ matrices, morphWeights }: Pose, cameras: readonly Camera[], size: number): Promise<Image[]> => {
        const view: PageView = {
          joints: character.joints.map(({ node, bind }, joint) => [node, multiply(matrices[joint], bind)]),
          morphs: [...(morphWeights ?? [])],
          cameras: cameras.map((camera) => ({ ...camera, clip: Math.min(camera.clip, Number.MAX_VALUE) })),
          size,
        };
        const uris = await page.evaluate((wanted) => skinproof.draw(wanted), view);
        return uris.map((uri) => decodePng(Buffer.from(uri.slice(uri.indexOf(',')), 'base64')));
      },
      close: (): Promise<void> => browser.close(),
    };
  } catch (error) {
    await browser.close();
    throw inputError(
      'unavailable',
      (option) =>
        `three.js could not draw it (${(error as Error).message.split('\n')[0]}). Leave out ${option('renderer')}.`,
    );
  }
}
