/** Runs actions in the order of their arrival, though some must first wait for something. */
export class SerialQueue<Key extends object> {
  private readonly queues = new WeakMap<Key, Promise<unknown>>();

  /**
   * Runs the action at once, unless it or an earlier one with this key has to wait. `ready` must
   * not reject.
   */
  pass<Result>(key: Key, action: () => Result, ready?: Promise<unknown>): Result | Promise<Result> {
    const earlier = this.queues.get(key);
    if (!earlier && !ready) return action();
    const turn = Promise.all([earlier, ready]);
    const result = turn.then(action);
    // The next one waits for this action to begin, not for what it may go on to do.
    const queue: Promise<void> = turn.then(() => {
      if (this.queues.get(key) === queue) this.queues.delete(key);
    });
    this.queues.set(key, queue);
    return result;
  }
}
