#!/usr/bin/env node
import { compileKernels } from '../geometry/arena.ts';
import { optimiseKernelsEarly } from './engine.ts';

optimiseKernelsEarly();
// Another thread compiles the kernels while this one loads the rest, so that it is done before the work starts.
const [, { runProgram }] = await Promise.all([compileKernels(), import('./program.ts')]);
await runProgram();
