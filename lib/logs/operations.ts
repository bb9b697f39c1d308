import { logsOnceRequest, logsRequest } from '@/lib/api/features/logs';
import { type Services, type Call, operation } from '@/lib/operations/operation';
import type { Streams } from '@/lib/operations/streams';
import { readPart } from '@/lib/scatter/scatter-gather';
import { candidatesOf, type CandidatesRequest, chooseContainers } from './candidates';
import { streamLogs, type LogContext, readLogs } from './session';

interface LogServices extends Services {
  streams: Pick<Streams, 'admit'>;
}

const PARTS = {
  candidates: readPart((request: CandidatesRequest, { permissions }, { readers }: Services) =>
    candidatesOf(readers, request, permissions),
  ),
};

function contextOf(
  { ask }: Call<typeof PARTS>,
  { readers, shards: { peerChanges } }: Services,
): LogContext {
  return {
    readers,
    peerChanges,
    choose: async (...call) => chooseContainers(await ask.candidates(...call)),
  };
}

export const logs = operation({
  summary: 'The logs of a pod or a workload, merged by time.',
  input: logsOnceRequest,
  parts: PARTS,
  run(request, call, services: LogServices) {
    // It holds connections to kubelets while it runs, as a stream does.
    const lifetime = services.streams.admit(call.caller, call.signal);
    return readLogs(contextOf(call, services), request, call.caller, lifetime.signal).finally(() =>
      lifetime.abort(),
    );
  },
  topic: {
    input: logsRequest,
    holdsNoRows: true,
    subscribe: (request, call, services, sink) =>
      streamLogs(contextOf(call, services), request, call.caller, sink, call.signal),
  },
});
