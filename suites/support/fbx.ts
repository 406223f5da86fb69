// Small ASCII FBX files, in metres.
import { IDENTITY } from '../../core/transform.ts';
import { parseAscii } from '../../formats/fbx/ascii.ts';
import { doubleField, fieldOf, packBinary } from '../../formats/fbx/pack.ts';
import { TICKS_PER_SECOND } from '../../formats/fbx/time.ts';

export const array = (name, values) => `${name}: *${values.length} { a: ${values} }`;
export const properties = (values) =>
  `Properties70: { ${Object.entries(values)
    .map(([name, value]) => `P: "${name}", "", "", "", ${value}`)
    .join('\n')} }`;
export const ticks = (seconds) => Math.round(seconds * TICKS_PER_SECOND);

/** Each method adds an object under its parent, and returns its ID. */
export class AsciiFbx {
  objects = [];
  links = [];
  curveNodes = new Map();

  add(kind, name, subkind, body, parent = 0, property = undefined) {
    const id = this.objects.push(`${kind}: ${this.objects.length + 1}, "${kind}::${name}", "${subkind}" { ${body} }`);
    this.link(id, parent, property);
    return id;
  }

  link(child, parent, property = undefined) {
    this.links.push(property ? `C: "OP",${child},${parent},"${property}"` : `C: "OO",${child},${parent}`);
  }

  model(name, kind, values = {}, parent = 0) {
    return this.add('Model', name, kind, properties(values), parent);
  }

  /** A unit square in the XY plane that faces +Z. */
  square(model) {
    const points = array('Vertices', [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0]);
    return this.add('Geometry', '', 'Mesh', `${points} ${array('PolygonVertexIndex', [0, 1, 2, ~3])}`, model);
  }

  /** `columns` are pairs of a bone, which is bound at the origin, and its weight on each point. */
  skin(geometry, columns, body = '') {
    const skin = this.add('Deformer', '', 'Skin', body, geometry);
    const matrices = `${array('Transform', IDENTITY)} ${array('TransformLink', IDENTITY)}`;
    for (const [bone, weights] of columns) {
      const arrays = `${array('Indexes', [...weights.keys()])} ${array('Weights', weights)}`;
      this.link(bone, this.add('Deformer', '', 'Cluster', `${arrays} ${matrices}`, skin));
    }
  }

  /** A channel whose shapes each lift the first point along Z, as pairs of a percentage and a height. */
  channel(geometry, name, percent, ...shapes) {
    const stops = array(
      'FullWeights',
      shapes.map(([stop]) => stop),
    );
    const deformer = this.add('Deformer', '', 'BlendShape', '', geometry);
    const channel = this.add('Deformer', name, 'BlendShapeChannel', `DeformPercent: ${percent} ${stops}`, deformer);
    for (const [, height] of shapes)
      this.add('Geometry', name, 'Shape', `${array('Indexes', [0])} ${array('Vertices', [0, 0, height])}`, channel);
    return channel;
  }

  /** Returns the ID of its first layer. */
  stack(name, values = {}) {
    return this.add('AnimationLayer', '', '', '', this.add('AnimationStack', name, '', properties(values)));
  }

  /** Each key is its time, its value, its flags, and the four words of its data. */
  curve(layer, target, property, component, keys) {
    const key = [layer, target, property].join();
    if (!this.curveNodes.has(key)) {
      this.curveNodes.set(key, this.add('AnimationCurveNode', '', '', '', target, property));
      this.link(this.curveNodes.get(key), layer);
    }
    const node = this.curveNodes.get(key);
    const words = keys.flatMap(([, , , [right = 0, nextLeft = 0, weights = 0] = []]) => [
      ...new Int32Array(Float32Array.of(right, nextLeft).buffer),
      weights,
      0,
    ]);
    const body = [
      array(
        'KeyTime',
        keys.map(([time]) => ticks(time)),
      ),
      array(
        'KeyValueFloat',
        keys.map(([, value]) => value),
      ),
      array(
        'KeyAttrFlags',
        keys.map(([, , flags = 4]) => flags),
      ),
      array('KeyAttrDataFloat', words),
      array(
        'KeyAttrRefCount',
        keys.map(() => 1),
      ),
    ];
    this.add('AnimationCurve', '', '', body.join(' '), node, `d|${component}`);
  }

  /** The same as a binary file, which is patched where an ASCII one is written anew. */
  asBinary() {
    const file = parseAscii(this.bytes);
    const stored = (value) =>
      typeof value === 'number' && !Number.isInteger(value) ? doubleField(value) : fieldOf(value);
    const copy = ({ name, fields, children }) => ({
      name,
      fields: fields.map((field) => stored(field.read())),
      children: children.map(copy),
    });
    return packBinary({ ...file, root: copy(file.root) });
  }

  get bytes() {
    return Buffer.from(`; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
GlobalSettings: { ${properties({ UnitScaleFactor: 100 })} }
Objects: { ${this.objects.join('\n')} }
Connections: { ${this.links.join('\n')} }`);
  }
}
