import * as z from 'zod';
import { required, type ObjectRequest } from '@/lib/api/parameters';
import { podTarget } from './terminals';

const PORT = 'must be a port from 1 to 65535';

const port = z.int({ error: PORT }).refine((number) => number >= 1 && number <= 65535, PORT);

export const forwardRequest = podTarget.omit({ uid: true }).extend({
  /** A Service's own port, or else a port of the pod. */
  port,
  /** Unless given, one that is free and resembles `port`. */
  localPort: port.optional(),
  confirmation: z.string().default(''),
});

export const closeForwardRequest = z.object({ id: required("the forward's id") });

export type ForwardRequest = z.output<typeof forwardRequest>;

export interface ForwardInfo {
  id: string;
  target: ObjectRequest;
  port: number;
  /** On 127.0.0.1. */
  localPort: number;
  /**
   * `waiting`: there is no pod to reach now. `failing`: the last connection to the pod failed.
   * `ended`: it no longer listens.
   */
  state: 'ready' | 'waiting' | 'failing' | 'ended';
  /** The cause, for any state but `ready`. */
  message: string;
  /** Where a new connection would go, or ''. */
  pod: string;
  /** How many are open. */
  connections: number;
}
