// Writes the typed bindings and the layout constants of the kernels from their AssemblyScript declarations.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const FOLDER = 'kernels/assembly';
/** The allocator's own exports, which only the arena calls. */
const RUNTIME = ['allocate', 'beginCall', 'keepAllocated', 'lastFailure'];
/** For each kind of list: the typed array that holds it, and what a caller may pass for it. */
const LISTS = {
  Ints: ['Int32Array', 'Integers'],
  Indices: ['Uint32Array', 'Integers'],
  Shorts: ['Int16Array', 'Int16Array'],
  Joints: ['Uint16Array', 'Uint16Array'],
  Bytes: ['Uint8Array', 'Uint8Array'],
  Floats: ['Float32Array', 'Float32Array'],
  Doubles: ['Float64Array', 'ArrayLike<number>'],
};
const SCALARS = { i32: 'Int32', f32: 'Float32', f64: 'Float64' };
const BYTES = { f64: 8, v128: 16 };
const DOC = String.raw`(/\*\*(?:(?!\*/)[\s\S])*\*/\n)?`;

function readDeclarations() {
  const files = readdirSync(FOLDER, { recursive: true }).filter((name) => name.endsWith('.ts'));
  const source = files
    .sort()
    .map((name) => readFileSync(join(FOLDER, name), 'utf8'))
    .join('\n');
  const typed = (text) =>
    [...text.replace(/\/\*.*?\*\//gs, '').matchAll(/(\w+)!?: ([\w<>]+)/g)].map(([, name, type]) => ({ name, type }));
  const functions = source.matchAll(new RegExp(String.raw`${DOC}export function (\w+)\(([^)]*)\): ([^{]+) \{`, 'g'));
  const classes = source.matchAll(/export class (\w+) \{([^}]*)\}/g);
  return {
    functions: new Map(
      [...functions].map(([, doc = '', name, list, result]) => [name, { doc, parameters: typed(list), result }]),
    ),
    classes: new Map([...classes].map(([, name, body]) => [name, withOffsets(typed(body))])),
  };
}

/** Each field is aligned to its own size. */
function withOffsets(fields) {
  let end = 0;
  return fields.map((field) => {
    const bytes = BYTES[field.type] ?? 4;
    const offset = Math.ceil(end / bytes) * bytes;
    end = offset + bytes;
    return { ...field, offset, end };
  });
}

function bindParameter(kernel, { name, type }) {
  const [kept] = /(?<=^Kept<)\w+/.exec(type) ?? [];
  const label = `'${kernel}(${name})'`;
  if (LISTS[kept])
    return { type: `KeptArray<${LISTS[kept][0]}>`, value: `host.addressOf(${name}, ${LISTS[kept][0]}, ${label})` };
  if (LISTS[type])
    return {
      type: `${LISTS[type][1]} | KeptArray<${LISTS[type][0]}>`,
      value: `host.pass(${name}, ${LISTS[type][0]}, ${label})`,
      allocates: true,
    };
  if (type === 'bool') return { type: 'boolean', value: `Number(${name})` };
  if (type === 'i32') return { type: 'number', value: `integer(${name}, ${label})` };
  if (SCALARS[type]) return { type: 'number', value: name };
  throw new Error(`The kernel ${kernel} has the parameter "${name}" of type ${type}, which has no binding.`);
}

function bindResult(kernel, declared, classes) {
  const type = declared.replace(' | null', '');
  if (type === 'void') return { type };
  if (SCALARS[type]) return { type: 'number', value: 'result' };
  if (LISTS[type]) return { type: LISTS[type][0], value: `host.copyOut(result, ${LISTS[type][0]})`, allocates: true };
  if (!classes.has(type)) throw new Error(`The kernel ${kernel} returns ${type}, which has no binding.`);
  const fields = classes.get(type).map(({ name, type: own, offset }) => {
    const read = `host.data.get${SCALARS[own] ?? 'Uint32'}((result >>> 0) + ${offset}, true)`;
    return LISTS[own]
      ? [`${name}: ${LISTS[own][0]}`, `${name}: host.copyOut(${read}, ${LISTS[own][0]})`]
      : [`${name}: number`, `${name}: ${read}`];
  });
  const [shape, object] = [0, 1].map((part) => `{ ${fields.map((field) => field[part]).join(', ')} }`);
  return type === declared
    ? { type: shape, value: object, allocates: true }
    : { type: `${shape} | undefined`, value: `result === 0 ? undefined : ${object}`, allocates: true };
}

function bindKernel(name, { doc, parameters, result: declared }, classes) {
  const inputs = parameters.map((parameter) => bindParameter(name, parameter));
  const result = bindResult(name, declared, classes);
  const allocates = [...inputs, result].some((bound) => bound.allocates);
  const call = `host.exports.${name}(${inputs.map(({ value }) => value).join(', ')})`;
  return `${doc}${name}(${inputs.map(({ type }, i) => `${parameters[i].name}: ${type}`).join(', ')}): ${result.type} {
  if (arguments.length !== ${inputs.length}) throw wrongArity('${name}', ${inputs.length}, arguments.length);
  const { host } = this;
  try {
    ${allocates ? 'host.beginCall();' : ''}
    ${result.type === 'void' ? `${call};` : `const result = ${call};\n    return ${result.value};`}
  } catch (error) {
    throw host.explain('${name}', error);
  }${allocates ? ' finally {\n    host.endCall();\n  }' : ''}
}`;
}

const constantName = (name) => name.replace(/(?<=.)[A-Z]/g, '_$&').toUpperCase();

/** The sources of `bindings.ts` and `layout.ts`, for a compiled module. */
export function generateBindings(module) {
  const { functions, classes } = readDeclarations();
  const exported = Object.entries(new WebAssembly.Instance(module).exports);
  const kernels = exported.filter(([name, value]) => typeof value === 'function' && !RUNTIME.includes(name));
  const constants = exported.filter(([, value]) => value instanceof WebAssembly.Global);
  const records = [...classes].filter(
    ([name, fields]) =>
      fields.every(({ type }) => !LISTS[type]) && !kernels.some(([kernel]) => functions.get(kernel).result === name),
  );
  const layoutOf = (fields) => {
    const unit = fields.every(({ type }) => type === 'f64') ? 8 : 4;
    return [
      `stride: ${fields.at(-1).end / unit}`,
      ...fields.map(({ name, offset }) => `${name}: ${offset / unit}`),
    ].join(', ');
  };
  return {
    bindings: `import { type Integers, integer, type KeptArray, type KernelHost, wrongArity } from '../host.ts';

export class Kernels {
constructor(private readonly host: KernelHost) {}

${kernels.map(([name]) => bindKernel(name, functions.get(name), classes)).join('\n\n')}
}
`,
    layout: `${constants.map(([name, { value }]) => `export const ${name} = ${value};`).join('\n')}

// The width of each record and the offset of each of its fields, in elements of the array that holds it.
${records.map(([name, fields]) => `export const ${constantName(name)} = { ${layoutOf(fields)} } as const;`).join('\n')}
`,
  };
}
