/** The version of what the add-on and the command say to each other. Raise it when an older add-on would misread it. */
export const JOB_VERSION = 1;
