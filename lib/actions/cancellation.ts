/** The reason with which a run is aborted when the server cancels it. Its message is a sentence. */
export class Cancellation extends Error {}

/** The sentence, followed by why the server cancelled the run, if it did. */
export function withCause(sentence: string, { reason }: AbortSignal): string {
  return reason instanceof Cancellation ? `${sentence} ${reason.message}` : sentence;
}
