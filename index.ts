// The public API for Node.js. Characters are immutable: an operation that changes one returns a new one.
export type { Markers } from './anatomy/markers.ts';
export { type AnimatedCharacter, type AnimateOptions, animate } from './commands/animate.ts';
export { blenderAddon } from './commands/blender/addon.ts';
export { type CheckOptions, check, type UpdateOptions, update } from './commands/check.ts';
export { type CompareOptions, type Comparison, compare } from './commands/compare.ts';
export { type Conversion, type ConvertOptions, convert } from './commands/convert.ts';
export { demo } from './commands/demo.ts';
export { type HelpersOptions, helpers } from './commands/helpers.ts';
export { type Inspection, type InspectOptions, inspect } from './commands/inspect.ts';
export { type ReadOptions, readCharacter, type WriteOptions, writeCharacter } from './commands/io/character-files.ts';
export { merge } from './commands/io/report-folder.ts';
export {
  type ChainedCharacter,
  type ChainsOptions,
  chains,
  type RefinedCharacter,
  type RefineOptions,
  refine,
  type SeparatedCharacter,
  type SeparateOptions,
  separate,
} from './commands/mesh-edits.ts';
export { type RecipeStep, run } from './commands/recipe.ts';
export { type RenderOptions, render } from './commands/render.ts';
export { type RiggedCharacter, type RigOptions, rig } from './commands/rig.ts';
export { type BindOptions, bind, type FixOptions, fingers, fix, transfer, unbind } from './commands/solve.ts';
export { bleeding, exportWeights, unweighted, weights } from './commands/weights.ts';
export type { Config } from './config/config-schema.ts';
export { type ErrorCode, InputError } from './core/errors.ts';
export type { CharacterReport, Report } from './gate/report.ts';
export type { FindingCode } from './metrics/findings/kinds.ts';
export type { Finding } from './metrics/findings/verdicts.ts';
export type { PoseMetrics } from './metrics/measure.ts';
export type { MorphTarget, VertexAttribute, VertexAttributes } from './rig/attributes.ts';
export type { Character, Clip, Joint, Mesh, SceneNode, Track } from './rig/character.ts';
export type { Material, Texture, TextureBinding } from './rig/materials.ts';
export type { Weights } from './rig/weights.ts';
export type { OperationName, OperationOptions } from './solver/cleanup/operations.ts';
export type { HelpedCharacter } from './solver/helpers/helpers.ts';
export type { TransferOptions } from './solver/transfer/transfer.ts';
export { type Studio, type StudioOptions, studio } from './studio/server.ts';
