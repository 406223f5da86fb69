import type { Command } from 'commander';
import { counted } from '../core/wording.ts';
import { addEditCommand } from './editing.ts';
import { commonOptions, type Flags, print } from './session.ts';

/**
 * Adds `convert`.
 * @example addConvertCommand(program);
 */
export function addConvertCommand(program: Command): void {
  addEditCommand(program, 'convert <file>', 'write the character as .glb, .gltf, .vrm or .fbx').action(
    async (file: string, flags: Flags) => {
      const { convert } = await import('../commands/convert.ts');
      const { output } = flags;
      const { meshes, joints, clips, notes } = await convert(file, output, await commonOptions(flags));
      const contents = `${counted(meshes, 'mesh', 'meshes')}, ${counted(joints, 'joint')} and ${counted(clips, 'clip')}`;
      print(flags, { ok: true, file, output, meshes, joints, clips, notes }, [
        ...notes,
        `Wrote ${output}, with ${contents}`,
      ]);
    },
  );
}
