import type { Inputs } from '@/lib/api/features/interpreter-operations';
import { LIMITS } from '@/lib/api/limits';
import { Channel, type Port } from '@/lib/async/channel';
import { outcomeWhileDeleting } from '@/lib/interpreter/health-result';
import type { Engine } from '@/lib/interpreter/lua/engine';
import { TIMED_OUT, type Outcome } from '@/lib/interpreter/script';
import { unpackBlock, type Block } from '@/lib/storage/bodies/block';
import { parseForScript } from './cached-object';
import type { Job, JobResult, SandboxCalls } from './protocol';

/** After this long a job gives way to those that wait. */
const TURN_MS = 40;

const FORFEITED: Outcome = {
  error: { message: TIMED_OUT },
  ranAway: true,
  milliseconds: LIMITS.callMilliseconds,
};

/** The interpreter thread. It keeps nothing but compiled scripts. */
export function serveSandbox(port: Port, engine: Engine): void {
  function perform(job: Job, progress: Int32Array, forfeited: number[]): JobResult {
    const result: JobResult = [];
    const isCached = 'bodies' in job.subjects;
    const start = performance.now();
    let call = 0;
    for (const inputs of inputsOf(job)) {
      const outcomes = job.scripts.map((script) => {
        if (forfeited.includes(++call)) return FORFEITED;
        const outcome =
          (isCached ? outcomeWhileDeleting(script, inputs.object) : undefined) ??
          engine.run(script, inputs, () => Atomics.store(progress, 0, call));
        Atomics.store(progress, 0, 0);
        return isCached ? { ...outcome, printed: undefined } : outcome;
      });
      result.push(outcomes);
      const isOver = performance.now() - start > TURN_MS || outcomes.some((one) => one.ranAway);
      // A forfeited call must be reached, or it would hang the next thread too.
      if (isOver && forfeited.every((number) => number <= call)) break;
    }
    return result;
  }
  new Channel<object, SandboxCalls>(port, { perform });
}

function* inputsOf({ subjects }: Job): Generator<Inputs> {
  if ('inputs' in subjects) return yield* subjects.inputs;
  const unpacked = new Map<Block, Buffer[]>();
  for (const { block, place } of subjects.bodies) {
    if (!unpacked.has(block)) unpacked.set(block, unpackBlock(block));
    const object = parseForScript(unpacked.get(block)![place]!) as Inputs['object'];
    yield { object: { ...subjects.target, ...object } };
  }
}
