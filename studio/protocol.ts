// What the page and the server say to each other. Every route is a POST, with a body as `wire.ts` packs it.
import type { JudgeOptions } from '../metrics/judge.ts';
import type { PoseAngles } from '../poses/angles.ts';
import type { Markers } from '../solver/skeleton/markers.ts';
import type { PlainCharacter, Skin } from './skin.ts';

export interface Opened {
  readonly character: PlainCharacter;
  readonly notes: readonly string[];
  /** What the config says about this file. */
  readonly settings: JudgeOptions;
  /** The other characters in its folder. */
  readonly neighbours: readonly string[];
}

/** Why a file was not replaced: it is someone else's, or has changed since the studio read or wrote it. */
export type Conflict = 'exists' | 'changed';

export interface Routes {
  open(): Promise<Opened>;
  /** Another character in the folder. */
  neighbour(name: string): Promise<PlainCharacter>;
  changedOnDisk(name: string): Promise<boolean>;
  /** Replaces a file only if the user has agreed to the conflict that that brings. */
  save(name: string, skin: Skin, agreed?: Conflict): Promise<{ conflict?: Conflict }>;
  /** Those in the marker file that goes with the character, if it has one. */
  markers(): Promise<Markers | undefined>;
  /** Gives the name of that file. */
  saveMarkers(markers: Markers): Promise<string>;
  /** Says where the pose went. */
  savePose(pose: PoseAngles): Promise<string>;
}
