// The API between the page and the server. Every route is a POST, with a body encoded by `wire.ts`.

import type { AnyMarkers } from '../anatomy/markers.ts';
import type { RecipeStep } from '../commands/recipe.ts';
import type { JudgeOptions } from '../metrics/judge.ts';
import type { PoseAngles } from '../poses/angles.ts';
import type { Appearance } from './appearance.ts';
import type { PlainCharacter, Skin } from './skin.ts';

/** Identifies a version of a file, by its modification time, size and inode. */
export type Stamp = string;

/** The recipe steps that change more than a skin: the vertices, the joints or the clips. They run on the server, which has all of the file. */
export const REBUILD_STEPS = ['rig', 'separate', 'refine', 'chains', 'helpers', 'animate'] as const;

/** One such step, with the skin that the character had then. */
export interface Rebuild {
  readonly step: RecipeStep & { readonly step: (typeof REBUILD_STEPS)[number] };
  readonly skin: Skin;
}

/** What a page's edits are made on. It is enough for a server that was started again to find the same character. */
export interface Source {
  /** A bare file name in the character's folder, as every `name` here is. */
  readonly name: string;
  readonly stamp: Stamp;
  /** A hash of that file's geometry and nodes. Edits fit any version that has the same. */
  readonly hash: string;
  /** What was done to that file, in order. */
  readonly rebuilds: readonly Rebuild[];
}

/** What the config and the pose file say about one file. */
export interface FileSettings {
  readonly settings: JudgeOptions;
  /** The poses that the page can rename and delete. A shared one is for every character, and not for this one alone. */
  readonly savedPoses: readonly { readonly name: string; readonly isShared: boolean }[];
}

/** What the page needs to start. */
export interface Opened extends FileSettings {
  /** Stands for the file that the studio was started on, and is the same in every run. */
  readonly studio: string;
  readonly source: Source;
  readonly character: PlainCharacter;
  readonly notes: readonly string[];
  /** The file names of the other characters in its folder. */
  readonly neighbours: readonly string[];
  /** The names of the files in its folder that may hold clips. */
  readonly clipFiles: readonly string[];
  /** Whether the config's golden folder has a baseline for it. */
  readonly hasBaseline: boolean;
}

/** If `saved` is false, another version of the file was in the way, and `stamp` is that one's. */
export interface Written {
  readonly saved: boolean;
  readonly name: string;
  readonly stamp: Stamp;
  /** What the file could not hold. */
  readonly notes?: readonly string[];
}

/** The server's routes. An existing file is replaced only if its version is `replaces`. */
export interface Routes {
  /** Opens a source, or else the file of that name as it is now. The default is the file that the studio was started on. */
  open(wanted?: Source | Pick<Source, 'name'>): Promise<Opened>;
  appearance(source: Source): Promise<Appearance>;
  /** The skin that the character's golden baseline was written with. */
  goldenSkin(source: Source): Promise<Skin>;
  /** Runs a step, and returns the source of the result with its skin. There is no source if nothing changed. */
  rebuild(source: Source, rebuild: Rebuild): Promise<{ source?: Source; skin?: Skin; says: string }>;
  /** Reads another character in the folder. */
  neighbour(name: string): Promise<PlainCharacter>;
  /** The current version of a file, or undefined if it does not exist. */
  stampOf(name: string): Promise<Stamp | undefined>;
  /** Writes a source with a new skin. */
  save(name: string, source: Source, skin: Skin, replaces?: Stamp): Promise<Written>;
  /** Reads the marker file of a character's file, if it has one. */
  markers(name: string): Promise<{ markers: AnyMarkers; stamp: Stamp } | undefined>;
  /** Writes the marker file of a character's file. */
  saveMarkers(name: string, markers: AnyMarkers, replaces?: Stamp): Promise<Written>;
  /** Adds a pose for a character's file alone, or replaces its own pose of that name. */
  savePose(name: string, pose: PoseAngles): Promise<FileSettings & { poseFile: string }>;
  /** Renames a saved pose or, without a new name, deletes it. */
  renamePose(name: string, pose: string, to?: string): Promise<FileSettings>;
}
