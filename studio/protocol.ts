// The API between the page and the server. Every route is a POST, with a body encoded by `wire.ts`.

import type { Markers } from '../anatomy/markers.ts';
import type { JudgeOptions } from '../metrics/judge.ts';
import type { PoseAngles } from '../poses/angles.ts';
import type { PlainCharacter, Skin } from './skin.ts';

/** What the page needs to start: the character, the version of its file, and its settings. */
export interface Opened {
  readonly character: PlainCharacter;
  readonly stamp: Stamp;
  readonly notes: readonly string[];
  /** What the config says about this file. */
  readonly settings: JudgeOptions;
  /** The file names of the other characters in its folder. */
  readonly neighbours: readonly string[];
}

/** Identifies a version of a file, by its modification time, size and inode. */
export type Stamp = string;

/** The server's routes. A `name` is a bare file name in the character's folder. */
export interface Routes {
  open(): Promise<Opened>;
  /** Reads another character in the folder. */
  neighbour(name: string): Promise<PlainCharacter>;
  /** The current version of a file, or undefined if it does not exist. */
  stampOf(name: string): Promise<Stamp | undefined>;
  /**
   * Writes version `opened` of the character with a new skin. An existing file is replaced only if its version is
   * `replaces`; otherwise `saved` is false and `stamp` is that file's.
   */
  save(name: string, opened: Stamp, skin: Skin, replaces?: Stamp): Promise<{ saved: boolean; stamp: Stamp }>;
  /** Reads the character's marker file, if it has one. */
  markers(): Promise<Markers | undefined>;
  /** Writes the marker file, and returns its name. */
  saveMarkers(markers: Markers): Promise<string>;
  /** Adds a pose to the pose file, and returns a message for the user. */
  savePose(pose: PoseAngles): Promise<string>;
}
