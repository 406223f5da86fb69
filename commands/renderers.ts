import { writeGlb } from '../formats/gltf/write.ts';
import type { Subject } from '../metrics/subject.ts';
import { type Renderer, rasterRenderer } from '../renders/shots.ts';
import { requireChoice } from '../rig/choices.ts';
import { builtFile } from './built-files.ts';

export const RENDERERS = ['raster', 'webgl'] as const;
export type RendererName = (typeof RENDERERS)[number];

/** A renderer, with what it has to say about where it differs from the measures. */
export async function openRenderer(
  subject: Subject,
  name: RendererName = 'raster',
): Promise<{ renderer: Renderer; notes: string[] }> {
  if (requireChoice('renderer', name, RENDERERS) === 'raster') return { renderer: rasterRenderer(subject), notes: [] };
  const { webglDifferences, webglRenderer } = await import('../renders/webgl.ts');
  return {
    renderer: await webglRenderer(subject, await writeGlb(subject.character), builtFile('webgl-page.js')),
    notes: webglDifferences(subject),
  };
}
