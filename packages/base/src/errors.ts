/** Input that cannot be used. The message names the cause and is meant for the person who wrote it. */
export class InputError extends Error {
  override name = 'InputError';
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}

const QUOTED_LENGTH = 80;

/** Someone's text for use in a message: on one line, and of bounded length. */
export function quote(text: string): string {
  return JSON.stringify(text.length > QUOTED_LENGTH ? `${text.slice(0, QUOTED_LENGTH)}…` : text);
}
