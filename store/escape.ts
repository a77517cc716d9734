/** `RegExp.escape`, which Node 20 lacks. RE2 reads the result as JavaScript does. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
}
