// The models of a file as plain nodes, whose children inherit their whole transform as in glTF.
import { decompose, NO_ROTATION, type Trs } from '../../core/transform.ts';
import { ORIGIN, pointAt, type Vec3 } from '../../core/vector.ts';
import { parentsFirst, type SceneNode } from '../../rig/character.ts';
import { requireTree, requireWithin } from '../limits.ts';
import type { FbxObject, FbxObjects } from './objects.ts';
import { numbersIn } from './record.ts';
import { localTransformOf, product, reciprocal, TRS_PROPERTIES, vectorOf, worldMatrixOf } from './transforms.ts';

/** The values of `InheritType`. The last is Maya's segment scale compensation. */
export const INHERIT = { scaleByAxis: 0, whole: 1, notParentScale: 2 } as const;
const BONE_KINDS = ['LimbNode', 'Limb', 'Root'];
/** Scales that differ by less than this fraction count as one. */
const SCALE_TOLERANCE = 1e-3;
/** A scale that a child undoes may not be zero. */
const LEAST_SCALE = 1e-6;

/** The nine values of `TRS_PROPERTIES` of each model, at some moment. */
export type ValuesOf = (model: number) => readonly number[];

/** Whether a model's three scales are equal at rest and at every key of every clip. */
function hasUniformScale(objects: FbxObjects, model: FbxObject): boolean {
  const rest = vectorOf(objects, model, 'Lcl Scaling');
  const keyed = objects.childrenOf(model, 'AnimationCurveNode', 'Lcl Scaling').map((channel) =>
    [...'XYZ'].map((letter, axis) => {
      const values = numbersIn(
        objects.childrenOf(channel, 'AnimationCurve', `d|${letter}`)[0]?.record,
        'KeyValueFloat',
      );
      return values.length > 0 ? values : [rest[axis]];
    }),
  );
  return [rest.map((value) => [value]), ...keyed].every((axes) => {
    for (let key = 0; axes.some(({ length }) => key < length); key++) {
      const [x, y, z] = axes.map((values) => values[Math.min(key, values.length - 1)]);
      if (Math.max(Math.abs(y - x), Math.abs(z - x)) > SCALE_TOLERANCE * Math.abs(x)) return false;
    }
    return true;
  });
}

/**
 * The models come first among the nodes. Then comes one above all others, which holds the file's units and axes. A model
 * that does not inherit an uneven scale as it is gets one more node above it, which undoes that scale.
 * `asFirst` reads as the first release did, which knew neither `InheritType` nor `RotationActive`.
 * @example const { nodes } = new FbxHierarchy(objects, false);
 */
export class FbxHierarchy {
  readonly models: readonly FbxObject[];
  readonly indexOf: ReadonlyMap<FbxObject, number>;
  readonly nodes: readonly SceneNode[];
  /** For each model, the values of its `TRS_PROPERTIES` at rest. */
  readonly rest: readonly (readonly number[])[];
  /** For each model, the others whose scales its transform depends on, from its parent upward. */
  readonly scaleSources: readonly (readonly number[])[];
  private readonly parents: readonly number[];
  private readonly inherits: readonly number[];
  private readonly locals: readonly ((values: readonly number[]) => Trs)[];
  private readonly compensators: Map<number, number> = new Map();
  private readonly undone: ReadonlySet<number>;

  constructor(
    readonly objects: FbxObjects,
    asFirst: boolean,
  ) {
    const models = objects.all.filter(({ kind }) => kind === 'Model');
    this.models = models;
    this.indexOf = new Map(models.map((model, index) => [model, index]));
    this.parents = models.map((model) => {
      const link = objects.parentsOf(model, 'Model').find(({ property }) => property === '');
      return (link && this.indexOf.get(link.object)) ?? -1;
    });
    requireTree([...this.parents.map((parent) => (parent < 0 ? models.length : parent)), -1]);
    this.inherits = models.map((model, index) =>
      asFirst || this.parents[index] < 0
        ? INHERIT.whole
        : (objects.property(model, 'InheritType')?.[0] ?? INHERIT.whole),
    );
    this.rest = models.map((model) => TRS_PROPERTIES.flatMap((name) => vectorOf(objects, model, name)));
    this.locals = models.map((model) => localTransformOf(objects, model, asFirst));
    this.scaleSources = this.findScaleSources();
    this.undone = new Set(this.scaleSources.flat());
    requireWithin('nodes', models.length + this.compensators.size);
    const nodes: SceneNode[] = [];
    nodes[models.length] = { name: 'Scene', parent: -1, ...decompose(worldMatrixOf(objects)) };
    models.forEach(({ name }, model) => {
      const parent = this.parents[model] < 0 ? models.length : this.parents[model];
      const compensator = this.compensators.get(model);
      for (const [node, trs] of this.transformsOf(model, (each) => this.rest[each]))
        nodes[node] =
          node === model
            ? { name, parent: compensator ?? parent, ...trs }
            : { name: `${name}_unscaled`, parent, ...trs };
    });
    this.nodes = nodes;
  }

  private findScaleSources(): number[][] {
    const { objects, models, parents, inherits } = this;
    const uniform: boolean[] = [];
    const isUniform = (model: number): boolean => {
      uniform[model] ??= hasUniformScale(objects, models[model]);
      return uniform[model];
    };
    // The models whose scales act along a model's own axes, beside its own.
    const alongAxes: number[][] = models.map(() => []);
    const sources: number[][] = models.map(() => []);
    for (const model of parentsFirst(parents)) {
      const [parent, inherit] = [parents[model], inherits[model]];
      if (inherit !== INHERIT.scaleByAxis && inherit !== INHERIT.notParentScale) continue;
      const ofParent = [parent, ...alongAxes[parent]];
      alongAxes[model] = inherit === INHERIT.scaleByAxis ? ofParent : alongAxes[parent];
      if (!ofParent.every(isUniform)) {
        sources[model] = ofParent;
        this.compensators.set(model, models.length + 1 + this.compensators.size);
      } else if (inherit === INHERIT.notParentScale) sources[model] = [parent];
    }
    return sources;
  }

  private scaleOf(model: number, valuesOf: ValuesOf): Vec3 {
    const scale = valuesOf(model).slice(6);
    return pointAt(
      this.undone.has(model) ? scale.map((value) => (Math.abs(value) < LEAST_SCALE ? LEAST_SCALE : value)) : scale,
      0,
    );
  }

  /** The transform of a model's node, and that of the node which undoes its parent's scale, if it has one. */
  transformsOf(model: number, valuesOf: ValuesOf): [number, Trs][] {
    const local = { ...this.locals[model](valuesOf(model)), scale: this.scaleOf(model, valuesOf) };
    const scales = this.scaleSources[model].map((source) => this.scaleOf(source, valuesOf));
    if (scales.length === 0) return [[model, local]];
    const compensator = this.compensators.get(model);
    if (compensator === undefined) return [[model, { ...local, scale: product(local.scale, reciprocal(scales[0])) }]];
    const inherited = this.inherits[model] === INHERIT.scaleByAxis ? scales : scales.slice(1);
    return [
      [
        compensator,
        { translation: local.translation, rotation: NO_ROTATION, scale: reciprocal(scales.reduce(product)) },
      ],
      [model, { translation: ORIGIN, rotation: local.rotation, scale: inherited.reduce(product, local.scale) }],
    ];
  }

  isBone(model: number): boolean {
    return BONE_KINDS.includes(this.models[model].subkind);
  }

  /** A hidden group hides what is in it. A hidden bone does not, because riggers hide skeletons and not their props. */
  isVisible(model: number): boolean {
    const isOn = (name: string, of: number): boolean => this.objects.property(this.models[of], name)?.[0] !== 0;
    for (let at = model; at >= 0; at = isOn('Visibility Inheritance', at) ? this.parents[at] : -1)
      if (!isOn('Visibility', at) && (at === model || !this.isBone(at))) return false;
    return true;
  }
}
