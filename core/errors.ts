/**
 * What kind of input was wrong, for callers that must not read messages.
 * - `invalid-option`: an option is unknown, missing, of the wrong type or out of range.
 * - `unknown-name`: the character has no bone, mesh or pose of that name.
 * - `invalid-character`: the value in place of a `Character` is not one.
 * - `invalid-file`: a file's content is damaged, past a limit, or in a form that is not read.
 * - `file-access`: a file cannot be read or written.
 * - `not-applicable`: the operation cannot be done on this character, or its result cannot be written in that format.
 * - `unavailable`: the machine lacks a program or a free port.
 * - `invalid-input`: any other; the code of an error that is made without one.
 */
export type ErrorCode =
  | 'invalid-option'
  | 'unknown-name'
  | 'invalid-character'
  | 'invalid-file'
  | 'file-access'
  | 'not-applicable'
  | 'unavailable'
  | 'invalid-input';

/** How a front end writes the name of an option: the library by its key, the command line by its flag. */
export type OptionNamer = (key: string) => string;

/**
 * The text of an error. One that names options is a function, so that each front end can name them in its own way.
 * @example const message: Message = (option) => `Pass ${option('overwrite')} to replace them.`;
 */
export type Message = string | ((option: OptionNamer) => string);

const byKey: OptionNamer = (key) => `the option "${key}"`;

function textOf(message: Message, file: string | undefined, option: OptionNamer): string {
  const text = typeof message === 'string' ? message : message(option);
  return file === undefined ? text : `${file}: ${text}`;
}

/**
 * A call, config or file that is wrong. The message gives the cause and the remedy, and is all that a user needs.
 * @example if (error instanceof InputError && error.code === 'file-access') warn(error.message);
 */
export class InputError extends Error {
  override readonly name: string = 'InputError';
  /** The file that it is about, which the message starts with. */
  readonly file: string | undefined;
  readonly code: ErrorCode;
  readonly #message: Message;

  constructor(message: Message, file?: string, code: ErrorCode = 'invalid-input') {
    super(textOf(message, file, byKey));
    this.file = file;
    this.code = code;
    this.#message = message;
  }

  /** The message, with options named in another way. */
  describe(option: OptionNamer): string {
    return textOf(this.#message, this.file, option);
  }

  /** The same error about a file, unless it names one already. */
  about(file: string): InputError {
    return this.file === undefined ? new InputError(this.#message, file, this.code) : this;
  }
}

/**
 * An `InputError` with its code.
 * @example throw inputError('invalid-file', 'It is cut short. Export it again.', path);
 */
export function inputError(code: ErrorCode, message: Message, file?: string): InputError {
  return new InputError(message, file, code);
}

/**
 * Runs `action`, and names the file in an input error that names none yet.
 * @example await aboutFile(path, () => parseBaseline(text));
 */
export async function aboutFile<Result>(file: string, action: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await action();
  } catch (error) {
    throw error instanceof InputError ? error.about(file) : error;
  }
}
