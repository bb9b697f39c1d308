import { LIMITS } from '@/lib/api/limits';
import { post } from './actions';
import type { Product } from './product';
import { healthRule, putRule } from './rules';

/** A heap in which the command runs with little to spare. */
export const TIGHT_HEAP = '--max-old-space-size=192';

interface Excess {
  send(product: Product): Promise<Response>;
  status: number;
  /** How the refusal names its limit. */
  words: string;
}

const MOST = LIMITS.requestBodyBytes - 1024;

const putText = (body: string) => (product: Product) =>
  product.fetch('/api/interpreters/size', { method: 'PUT', body });

const getRows = (query: string) => (product: Product) =>
  product.fetch(`/api/rows?kind=pods&${query}`);

function aliasBomb(): string {
  const level = (at: number): string => `a${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`)}]`;
  return ['a0: &a0 x', ...Array.from({ length: 40 }, (_, at) => level(at))].join('\n');
}

function endlessBody(): ReadableStream {
  let left = 4 * LIMITS.requestBodyBytes;
  const chunk = Buffer.alloc(65_536, ' ');
  return new ReadableStream({
    pull: (controller) =>
      (left -= chunk.length) > 0 ? controller.enqueue(chunk) : controller.close(),
  });
}

/** A request that is far past each limit of the interface. */
export const EXCESSES: Record<string, Excess> = {
  'a body of a declared size': { send: putText('x'.repeat(2 * MOST)), status: 413, words: '8 MiB' },
  'a body in chunks': {
    send: (product) =>
      product.fetch('/api/views', {
        method: 'POST',
        body: endlessBody(),
        duplex: 'half',
      } as RequestInit),
    status: 413,
    words: '8 MiB',
  },
  'nested JSON': {
    send: (product) => product.fetch('/api/stream', { method: 'POST', body: '['.repeat(MOST) }),
    status: 400,
    words: '200 levels',
  },
  'nested YAML in brackets': { send: putText('['.repeat(MOST)), status: 400, words: '200 levels' },
  'nested YAML in dashes': {
    send: putText('- '.repeat(MOST / 2)),
    status: 400,
    words: '200 levels',
  },
  'YAML aliases': { send: putText(aliasBomb()), status: 400, words: '10,000 nodes' },
  'YAML of countless values': {
    send: putText(`[${'1,'.repeat(MOST / 2 - 2)}]`),
    status: 400,
    words: 'the limit of',
  },
  'YAML of countless documents': {
    send: putText('---\n'.repeat(MOST / 4)),
    status: 400,
    words: 'the limit of',
  },
  'YAML of countless lines in one text': {
    send: putText(`a: |\n${' b\n'.repeat(MOST / 3 - 2)}`),
    status: 400,
    words: '500,000 tokens',
  },
  'YAML of countless escapes': {
    send: putText(`a: "${'\\e'.repeat(MOST / 2)}"`),
    status: 400,
    words: '500,000 tokens',
  },
  'a Lua script': {
    send: (product) => putRule(product, healthRule('size', 'x=1 '.repeat(MOST / 4))),
    status: 400,
    words: '256 KiB',
  },
  q: { send: getRows(`q=${'a+'.repeat(30_000)}`), status: 400, words: '4 KiB' },
  'a label selector': {
    send: getRows(`labelSelector=${'a,'.repeat(30_000)}`),
    status: 400,
    words: '4 KiB',
  },
  'a field selector in /k8s': {
    send: (product) => product.fetch(`/k8s/api/v1/pods?fieldSelector=${'a=b,'.repeat(15_000)}`),
    status: 400,
    words: '4 KiB',
  },
  'rows in a window': { send: getRows('limit=1000000000'), status: 400, words: '1,000 rows' },
  subscriptions: {
    send: (product) =>
      post(product, '/api/stream', { subscriptions: Array(100_000).fill({ topic: 'fleet' }) }),
    status: 400,
    words: '64',
  },
  'subscriptions that are all wrong': {
    send: (product) => post(product, '/api/stream', { subscriptions: Array(MOST / 4).fill(0) }),
    status: 400,
    words: 'the limit of',
  },
};
