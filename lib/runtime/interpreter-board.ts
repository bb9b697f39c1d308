import type { InterpreterList } from '@/lib/api/interpreters';
import type { Interpreters } from '@/lib/interpreter/interpreters';
import { Board } from './board';

const PUBLISH_MS = 500;

export class InterpreterBoard extends Board<InterpreterList> {
  private known: { list: InterpreterList; text: string } | undefined;

  constructor(
    private readonly interpreters: Interpreters,
    signal: AbortSignal,
  ) {
    super(PUBLISH_MS, signal);
  }

  /** The same object for as long as it says the same. */
  get current(): InterpreterList {
    const list = this.interpreters.report();
    const text = JSON.stringify(list);
    if (this.known?.text !== text) this.known = { list, text };
    return this.known.list;
  }
}
