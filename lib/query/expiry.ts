/** Learns, while a filter runs, when its result will next change though no row does. */
export class Expiry {
  at = Infinity;

  constructor(readonly now: number) {}

  /** A row that was tested passes or fails otherwise from this time on. */
  note(at: number): void {
    if (at >= this.now && at < this.at) this.at = at;
  }
}
