/** A mistake in text that a user wrote. `position` counts UTF-16 units from zero. */
export class ParseError extends Error {
  constructor(
    message: string,
    readonly position: number,
  ) {
    super(message);
    this.name = 'ParseError';
  }
}
