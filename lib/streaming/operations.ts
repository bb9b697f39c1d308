import { execPreviewRequest, execRequest } from '@/lib/api/features/exec';
import { downloadRequest, folderRequest, uploadRequest } from '@/lib/api/features/files';
import { closeForwardRequest, forwardRequest } from '@/lib/api/features/forwards';
import { renewRequest, terminalRequest } from '@/lib/api/features/terminals';
import { noParameters } from '@/lib/api/parameters';
import { operation, type Outputs } from '@/lib/operations/operation';
import { commandPart } from '@/lib/scatter/scatter-gather';
import { previewExec as findExecPods } from './commands/pods';
import { runCommand } from './commands/run';
import { download } from './files/download';
import { listFolder } from './files/list';
import { upload } from './files/upload';
import type { Forwards } from './forwards/forwards';
import type { StreamingServices } from './services';
import { serveTerminal } from './terminals/terminal';

interface ForwardServices extends StreamingServices {
  forwards: Forwards;
}

export const terminal = operation({
  summary: 'A terminal in a container or on a node.',
  input: terminalRequest,
  format: 'websocket',
  run:
    (request, { caller }, services: StreamingServices): Outputs['websocket'] =>
    (channel) =>
      serveTerminal(request, caller, channel, services),
});

export const renewTerminal = operation({
  summary: 'Proves the sign-in behind an open WebSocket, as its heartbeat asks.',
  input: renewRequest,
  parts: {
    renew: commandPart((id: string, caller, { sessions }: StreamingServices) =>
      sessions.renew(id, caller),
    ),
  },
  run: async ({ id }, { ask, caller }, { sessions }: StreamingServices) => ({
    renewed: sessions.renew(id, caller) || (await ask.renew(id, caller)).parts.includes(true),
  }),
});

export const previewExec = operation({
  summary: 'The pods in which a command would run.',
  input: execPreviewRequest,
  run: (request, { caller }, services: StreamingServices) =>
    findExecPods(request, caller, services),
});

export const exec = operation({
  summary: 'Runs one command in many pods, and answers with a line for each.',
  input: execRequest,
  format: 'json-lines',
  run: (request, { caller, signal }, services: StreamingServices) =>
    runCommand(request, caller, services, signal),
});

export const listFiles = operation({
  summary: 'A folder in a container.',
  input: folderRequest,
  run: (request, { caller, signal }, services: StreamingServices) =>
    listFolder(request, caller, services, signal),
});

export const downloadFile = operation({
  summary: 'A file from a container, or a folder as a tar archive.',
  input: downloadRequest,
  format: 'file',
  run: (request, { caller, signal }, services: StreamingServices) =>
    download(request, caller, services, signal),
});

export const uploadFile = operation({
  summary: 'Writes one file into a container.',
  input: uploadRequest,
  format: 'websocket',
  run:
    (request, { caller }, services: StreamingServices): Outputs['websocket'] =>
    (channel) =>
      upload(request, caller, channel, services),
});

export const forwards = operation({
  summary: 'The open port-forwards, and whether this server opens any.',
  input: noParameters,
  run: (_, _call, services: ForwardServices) => ({
    isAvailable: services.forwards.isAvailable,
    items: services.forwards.list(),
  }),
  topic: { changes: (services) => services.forwards.changes, gapMs: 200, holdsNoRows: true },
});

export const openForward = operation({
  summary: 'Forwards a port of 127.0.0.1 to a pod, a workload or a Service.',
  input: forwardRequest,
  run: (request, { caller }, services: ForwardServices) =>
    services.forwards.open(request, caller, services),
});

export const closeForward = operation({
  summary: 'Closes a port-forward.',
  input: closeForwardRequest,
  run: ({ id }, _call, services: ForwardServices) => ({ closed: services.forwards.close(id) }),
});
