// The entry point of the script that holds the whole command. A module in it is evaluated when it is first imported.

/**
 * Runs the command in `process.argv`.
 * @example await loadBundle().runCommand();
 */
export async function runCommand(): Promise<void> {
  await (await import('./program.ts')).runProgram();
}

/**
 * Serves the tasks of a worker pool.
 * @example await loadBundle().runWorker();
 */
export async function runWorker(): Promise<void> {
  await import('../commands/io/worker.ts');
}
