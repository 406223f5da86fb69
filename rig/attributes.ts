// What a mesh holds for its vertices beside positions and skin weights.

/** One vertex attribute, decoded only when it is read. */
export interface VertexAttribute {
  /** Components in each element, such as 2 for UVs. */
  readonly size: number;
  /** With `corner` there is one element for each entry of `Mesh.triangles` (face-varying). The default is `vertex`. */
  readonly domain?: 'vertex' | 'corner' | undefined;
  /** The packed elements. It may decode them on every call, and the result must not be changed. */
  readonly read: () => Float32Array;
}

/**
 * Attributes by their glTF semantic.
 * - `NORMAL` (3) and `TANGENT` (4, with the handedness last): unit vectors in bind-pose world space.
 * - `TEXCOORD_n` (2): V runs downward.
 * - `COLOR_n` (3 or 4): from 0 to 1.
 * - A custom attribute starts with an underscore, and is never transformed.
 */
export type VertexAttributes = Readonly<Record<string, VertexAttribute>>;

/** What a morph target has beside its position offsets. */
export interface MorphDetails {
  /** Its name, if it has one. `name` is taken: every function has it. */
  readonly targetName?: string | undefined;
  /** Its weight while no clip drives it. The default is 0. */
  readonly defaultWeight?: number | undefined;
  /** Offsets to the mesh's attributes. Those of `NORMAL` and `TANGENT` have three components, in world space. */
  readonly attributes?: VertexAttributes | undefined;
}

/** A morph target. Calling it gives the position offsets, three for each vertex, in metres in bind-pose world space. */
export interface MorphTarget extends MorphDetails {
  (): Float64Array;
}

/**
 * An attribute whose values are at hand.
 * @example const attributes = { ...mesh.attributes, TEXCOORD_1: vertexAttribute(lightmapUvs, 2) };
 */
export function vertexAttribute(values: Float32Array, size: number): VertexAttribute {
  return { size, read: (): Float32Array => values };
}

/**
 * A morph target from its position offsets, in metres. `details` may be another target, to take its name and weight.
 * @example const smile = morphTarget(() => offsets, { targetName: 'smile' });
 */
export function morphTarget(
  read: () => Float64Array,
  { targetName, defaultWeight, attributes }: MorphDetails,
): MorphTarget {
  return Object.assign((): Float64Array => read(), { targetName, defaultWeight, attributes });
}

/**
 * Each attribute replaced by what `change` makes of it.
 * @example const cleared = mapAttributes(attributes, ({ size }) => vertexAttribute(new Float32Array(size * count), size));
 */
export function mapAttributes(
  attributes: VertexAttributes | undefined,
  change: (attribute: VertexAttribute, semantic: string) => VertexAttribute,
): VertexAttributes {
  return Object.fromEntries(
    Object.entries(attributes ?? {}).map(([semantic, each]) => [semantic, change(each, semantic)]),
  );
}

/**
 * Copies the chosen elements of `size` components into `into`, in the order given.
 * @example const uvs = gatherElements(allUvs, 2, vertices, new Float32Array(2 * vertices.length));
 */
export function gatherElements<Values extends Float32Array | Float64Array>(
  values: ArrayLike<number>,
  size: number,
  chosen: ArrayLike<number>,
  into: Values,
): Values {
  for (let i = 0; i < chosen.length; i++)
    for (let c = 0; c < size; c++) into[size * i + c] = values[size * chosen[i] + c];
  return into;
}
