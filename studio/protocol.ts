// What the page and the server say to each other. Every route is a POST, with a body as `wire.ts` packs it.

import type { Markers } from '../anatomy/markers.ts';
import type { JudgeOptions } from '../metrics/judge.ts';
import type { PoseAngles } from '../poses/angles.ts';
import type { PlainCharacter, Skin } from './skin.ts';

export interface Opened {
  readonly character: PlainCharacter;
  readonly stamp: Stamp;
  readonly notes: readonly string[];
  /** What the config says about this file. */
  readonly settings: JudgeOptions;
  /** The other characters in its folder. */
  readonly neighbours: readonly string[];
}

/** Tells one version of a file from another. */
export type Stamp = string;

export interface Routes {
  open(): Promise<Opened>;
  /** Another character in the folder. */
  neighbour(name: string): Promise<PlainCharacter>;
  stampOf(name: string): Promise<Stamp | undefined>;
  /** Writes the character that was opened as `opened`, unless a file is there that is not the version `replaces`. */
  save(name: string, opened: Stamp, skin: Skin, replaces?: Stamp): Promise<{ saved: boolean; stamp: Stamp }>;
  /** Those in the marker file that goes with the character, if it has one. */
  markers(): Promise<Markers | undefined>;
  /** Gives the name of that file. */
  saveMarkers(markers: Markers): Promise<string>;
  /** Says where the pose went. */
  savePose(pose: PoseAngles): Promise<string>;
}
