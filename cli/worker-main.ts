import { loadBundle } from './load-bundle.ts';

await loadBundle().runWorker();
