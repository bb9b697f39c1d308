import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { post } from '@/e2e/support/product/actions';
import { startProduct } from '@/e2e/support/product/product';
import { healthRule } from '@/e2e/support/product/rules';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { APPS, deploy } from '@/e2e/support/servers/workloads';
import { resolveSettings } from '@/lib/runtime/settings/resolve';
import { KubeconfigLoader } from '@/lib/sources/kubeconfig/loader';
import { mistakesAt, SAVED_FORMS } from './saved-forms';

const lifetime = new AbortController();
const { write } = scratchFolder(lifetime.signal);
const RULE = healthRule('size', '  -- größe\n  return obj.spec.size < 10');
let fleet, product, base;

beforeAll(async () => {
  fleet = await borrowApiServers(['east']);
  await deploy(fleet.cluster('east'), 'cart');
  const { metadata, status, ...rest } = (
    await fleet.cluster('east').request('GET', `${APPS}/deployments/cart`)
  ).json;
  base = { ...rest, metadata: { name: 'cart', namespace: 'default' } };
  product = await startProduct({ args: ['--kubeconfig', fleet.kubeconfig] });
});
afterAll(async () => {
  await Promise.all([product?.stop(), fleet?.stop()]);
  lifetime.abort();
});

/** The browser decodes a file that is dropped on it, and sends the text. */
const textOf = (saved) => legacyHookDecode(Buffer.from(saved));

async function put(path, body) {
  const answer = await (await product.fetch(path, { method: 'PUT', body })).json();
  if (answer.error) throw new Error(answer.error.message);
  return answer.spec;
}

/** `key` is a field with a plain value. `read` gives what the product made of a file, or throws. */
const FILES = {
  'a kubeconfig': {
    key: 'token',
    object: () =>
      parse(
        kubeconfigOf({
          eu: { cluster: { server: 'https://127.0.0.1:1' }, user: { token: '0123' } },
        }),
      ),
    read(saved) {
      const { clusters, problems } = new KubeconfigLoader([write('kubeconfig', saved)], {}).load();
      if (problems.length > 0) throw new Error(problems[0]);
      return clusters;
    },
    sign: '"token":"0123"',
  },
  'the config file': {
    key: 'protected',
    object: () => ({
      port: 7500,
      context: ['prod-*'],
      clusters: { 'prod-*': { labels: { a: 'b' }, protected: true } },
    }),
    read: (saved) => resolveSettings({ config: write('config.yaml', saved) }, {}),
    sign: '"protected":true',
  },
  'a customization': {
    key: 'name',
    object: () => RULE,
    read: (saved) => put('/api/interpreters/size', saved),
    sign: 'größe',
  },
  'an imported customization': {
    key: 'name',
    object: () => ({ ...RULE, metadata: { name: 'other' } }),
    async read(saved) {
      const files = [{ path: 'rule.yaml', text: textOf(saved) }];
      const { items } = await (await post(product, '/api/interpret/import', { files })).json();
      if (items[0].action === 'refuse') throw new Error(items[0].reason);
      return items;
    },
    sign: 'InterpretHealth',
  },
  'a registry': {
    key: 'namespace',
    object: () => ({
      apiVersion: 'search.karmada.io/v1alpha1',
      kind: 'ResourceRegistry',
      metadata: { name: 'mine' },
      spec: { resourceSelectors: [{ apiVersion: 'v1', kind: 'Pod', namespace: 'shop' }] },
    }),
    read: (saved) => put('/api/registries/mine', saved),
    sign: '"namespace":"shop"',
  },
  'an edited manifest': {
    key: 'replicas',
    object: () => ({ ...base, spec: { ...base.spec, replicas: 7 } }),
    async read(saved) {
      const action = { type: 'edit', base: stringify(base), draft: textOf(saved) };
      const targets = [
        { cluster: 'east', kind: 'deployments', namespace: 'default', name: 'cart' },
      ];
      const { error, items } = await (
        await post(product, '/api/actions/preview', { action, targets })
      ).json();
      if (error || items[0].state !== 'ready') throw new Error((error ?? items[0]).message);
      return items;
    },
    sign: 'spec.replicas',
  },
};

describe.each(Object.entries(FILES))('%s', (_, { key, object, read, sign }) => {
  test.each(Object.entries(SAVED_FORMS))('reads the same with %s', async (_, save) => {
    const plain = await read(stringify(object()));
    expect(JSON.stringify(plain)).toContain(sign);
    expect(await read(save(object()))).toEqual(plain);
  });

  test.each(['tab', 'duplicate', 'misspelling'])('names the line of a %s', async (mistake) => {
    const [text, line] = mistakesAt(key, object())[mistake];
    const cause = {
      tab: 'tab',
      duplicate: 'duplicate key',
      misspelling: key.slice(0, 2) + key.slice(3),
    }[mistake];
    await expect(async () => read(text)).rejects.toThrow(new RegExp(`line ${line}\\b.*${cause}`));
  });
});
