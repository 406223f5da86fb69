import { childOf, type FbxFile, type FbxRecord, textAt } from './record.ts';

/** A record of the `Objects` section. */
export interface FbxObject {
  readonly id: string;
  /** Such as Model, and such as LimbNode. */
  readonly kind: string;
  readonly subkind: string;
  readonly name: string;
  readonly record: FbxRecord;
}

interface Link {
  readonly object: FbxObject;
  readonly property: string;
}

/**
 * The objects of a file, and how they are connected.
 * @example const materials = new FbxObjects(file).childrenOf(model, 'Material');
 */
export class FbxObjects {
  readonly all: readonly FbxObject[];
  private readonly below: Map<string, Link[]> = new Map();
  private readonly above: Map<string, Link[]> = new Map();
  private readonly templates: Map<string, FbxRecord | undefined>;
  /** The entries of each record that a property has been asked of, by name. */
  private readonly entries: Map<FbxRecord | undefined, Map<string, FbxRecord>> = new Map();

  constructor(readonly file: FbxFile) {
    this.all = (childOf(file.root, 'Objects')?.children ?? []).map((record) => {
      // A binary file has "Name\0\1Class", an ASCII one "Class::Name".
      const label = textAt(record, 1);
      const name = label.includes('\0') ? label.split('\0')[0] : label.replace(/^\w*::/, '');
      return { id: textAt(record), kind: record.name, subkind: textAt(record, 2), name, record };
    });
    const byId = new Map(this.all.map((object) => [object.id, object]));
    for (const connection of childOf(file.root, 'Connections')?.children ?? []) {
      const [child, parent, property] = [
        byId.get(textAt(connection, 1)),
        byId.get(textAt(connection, 2)),
        textAt(connection, 3),
      ];
      if (!child || !parent) continue;
      for (const [links, from, object] of [
        [this.below, parent, child],
        [this.above, child, parent],
      ] as const) {
        if (!links.get(from.id)?.push({ object, property })) links.set(from.id, [{ object, property }]);
      }
    }
    this.templates = new Map(
      childOf(file.root, 'Definitions')?.children.map((type) => [textAt(type), childOf(type, 'PropertyTemplate')]),
    );
  }

  private entryOf(record: FbxRecord | undefined, name: string): FbxRecord | undefined {
    let entries = this.entries.get(record);
    if (!entries) {
      // Of two entries with one name, the first counts.
      entries = new Map(
        childOf(record, 'Properties70')
          ?.children.toReversed()
          .map((entry) => [textAt(entry), entry]),
      );
      this.entries.set(record, entries);
    }
    return entries.get(name);
  }

  private valuesOf(record: FbxRecord | undefined, name: string): number[] | undefined {
    return this.entryOf(record, name)
      ?.fields.slice(4)
      .map((field) => Number(field.read()));
  }

  /** The objects of a kind that are connected to this one, through the given property or through any. */
  childrenOf(object: FbxObject | undefined, kind: string, property?: string): FbxObject[] {
    return (this.below.get(object?.id ?? '') ?? [])
      .filter((link) => link.object.kind === kind && (property ?? link.property) === link.property)
      .map((link) => link.object);
  }

  parentsOf(object: FbxObject, kind: string): Link[] {
    return (this.above.get(object.id) ?? []).filter((link) => link.object.kind === kind);
  }

  property(object: FbxObject, name: string): number[] | undefined {
    return this.valuesOf(object.record, name) ?? this.valuesOf(this.templates.get(object.kind), name);
  }

  text(object: FbxObject, name: string): string {
    return textAt(this.entryOf(object.record, name), 4);
  }

  setting(name: string): number | undefined {
    return this.valuesOf(childOf(this.file.root, 'GlobalSettings'), name)?.[0];
  }
}
