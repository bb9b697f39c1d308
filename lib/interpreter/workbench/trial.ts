import { ApiError, messageOf } from '@/lib/api/errors';
import type { Inputs } from '@/lib/api/features/interpreter-operations';
import type { TrialRequest, Trial } from '@/lib/api/features/interpreters';
import { healthOf, outcomeWhileDeleting } from '@/lib/interpreter/health-result';
import { scriptProblem } from '@/lib/interpreter/lua/syntax';
import type { Sandbox } from '@/lib/interpreter/sandbox/sandbox';
import { scriptOf } from '@/lib/interpreter/script';
import { isRecord } from '@/lib/kube/object';
import { readManifests } from '@/lib/yaml/manifests';

type Document = Record<string, unknown>;

/** Checks a draft script, and runs it if there is an object. It is dropped if its caller leaves. */
export async function tryScript(
  request: TrialRequest,
  sandbox: Sandbox,
  signal: AbortSignal,
): Promise<Trial> {
  const { operation, openLibs } = request;
  const problem = scriptProblem(request.script, operation);
  const inputs = problem ? undefined : inputsOf(request);
  if (!inputs) return { problem, printed: [], milliseconds: 0 };

  const script = scriptOf({ name: '', openLibs }, operation, request.script);
  const job = { scripts: [script], subjects: { inputs: [inputs] } };
  const outcome =
    outcomeWhileDeleting(script, inputs.object) ??
    (await sandbox.perform(job, () => !signal.aborted))[0]?.[0];
  if (!outcome) throw new ApiError('bad-request', 'The request was given up.');
  const { results, error, printed = [], milliseconds } = outcome;
  const isHealth = operation === 'InterpretHealth' || operation === 'ArgoHealth';
  return { results, error, printed, milliseconds, ...(isHealth && { health: healthOf(outcome) }) };
}

function inputsOf(request: TrialRequest): Inputs | undefined {
  const { operation, replicas } = request;
  const object = oneDocument('object', request.object);
  if (!object) return undefined;
  if (operation === 'AggregateStatus') {
    const items = documents('statusItems', request.statusItems);
    return { object, statusItems: items.length > 0 ? items : undefined };
  }
  if (operation !== 'Retain') return { object, replicas };
  const observed = oneDocument('observed', request.observed);
  if (!observed)
    throw new ApiError('bad-request', 'observed is required: Retain takes two objects.');
  return { object, observed };
}

function oneDocument(field: string, given: Document | string | undefined): Document | undefined {
  const all = documents(field, given);
  if (all.length <= 1) return all[0];
  throw new ApiError('bad-request', `${field} must be one object, but has ${all.length}.`);
}

function documents(field: string, given: Document | Document[] | string = []): Document[] {
  try {
    const all =
      typeof given === 'string' ? readManifests(given).map(({ value }) => value) : [given];
    const items = all.flat();
    if (items.every(isRecord)) return items;
    throw new Error('it must be a map of fields');
  } catch (error) {
    throw new ApiError('bad-request', `${field}: ${messageOf(error)}.`);
  }
}
