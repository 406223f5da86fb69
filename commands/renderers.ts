import type { Analysis } from '../anatomy/analysis.ts';
import { asFirstConverted } from '../formats/conversion.ts';
import { writeGlb } from '../formats/gltf/write.ts';
import type { RendererName } from '../renders/shots.ts';
import { type Renderer, rasterRenderer } from '../renders/shots.ts';
import { builtFile } from './io/built-files.ts';

/**
 * Starts a renderer, which the caller closes. `notes` say where its skinning differs from that of the metrics.
 * @example const { renderer, notes } = await openRenderer(analysis, 'webgl');
 */
export async function openRenderer(
  analysis: Analysis,
  name: RendererName = 'raster',
): Promise<{ renderer: Renderer; notes: string[] }> {
  if (name === 'raster') return { renderer: rasterRenderer(analysis), notes: [] };
  const { webglDifferences, webglRenderer } = await import('../renders/webgl.ts');
  const { character, options } = analysis;
  const drawn = options.measuresVersion === 1 ? asFirstConverted(character) : character;
  return {
    renderer: await webglRenderer(analysis, await writeGlb(drawn), builtFile('webgl-page.js')),
    notes: webglDifferences(analysis),
  };
}
