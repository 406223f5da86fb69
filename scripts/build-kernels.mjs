// Compiles the AssemblyScript kernels into a module that holds them as text, so that they load without a file.
import { writeFileSync } from 'node:fs';
import asc from 'assemblyscript/asc';

export async function buildKernels() {
  let binary;
  const flags = ['-O3', '--runtime', 'stub', '--enable', 'simd', '--noAssert', '--use', 'abort='];
  const { error, stderr } = await asc.main(['geometry/assembly/index.ts', '--outFile', 'kernels.wasm', ...flags], {
    writeFile: (_name, contents) => {
      binary = contents;
    },
  });
  if (error) throw new Error(`The kernels did not compile:\n${stderr}`);
  const text = Buffer.from(binary).toString('base64');
  writeFileSync('geometry/kernel-binary.ts', `export const KERNEL_BINARY: string = '${text}';\n`);
}
