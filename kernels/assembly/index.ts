// The kernels and constants that `scripts/kernel-bindings.mjs` writes typed bindings for.

export { findPlainImages, keepMutual, matchImages } from './anatomy/mirror-map';
export {
  areaOnBones,
  chooseOwners,
  distancesToOwners,
  findRimOfSeen,
  measureDepths,
  measureShellsAtHead,
} from './anatomy/segmentation';
export { BLIND_VERTEX, lookForBones, MAX_TIES, measureAhead, SHEET_VERTEX, SOLID_VERTEX } from './anatomy/visibility';
export { castRays, nearestPoints } from './geometry/bvh-batch';
export { buildBvh, groupTriangles, refitBvh } from './geometry/bvh-build';
export { BVH_STACK_DEPTH, castRay, nearestPoint, useBvh } from './geometry/bvh-query';
export { groupByKey, sumByKey } from './geometry/groups';
export {
  addToDiagonal,
  cotangentLaplacian,
  edgeLengths,
  subMatrix,
} from './geometry/laplacian';
export { areaNormals, normalizeAll, vertexNormals } from './geometry/normals';
export { orientOutward } from './geometry/orient';
export {
  findBox,
  findCoincident,
  findOutside,
  reflectPoints,
  relativeTo,
  selectPoints,
  toUnitCube,
} from './geometry/points';
export { listSegments, measureSegments } from './geometry/segments';
export { areaOfKinds, findShells, materialRuns, measureAreas, shareAreasAmongEdges } from './geometry/shells';
export { nearestSeeds } from './geometry/shortest-paths';
export { solveSparse } from './geometry/solve';
export { descendingOrder } from './geometry/sorting';
export { factorSymbolically } from './geometry/symbolic-factor';
export {
  buildTopology,
  indicesOfKeys,
  pickIndices,
  shiftIndices,
  trianglesAmong,
  trianglesRound,
} from './geometry/topology';
export { distanceTransform, gridDistances } from './geometry/voxel-distances';
export { fillHidden, voxelise } from './geometry/voxels';
export { weld } from './geometry/weld';
export {
  measureGaps,
  setPose,
  setRestPose,
  tallyCollapse,
  tallyCrease,
  tallyStretch,
  tallyVolume,
  useDeformedMesh,
} from './metrics/deformation';
export { findLeadingSleeve, findSleeves } from './metrics/following';
export { findEdgesAcross, sumBend } from './metrics/hinges';
export {
  findRaised,
  HOME_ANYWHERE,
  HOME_AT_JOINT,
  HOME_LOOSELY,
  HOME_NEARBY,
  HOME_ON_ITS_SIDE,
} from './metrics/islands';
export { aimProbes, findRisen, tallySlip } from './metrics/layers';
export { findSlices, findSpikes, tallyMisweights, tallyPinch } from './metrics/misweights';
export { findAsymmetric, findHeld, heldAreas, sumByJoint, useRestMesh } from './metrics/rest-mesh';
export { drawViews } from './renders/raster';
export { meanSeparations, skinLinear, skinPoints } from './rig/skinning';
export {
  distinctJoints,
  findUnweightedVertex,
  fitWeightsForFile,
  limitWeights,
  pickWeights,
  weightedTriangles,
  weightsOfTriplets,
} from './rig/weights';
export { allocate, beginCall, keepAllocated, lastFailure, OUT_OF_BOUNDS, OUT_OF_MEMORY } from './runtime/list';
export { carryWeights, smoothOnce } from './solver/blending';
export {
  addCollapseGradient,
  addEdgeGradient,
  addPenetrationGradient,
  addSlipGradient,
  diffuseWeights,
  gatherGradient,
  poseSkin,
  SLOTS,
  stepWeights,
  useSkin,
} from './solver/fitting';
export { borrowedSources, heatSources, visibleAreas } from './solver/heat';
export { diffuseBriefly } from './solver/short-diffusion';
