import * as z from 'zod';
import { templateProblem } from '@/lib/sources/etcd/store-layout';
import { text, type Definition } from './values';

const NO_URL = 'must be an http or https URL without a path, such as https://etcd.example:2379';

function originOf(written: string): string | undefined {
  const url = URL.parse(written.trim());
  const isPlain = url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`;
  return isPlain ? url.origin : undefined;
}

const pemFile = (help: string) =>
  ({ form: 'value', argument: 'file', help, schema: text.optional(), isPath: true }) as const;

export const ETCD_DEFINITIONS = {
  etcd: {
    form: 'list',
    argument: 'url',
    help: 'read clusters straight from this etcd; name several members to survive the loss of one',
    schema: z
      .array(text, { error: NO_URL })
      .transform((all) => all.flatMap((one) => one.split(',')).map(originOf))
      .pipe(z.array(z.string({ error: NO_URL })))
      .default([]),
  },
  etcdLayout: {
    form: 'value',
    argument: 'template',
    help: 'its keys: /registry/{resource}/clusters/{cluster} or /{cluster}/{resource}',
    schema: text
      .check(({ value, issues }) => {
        const message = templateProblem(value);
        if (message) issues.push({ code: 'custom', message, input: value });
      })
      .optional(),
  },
  etcdCacert: pemFile("the PEM authority of etcd's certificate (default: the system's)"),
  etcdCert: pemFile('a PEM client certificate for etcd'),
  etcdKey: pemFile("that certificate's PEM key"),
} satisfies Record<string, Definition>;
