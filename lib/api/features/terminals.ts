import * as z from 'zod';
import { count, objectRequest, required, segment } from '@/lib/api/parameters';

/** A pod, or what stands for one of its pods. With a uid, a later object of that name is refused. */
export const podTarget = objectRequest.extend({
  kind: objectRequest.shape.kind.default('pods'),
  uid: z.string().optional(),
});

export const containerRequest = podTarget.extend({
  /** Unless given, the pod's default container. */
  container: z.string().default(''),
  confirmation: z.string().default(''),
});

const dimension = count.min(1, 'must be at least 1').max(2000, 'is over the limit of 2,000');

export const terminalSize = z.object({ columns: dimension, rows: dimension });

export const terminalRequest = containerRequest.extend({
  /** A Node gets a shell, in a pod that is made for it. */
  mode: z
    .enum(['shell', 'attach', 'debug'], { error: 'must be shell, attach or debug' })
    .default('shell'),
  /** Of a debug container or a node shell's pod. Unless given, that of `--debug-image`. */
  image: z.string().trim().regex(/^\S*$/, 'must not contain spaces').default(''),
  /** Where a node shell's pod is created. */
  podNamespace: segment(required("the namespace of the node shell's pod")).default('default'),
  columns: dimension.default(80),
  rows: dimension.default(24),
});

export const renewRequest = z.object({ id: required('the id in a heartbeat') });

export type PodTarget = z.output<typeof podTarget>;
export type ContainerRequest = z.output<typeof containerRequest>;
export type TerminalRequest = z.output<typeof terminalRequest>;
export type TerminalSize = z.output<typeof terminalSize>;
