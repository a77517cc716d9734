/** Something that the user can mend. It is printed without a stack trace, and the command exits with 2. */
export class UsageError extends Error {}
