// The kernels and constants that `scripts/kernel-bindings.mjs` writes typed bindings for.
export { BLIND_VERTEX, lookForBones, MAX_TIES, measureAhead, SHEET_VERTEX, SOLID_VERTEX } from './anatomy/visibility';
export { buildBvh, refitBvh } from './geometry/bvh-build';
export { BVH_STACK_DEPTH, castRay, nearestPoint, useBvh } from './geometry/bvh-query';
export { groupByKey } from './geometry/groups';
export { addToDiagonal, assembleLaplacian, cotangentWeights, edgeLengths, subMatrix } from './geometry/laplacian';
export { areaNormals, normalizeAll, vertexNormals } from './geometry/normals';
export { orientOutward } from './geometry/orient';
export { findBox, findCoincident, selectPoints, toUnitCube } from './geometry/points';
export { listSegments, measureSegments } from './geometry/segments';
export { areaOfKinds, findShells, materialRuns, measureAreas } from './geometry/shells';
export { solveSparse } from './geometry/solve';
export { factorSymbolically } from './geometry/symbolic-factor';
export { buildTopology, indicesOfKeys, pickIndices, shiftIndices, trianglesAmong } from './geometry/topology';
export { weld } from './geometry/weld';
export {
  findRigidBodies,
  findRisen,
  measureGaps,
  tallyCollapse,
  tallyCrease,
  tallySlip,
  tallyStretch,
  tallyVolume,
  useDeformedMesh,
} from './metrics/deformation';
export { drawViews } from './renders/raster';
export { skinLinear, skinPoints } from './rig/skinning';
export { findUnweightedVertex, limitWeights, pickWeights, weightedTriangles, weightsOfTriplets } from './rig/weights';
export { allocate, beginCall, keepAllocated, lastFailure, OUT_OF_BOUNDS, OUT_OF_MEMORY } from './runtime/list';
export {
  addCollapseGradient,
  addEdgeGradient,
  addSlipGradient,
  diffuseWeights,
  gatherGradient,
  poseSkin,
  SLOTS,
  stepWeights,
  useSkin,
} from './solver/fitting';
export { borrowedSources, heatSources, visibleAreas } from './solver/heat';
