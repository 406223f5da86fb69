// The numbers by which glTF names WebGL's enumerations.

/** The `componentType` of an accessor. */
export const COMPONENT = {
  byte: 5120,
  unsignedByte: 5121,
  short: 5122,
  unsignedShort: 5123,
  unsignedInt: 5125,
  float: 5126,
} as const;

/** The `mode` of a primitive. Those below `triangles` are points and lines. */
export const MODE = { points: 0, triangles: 4, triangleStrip: 5 } as const;

/** The `target` of a buffer view that holds vertex attributes. */
export const ARRAY_BUFFER = 34962;
/** The `target` of a buffer view that holds indices. */
export const ELEMENT_ARRAY_BUFFER = 34963;
