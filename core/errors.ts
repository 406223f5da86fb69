/** A call, config or file that is wrong. The message gives the cause and the remedy, and is all that a user needs. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
  readonly file: string | undefined;

  constructor(message: string, file?: string) {
    super(file === undefined ? message : `${file}: ${message}`);
    this.file = file;
  }
}

/** Runs `action`, and names the file in an input error that names none yet. */
export async function aboutFile<Result>(file: string, action: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await action();
  } catch (error) {
    throw error instanceof InputError && error.file === undefined ? new InputError(error.message, file) : error;
  }
}
