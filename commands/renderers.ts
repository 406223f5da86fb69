import type { Analysis } from '../anatomy/analysis.ts';
import { requireChoice } from '../core/choices.ts';
import { writeGlb } from '../formats/gltf/write.ts';
import { type Renderer, rasterRenderer } from '../renders/shots.ts';
import { builtFile } from './io/built-files.ts';

export const RENDERERS = ['raster', 'webgl'] as const;
export type RendererName = (typeof RENDERERS)[number];

/** A renderer, with what it has to say about where it differs from the measures. */
export async function openRenderer(
  analysis: Analysis,
  name: RendererName = 'raster',
): Promise<{ renderer: Renderer; notes: string[] }> {
  if (requireChoice('renderer', name, RENDERERS) === 'raster') return { renderer: rasterRenderer(analysis), notes: [] };
  const { webglDifferences, webglRenderer } = await import('../renders/webgl.ts');
  return {
    renderer: await webglRenderer(analysis, await writeGlb(analysis.character), builtFile('webgl-page.js')),
    notes: webglDifferences(analysis),
  };
}
