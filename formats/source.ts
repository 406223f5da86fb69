import { listed } from '../core/wording.ts';
import type { Character } from '../rig/character.ts';
import { successorsOf } from './changes.ts';

/** What a reader knows of a file beside the character in it. */
export interface SourceDetails {
  /** The character as it was read. */
  readonly original: Character;
  /** What the file holds and the character does not, such as "2 cameras". A new file cannot have these. */
  readonly unread: readonly string[];
  /** Reads the file again by the rules of the first release. Absent where those give the same character. */
  readonly readAsFirst?: (() => Character) | undefined;
}

/**
 * The file that a character was read from, in any format.
 * @example const isEdited = character.source instanceof Source && character.meshes !== character.source.original.meshes;
 */
export class Source implements SourceDetails {
  readonly original: Character;
  readonly unread: readonly string[];
  readonly readAsFirst: SourceDetails['readAsFirst'];

  constructor({ original, unread, readAsFirst }: SourceDetails) {
    this.original = original;
    this.unread = unread;
    this.readAsFirst = readAsFirst;
  }
}

/**
 * The note on the meshes of a file that are no part of its character, if it has any.
 * @example const notes = notesOnHidden(['Collider']);
 */
export function notesOnHidden(names: readonly string[]): string[] {
  return names.length > 0
    ? [`Meshes that are hidden, outside the scene or instanced are left alone: ${listed(names)}.`]
    : [];
}

/**
 * The same meshes, as an entry of `unread`.
 * @example const unread = [...unreadHidden(['Old body']), '2 cameras'];
 */
export function unreadHidden(names: readonly string[]): string[] {
  return names.length > 0 ? [`meshes that are not shown (${listed(names)})`] : [];
}

/**
 * The note on what a new file lacks of a character's source, if it lacks anything.
 * @example for (const note of notesOnUnread(character)) onNote(note);
 */
export function notesOnUnread({ source }: Character): string[] {
  return source instanceof Source && source.unread.length > 0
    ? [`The new file is without these parts of its source: ${source.unread.join('; ')}.`]
    : [];
}

/**
 * A character as version 1 of the measures read its file, which a baseline of that version is compared with. Meshes
 * and clips that a caller has edited stay as they are, and so does a character with another skeleton.
 * @example const earlier = new Analysis(asFirstRead(character), { measuresVersion: 1 });
 */
export function asFirstRead(character: Character): Character {
  const { source } = character;
  if (!(source instanceof Source && source.readAsFirst)) return character;
  const { original } = source;
  if (character.joints !== original.joints || character.nodes !== original.nodes) return character;
  const first = source.readAsFirst();
  const edited = character.meshes.filter((mesh) => !original.meshes.includes(mesh));
  const sameJoints =
    first.joints.length === original.joints.length &&
    first.joints.every(({ node }, joint) => node === original.joints[joint].node);
  if (edited.length > 0 && !sameJoints) return character;
  const successors = successorsOf(first.meshes, character.meshes);
  const meshes = first.meshes.flatMap((mesh, index) => {
    const successor = successors[index];
    if (successor) return edited.includes(successor) ? successor : mesh;
    return original.meshes.some(({ node }) => node === mesh.node) ? [] : mesh;
  });
  const unlessEdited = <Key extends 'clips' | 'materials' | 'skinning'>(key: Key): Character[Key] =>
    character[key] === original[key] ? first[key] : character[key];
  return {
    ...first,
    name: character.name,
    meshes: [...meshes, ...edited.filter((mesh) => !successors.includes(mesh))],
    clips: unlessEdited('clips'),
    materials: unlessEdited('materials'),
    skinning: unlessEdited('skinning'),
  };
}
