// Compiles the AssemblyScript kernels into a module that holds them as text, so that they load without a file.
import { writeFileSync } from 'node:fs';
import asc from 'assemblyscript/asc';

export async function buildKernels() {
  let binary;
  const flags = ['-O3', '--runtime', 'stub', '--enable', 'simd', '--noAssert', '--use', 'abort='];
  const { error, stderr } = await asc.main(['kernels/assembly/index.ts', '--outFile', 'kernels.wasm', ...flags], {
    writeFile: (_name, contents) => {
      binary = contents;
    },
  });
  if (error) throw new Error(`The kernels did not compile:\n${stderr}`);
  const names = WebAssembly.Module.exports(new WebAssembly.Module(binary))
    .filter(({ kind }) => kind === 'function')
    .map(({ name }) => `'${name}'`);
  // As 32-bit words, which the engine turns into bytes far sooner than a loop decodes text.
  const words = new Int32Array(Math.ceil(binary.length / 4));
  new Uint8Array(words.buffer).set(binary);
  writeFileSync(
    'kernels/kernel-binary.ts',
    `export type KernelName = ${names.join(' | ')};\nexport const KERNEL_WORDS: string = '[${words}]';\nexport const KERNEL_BYTES: number = ${binary.length};\n`,
  );
}
