import type { Command } from 'commander';
import { counted } from '../core/wording.ts';
import { INFLUENCE_CAP } from '../solver/cleanup/edit-scope.ts';
import { describeChains, describeCuts, describeLoops } from '../solver/mesh-edits/describe.ts';
import type { MeshGrowth } from '../solver/mesh-edits/growth.ts';
import { REFINE_OPTIONS, SEPARATE_OPTIONS } from '../solver/mesh-edits/options.ts';
import { addEdit, addEditCommand } from './editing.ts';

const loadEdits = (): Promise<typeof import('../commands/mesh-edits.ts')> => import('../commands/mesh-edits.ts');

function describeGrowth({ mesh, addedVertices, addedTriangles }: MeshGrowth): string {
  return `${mesh}: added ${counted(addedVertices, 'vertex', 'vertices')} and ${counted(addedTriangles, 'triangle')}`;
}

/**
 * Adds `separate`, `refine` and `chains`.
 * @example addMeshEditCommands(program);
 */
export function addMeshEditCommands(program: Command): void {
  addEdit(
    addEditCommand(program, 'separate <file>', 'cut fused fingers and limbs apart, and close the cuts'),
    SEPARATE_OPTIONS,
    async () => (await loadEdits()).separate,
    ({ cuts, growth }) => ({ json: { cuts, growth }, lines: [...describeCuts(cuts), ...growth.map(describeGrowth)] }),
  );
  addEdit(
    addEditCommand(program, 'refine <file>', 'add edge loops at joints that have too few'),
    REFINE_OPTIONS,
    async () => (await loadEdits()).refine,
    ({ refined, growth }) => ({
      json: { refined, growth },
      lines: [...describeLoops(refined), ...growth.map(describeGrowth)],
    }),
  );
  addEdit(
    addEditCommand(program, 'chains <file>', 'add and weight bone chains for skirts, coats, capes and long hair'),
    INFLUENCE_CAP,
    async () => (await loadEdits()).chains,
    ({ chains }) => ({ json: { chains }, lines: describeChains(chains) }),
  );
}
