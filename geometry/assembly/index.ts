export { factorBlocks, solveEight, useFactor } from './cholesky';
export { addCollapse, gatherSlopes, poseSkin, pullEdges, pullTies, stepWeights, useSkin } from './fitting';
export { dissect } from './ordering';
export { listSegments, measureSegments } from './segments';
export { skinLinear } from './skinning';
export { buildTree, fitBoxes } from './tree-build';
export { castRay, nearestPoint, useTree } from './tree-query';
