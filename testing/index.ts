// The entry point `skinproof/testing`, for property tests of exporters and weight code.
export {
  type CharacterConstraints,
  characters,
  influences,
  invalidInfluences,
  poses,
  skeletons,
} from './arbitraries.ts';
export {
  buildCharacter,
  type CharacterData,
  type Influence,
  influencesOf,
  type JointData,
  mapInfluences,
  skin,
  weightsFrom,
} from './arrays.ts';
export { fromBytes, toGlb } from './bytes.ts';
export {
  assertInfluenceLimit,
  assertRigidMotion,
  assertSeamsClosed,
  assertSymmetric,
  assertValidWeights,
} from './invariants.ts';
