#!/usr/bin/env node
import { compileKernels } from '../kernels/host.ts';
import { optimiseKernelsEarly } from './engine.ts';

optimiseKernelsEarly();
// V8's baseline compiler is quick, and a background thread optimises the kernels while this one loads the rest.
compileKernels();
const { runProgram } = await import('./program.ts');
await runProgram();
