/** A list or map of a script's input that is read only if the script touches it. */
export class Deferred {
  constructor(readonly read: () => object) {}
}
