import type { Analysis } from '../anatomy/analysis.ts';
import { writeGlb } from '../formats/gltf/write.ts';
import type { RendererName } from '../renders/shots.ts';
import { type Renderer, rasterRenderer } from '../renders/shots.ts';
import { builtFile } from './io/built-files.ts';

/** A renderer, with what it has to say about where it differs from the measures. */
export async function openRenderer(
  analysis: Analysis,
  name: RendererName = 'raster',
): Promise<{ renderer: Renderer; notes: string[] }> {
  if (name === 'raster') return { renderer: rasterRenderer(analysis), notes: [] };
  const { webglDifferences, webglRenderer } = await import('../renders/webgl.ts');
  return {
    renderer: await webglRenderer(analysis, await writeGlb(analysis.character), builtFile('webgl-page.js')),
    notes: webglDifferences(analysis),
  };
}
