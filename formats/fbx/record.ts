import { inputError } from '../../core/errors.ts';

/** One value of a record. `stored` is how a binary file had it, type code included, and is written back as it is. */
export interface Field {
  read(): number | bigint | string | ArrayLike<number> | BigInt64Array;
  readonly stored?: Uint8Array;
}

/** A named list of fields, with nested records. It may be a view that gives new objects each time, and cannot be spread. */
export interface FbxRecord {
  readonly name: string;
  readonly fields: readonly Field[];
  readonly children: readonly FbxRecord[];
  /** A binary record may end in an empty list of children, and readers tell some kinds by that. */
  readonly hasList?: boolean;
}

/** A parsed file. Its version is in thousandths, such as 7400. */
export interface FbxFile {
  readonly version: number;
  readonly root: FbxRecord;
  /** The first 16 bytes of a binary file's footer. An ASCII file has none. */
  readonly footer?: Uint8Array;
}

/**
 * Refuses a version that is not read.
 * @example requireVersion(7400);
 */
export function requireVersion(version: number): void {
  if (version >= 7100 && version < 8000) return;
  throw inputError(
    'invalid-file',
    `It is FBX version ${(version / 1000).toFixed(1)}, and 7.1 to 7.7 are read. Open it in a 3D program and save it as FBX 2013 or later.`,
  );
}

/**
 * The first nested record of a name.
 * @example const objects = childOf(file.root, 'Objects');
 */
export function childOf(record: FbxRecord | undefined, name: string): FbxRecord | undefined {
  return record?.children.find((child) => child.name === name);
}

/**
 * A copy of a record with other nested records.
 * @example const emptied = withChildren(cluster, []);
 */
export function withChildren({ name, fields, hasList }: FbxRecord, children: readonly FbxRecord[]): FbxRecord {
  return { name, fields, hasList, children };
}

/**
 * A field as text; empty where there is none.
 * @example const id = textAt(record, 0);
 */
export function textAt(record: FbxRecord | undefined, field: number = 0): string {
  return String(record?.fields[field]?.read() ?? '');
}

/**
 * The array in a child record; empty where there is none.
 * @example const points = numbersIn(geometry.record, 'Vertices');
 */
export function numbersIn(record: FbxRecord | undefined, name: string): ArrayLike<number> {
  const value = childOf(record, name)?.fields[0]?.read();
  return value instanceof BigInt64Array ? Float64Array.from(value, Number) : typeof value === 'object' ? value : [];
}
