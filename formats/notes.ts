/** Takes a sentence about something that the written file could not hold. */
export type OnNote = (note: string) => void;
