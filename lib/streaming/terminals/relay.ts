import { finished } from 'node:stream/promises';
import type { TerminalRequest } from '@/lib/api/features/terminals';
import type { OpenMessage } from '@/lib/api/sockets';
import { whenAborted } from '@/lib/async/lifetime';
import type { SocketChannel } from '@/lib/operations/socket-channel';
import type { Container, Process } from '@/lib/streaming/process';
import { errorOf } from '@/lib/streaming/run-script';
import type { StreamingServices } from '@/lib/streaming/services';
import type { Session } from '@/lib/streaming/sessions';

export interface Terminal {
  request: TerminalRequest;
  session: Session;
  channel: SocketChannel;
  services: StreamingServices;
}

type Facts = Pick<OpenMessage, 'containers' | 'takesInput' | 'hasTty'> & { isAttached?: boolean };

/** Joins the client and the process until either ends, and tells the client how the process did. */
export async function relay(
  { session, channel }: Terminal,
  { namespace, pod, name }: Container,
  process: Process,
  { isAttached, ...facts }: Facts,
): Promise<void> {
  const { stdin, stdout, stderr } = process;
  channel.send({ type: 'open', namespace, pod, container: name, ...facts });
  channel.onResize = process.resize;
  if (channel.size) process.resize(channel.size);
  if (facts.takesInput) channel.input.pipe(stdin);
  else channel.input.resume();
  for (const output of [stdout, stderr]) output.pipe(channel.output, { end: false });

  const sent = Promise.all([finished(stdout), finished(stderr)])
    .then(() => finished(channel.output.end()))
    .then(() => process.ended);
  const ending = await Promise.race([sent, whenAborted(session.signal)]);
  // What the client sent before it lost its right to must not reach the process now.
  channel.input.unpipe(stdin);
  // A process that waits to write could not end.
  for (const output of [stdout, stderr]) output.unpipe().resume();
  if (!ending) return;
  if (ending.type !== 'exited') return channel.fail(errorOf(ending));
  channel.finish({ type: 'end', exitCode: isAttached ? null : ending.exitCode });
}
