// Compiles the AssemblyScript kernels into a module that holds them as text, so that they load without a file.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { generateBindings } from './kernel-bindings.mjs';

const HEADER = '// Generated from kernels/assembly by scripts/build-kernels.mjs.\n';

function writeGenerated(name, text) {
  mkdirSync('kernels/generated', { recursive: true });
  writeFileSync(`kernels/generated/${name}.ts`, HEADER + text);
}

async function compile(name, ...extraFlags) {
  const asc = await import('assemblyscript/asc');
  let binary;
  const flags = ['-O3', '--runtime', 'stub', '--enable', 'simd', '--use', 'abort=', ...extraFlags];
  const { error, stderr } = await asc.main(['kernels/assembly/index.ts', '--outFile', 'kernels.wasm', ...flags], {
    writeFile: (_name, contents) => {
      binary = contents;
    },
  });
  if (error) throw new Error(`The kernels did not compile:\n${stderr}`);
  // As 32-bit words, which the engine turns into bytes far sooner than a loop decodes text.
  const words = new Int32Array(Math.ceil(binary.length / 4));
  new Uint8Array(words.buffer).set(binary);
  writeGenerated(
    name,
    `export const KERNEL_WORDS: string = '[${words}]';\nexport const KERNEL_BYTES: number = ${binary.length};\n`,
  );
  return new WebAssembly.Module(binary);
}

/** Compiling is most of the build, so it is skipped while nothing that it reads has changed. */
export async function buildKernels() {
  const inputs = globSync(['kernels/assembly/**', 'scripts/*kernel*.mjs', 'package-lock.json']).sort();
  const hash = createHash('sha256').update(JSON.stringify(inputs.map((file) => [file, readFileSync(file, 'utf8')])));
  const [stamp, digest] = ['kernels/generated/inputs.sha256', hash.digest('hex')];
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;
  rmSync(stamp, { force: true });
  const sources = generateBindings(await compile('binary', '--noAssert'));
  for (const [name, text] of Object.entries(sources)) writeGenerated(name, text);
  writeFileSync(stamp, digest);
}

/** The same kernels with every array access checked, which `npm run test:checked` runs the unit tests on. */
export async function buildCheckedKernels() {
  await compile('binary-checked');
}
