// Collects the objects and connections of a new binary FBX file, and puts the sections that readers require round them.
import { groupBy } from '../../core/numbers.ts';
import { doubleField, type FieldValue, fieldOf, packBinary } from './pack.ts';
import type { FbxRecord, Field } from './record.ts';

/** FBX 2014, which every current program reads. */
const VERSION = 7400;
const CREATOR = 'skinproof';
/** Autodesk's reader requires these three to belong together. Fixed ones also make the output repeatable. */
const STAMP = {
  time: '1970-01-01 10:00:00:000',
  fileId: '28b32aebb624ccc2bfc8b02aa92bfcf1',
  footer: 'fabcab09d0c8d466b176fb831cf7267e',
};

/** The ID of the scene's root, to which the topmost models are connected. */
export const ROOT_ID = 0n;

/**
 * A new record. A number is stored as a 32-bit integer.
 * @example const version = record('Version', [100]);
 */
export function record(
  name: string,
  values: readonly (FieldValue | Field)[],
  children: readonly FbxRecord[] = [],
): FbxRecord {
  const isField = (value: FieldValue | Field): value is Field => typeof value === 'object' && 'read' in value;
  return { name, fields: values.map((value) => (isField(value) ? value : fieldOf(value))), children };
}

/**
 * Records of one value each, by name.
 * @example const header = entries({ Version: 101, Name: 'UV0' });
 */
export function entries(values: Readonly<Record<string, FieldValue | Field>>): FbxRecord[] {
  return Object.entries(values).map(([name, value]) => record(name, [value]));
}

/** For each type of property, the label that goes with it and whether it can be animated. */
const PROPERTY_TYPES = {
  int: ['Integer', ''],
  enum: ['', ''],
  bool: ['', ''],
  KTime: ['Time', ''],
  KString: ['', ''],
  double: ['Number', ''],
  Number: ['', 'A'],
  Vector: ['', 'A'],
  Color: ['', 'A'],
  'Lcl Translation': ['', 'A'],
  'Lcl Rotation': ['', 'A'],
  'Lcl Scaling': ['', 'A'],
} as const;

/** A property: its name, its type and its values. */
export type Property = readonly [string, keyof typeof PROPERTY_TYPES, ...(number | bigint | string)[]];

/**
 * The `Properties70` record of an object.
 * @example const shading = properties(['DiffuseColor', 'Color', 1, 0, 0]);
 */
export function properties(...list: Property[]): FbxRecord {
  const children = list.map(([name, type, ...values]) => {
    const isWhole = ['int', 'enum', 'bool'].includes(type);
    const fields = values.map((value) => (typeof value === 'number' && !isWhole ? doubleField(value) : value));
    return record('P', [name, type, ...PROPERTY_TYPES[type], ...fields]);
  });
  return record('Properties70', [], children);
}

/**
 * How a binary file labels an object. Readers cut a name at a control character or a double colon.
 * @example labelOf('hips', 'Model');
 */
export function labelOf(name: string, className: string): string {
  return `${name.replace(/\p{Cc}/gu, ' ').replaceAll('::', '__')}\0\x01${className}`;
}

function header(): FbxRecord[] {
  const date = entries({ Version: 1000, Year: 1970, Month: 1, Day: 1, Hour: 10, Minute: 0, Second: 0, Millisecond: 0 });
  return [
    record(
      'FBXHeaderExtension',
      [],
      [
        ...entries({ FBXHeaderVersion: 1003, FBXVersion: VERSION, EncryptionType: 0 }),
        record('CreationTimeStamp', [], date),
        record('Creator', [CREATOR]),
      ],
    ),
    ...entries({ FileId: Buffer.from(STAMP.fileId, 'hex'), CreationTime: STAMP.time, Creator: CREATOR }),
  ];
}

/**
 * A file in centimetres, with Y up and +Z to the front, as Maya writes it and Unity and Unreal expect it.
 * @example
 * const file = new FbxBuilder();
 * file.connect(file.add('Model', labelOf('hips', 'Model'), 'LimbNode', []), ROOT_ID);
 */
export class FbxBuilder {
  /** The `Take` of each clip. */
  readonly takes: FbxRecord[] = [];
  /** Global settings beside the units and axes. */
  readonly settings: Property[] = [];
  private readonly objects: FbxRecord[] = [];
  private readonly connections: FbxRecord[] = [];

  /** Adds an object, and returns its ID. */
  add(kind: string, label: string, subkind: string, children: readonly FbxRecord[]): bigint {
    const id = BigInt(1_000_001 + this.objects.length);
    this.objects.push({ ...record(kind, [id, label, subkind], children), hasList: true });
    return id;
  }

  /** Connects an object to another, or to a property of that. Returns the first. */
  connect(child: bigint, parent: bigint, property?: string): bigint {
    this.connections.push(record('C', property ? ['OP', child, parent, property] : ['OO', child, parent]));
    return child;
  }

  pack(): Uint8Array {
    const axes = ['Coord', 'Up', 'Front'].flatMap((axis, index): Property[] => [
      [`${axis}Axis`, 'int', index],
      [`${axis}AxisSign`, 'int', 1],
    ]);
    const settings = properties(
      ...axes,
      ['OriginalUpAxis', 'int', 1],
      ['OriginalUpAxisSign', 'int', 1],
      ['UnitScaleFactor', 'double', 1],
      ['OriginalUnitScaleFactor', 'double', 1],
      ...this.settings,
    );
    const counts = [...groupBy(this.objects, ({ name }) => name)].map(([kind, own]) => [kind, own.length] as const);
    const types = [['GlobalSettings', 1] as const, ...counts].map(([kind, Count]) =>
      record('ObjectType', [kind], entries({ Count })),
    );
    const document = record('Document', [1_000_000n, 'Scene', 'Scene'], entries({ RootNode: ROOT_ID }));
    const sections = [
      record('GlobalSettings', [], [record('Version', [1000]), settings]),
      record('Documents', [], [record('Count', [1]), document]),
      record('References', []),
      record('Definitions', [], [...entries({ Version: 100, Count: this.objects.length + 1 }), ...types]),
      record('Objects', [], this.objects),
      record('Connections', [], this.connections),
      record('Takes', [], [record('Current', ['']), ...this.takes]),
    ];
    const root = record('', [], [...header(), ...sections.map((section) => ({ ...section, hasList: true }))]);
    return packBinary({ version: VERSION, root, footer: Buffer.from(STAMP.footer, 'hex') });
  }
}
