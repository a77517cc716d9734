/** The store cannot work just now, as on a full disk. The same call may well succeed later. */
export class StoreUnavailableError extends Error {}

/** The store refuses a value in what it was given, and always will. Nothing of that call was stored. */
export class UnstorableError extends Error {}
