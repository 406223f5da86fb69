/**
 * Raised whenever a pose, a measure, a picture or the reading of a skeleton changes. A baseline records the version that
 * wrote it, and is compared with what that version's rules give today, so the older rules stay behind tests of
 * `Rig.measuresVersion`.
 */
export const MEASURES_VERSION = 2;
