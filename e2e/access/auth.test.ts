import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { request } from 'node:http';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { inCheckout } from '@/e2e/support/checkout';
import { startSimulatedCluster } from '@/lib/demo/simulator';
import { contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { startProduct } from '@/e2e/support/product/product';

const MIB = 1024 * 1024;
const PUBLIC = ['/healthz', '/readyz', '/signin'];
const ROUTES = readdirSync(inCheckout('app'), { recursive: true })
  .filter((file) => /(^|\/)(route\.ts|page\.tsx)$/.test(file))
  .map((file) =>
    join(
      '/',
      dirname(file)
        .replace(/\(\w+\)/, '')
        .replace(/\[.*\]/, 'pods'),
    ),
  );

const lifetime = new AbortController();
let product, bearer, cookie;

/** Unlike fetch, this sends any path and any header, and follows no redirect. */
async function open(path, { body = undefined, ...options } = {}) {
  const { hostname: host, port } = new URL(product.url);
  const outgoing = request({ host, port, path, agent: false, ...options });
  const [response] = await once(outgoing.end(body), 'response');
  outgoing.on('error', () => undefined);
  return response;
}

async function send(path, options?) {
  const response = await open(path, options);
  const isPacked = response.headers['content-encoding'] === 'gzip';
  const body = await text(isPacked ? response.pipe(createGunzip()) : response);
  const { statusCode: status, headers } = response;
  const isJson = body && headers['content-type']?.includes('json');
  return { status, headers, body, error: isJson ? JSON.parse(body).error : undefined };
}

const statusOf = async (path, headers, method = 'GET') =>
  (await send(path, { headers, method })).status;
const submit = (fields) =>
  send('/signin', { method: 'POST', body: `${new URLSearchParams(fields)}` });
const refusal = (status, words) => ({ status, error: { message: expect.stringContaining(words) } });

beforeAll(async () => {
  const cluster = await startSimulatedCluster({ name: 'one' }, lifetime.signal);
  const kubeconfig = scratchFolder(lifetime.signal).write(
    'config',
    kubeconfigOf({ one: contextOf(cluster) }),
  );
  product = await startProduct({
    args: ['--kubeconfig', kubeconfig, '--allowed-host', 'Fleet.invalid'],
  });
  bearer = { authorization: `Bearer ${product.token}` };
  cookie = (await send(`/?token=${product.token}`)).headers['set-cookie'][0].split(';')[0];
});

afterAll(async () => {
  await product?.stop();
  lifetime.abort();
});

describe('signing in', () => {
  test('the link trades the token for a cookie and takes it out of the address', async () => {
    const { status, headers } = await send(`/resources/pods?q=cart&token=${product.token}`);
    expect([status, headers.location]).toEqual([303, '/resources/pods?q=cart']);
    expect(headers['set-cookie'][0]).toMatch(/; HttpOnly; SameSite=Lax$/);
    expect(headers['set-cookie'][0]).not.toContain(product.token);
    expect(await statusOf('/api/clusters', { cookie: `other=1; ${cookie}` })).toBe(200);
  });

  test('the form signs in too, and a wrong token gets no cookie', async () => {
    const right = await submit({ token: ` ${product.token}\n`, next: '/clusters' });
    expect(right.headers).toMatchObject({
      location: '/clusters',
      'set-cookie': [expect.any(String)],
    });
    for (const { headers } of [await submit({ token: 'wrong' }), await send('/?token=')]) {
      expect(headers.location).toBe('/signin?next=%2F&failed=token');
      expect(headers).not.toHaveProperty('set-cookie');
    }
  });

  test('the API takes the bearer token or the cookie, and nothing like them', async () => {
    expect(await statusOf('/api/clusters', bearer)).toBe(200);
    expect(await statusOf(`/api/clusters?token=${product.token}`, {})).toBe(401);
    const [name, session] = cookie.split('=');
    for (const headers of [
      { authorization: `Bearer ${product.token}x` },
      { authorization: `Bearer ${session}` },
      { authorization: product.token },
      { cookie: `${name}=` },
      { cookie: `${name}=${product.token}` },
    ]) {
      expect(await statusOf('/api/clusters', headers)).toBe(401);
    }
  });

  test.each([
    'https://other.invalid/',
    '//other.invalid',
    '/\\other.invalid',
    '/.//other.invalid',
    '/\t/other.invalid',
    'javascript:0',
    'blob:http://fleetglass.invalid/',
  ])('it never leads on to %j', async (next) => {
    const { token } = product;
    expect((await submit({ token, next })).headers.location).toBe('/');
    const link = await send(`/signin?${new URLSearchParams({ token, next })}`);
    expect(link.headers.location).toBe('/');
  });
});

describe('without credentials', () => {
  test.each(ROUTES.filter((route) => !PUBLIC.includes(route)))('%s is refused', async (route) => {
    for (const method of ['GET', 'POST', 'PUT', 'DELETE', 'OPTIONS']) {
      expect(await send(route, { method })).toMatchObject({
        status: 401,
        error: { code: 'unauthenticated' },
      });
    }
  });

  test('a browser is sent to the sign-in page, which can load its files', async () => {
    const { headers } = await send('/clusters?a=1', { headers: { accept: 'text/html' } });
    expect(headers.location).toBe('/signin?next=%2Fclusters%3Fa%3D1');
    const { body } = await send(headers.location);
    const files = [...body.matchAll(/(?:src|href)="(\/[^"]+)"/g)].map(([, path]) => path);
    expect(files.length).toBeGreaterThan(1);
    for (const path of [...PUBLIC, ...files]) expect(await statusOf(path, {}), path).toBe(200);
  });

  test.each([
    '/healthz/../api/clusters',
    '/_next/static/../../api/clusters',
    '/_next/static/%2e%2e/%2e%2e/api/clusters',
    '/_next/static/..%2f..%2fapi/clusters',
    '/%61pi/clusters',
    '//api/clusters',
  ])('a public-looking path such as %s is refused', async (path) =>
    expect(await statusOf(path, {})).toBe(401),
  );
});

describe('where a request comes from', () => {
  test('only addresses, localhost and allowed names are served', async () => {
    const hosts = [
      'localhost:1',
      '[::1]:1',
      'FLEET.invalid',
      'other.invalid',
      '127.0.0.1.invalid',
      'a@localhost',
    ];
    const statuses = hosts.map((host) => statusOf('/api/clusters', { ...bearer, host }));
    expect(await Promise.all(statuses)).toEqual([200, 200, 200, 403, 403, 403]);
  });

  test.each([
    { origin: 'https://other.invalid' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
    { 'sec-fetch-site': 'same-site' },
    { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' },
  ])('a request with %j can neither read nor act', async (from) => {
    const headers = { cookie, ...from };
    expect(await statusOf('/api/clusters', headers)).toBe(403);
    const body = '{"cluster": "one", "action": "pause"}';
    expect((await send('/api/clusters/actions', { method: 'POST', headers, body })).status).toBe(
      403,
    );
  });

  test('its own page may act, and a link from elsewhere opens a page', async () => {
    const own = { cookie, origin: product.url, 'sec-fetch-site': 'same-origin' };
    const body = '{"cluster": "one", "action": "retry"}';
    expect(
      (await send('/api/clusters/actions', { method: 'POST', headers: own, body })).status,
    ).toBe(200);
    const link = { cookie, 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' };
    expect(await statusOf('/clusters', link)).toBe(200);
  });
});

test.each(['/clusters', '/signin', '/no-such-page'])(
  'every script of %s carries the fresh nonce of its policy',
  async (path) => {
    const first = await send(path, { headers: bearer });
    const second = await send(path, { headers: bearer });
    const policy = first.headers['content-security-policy'];
    const [, nonce] = /script-src 'self' 'nonce-([^']+)';/.exec(policy);
    expect(policy).toContain("frame-ancestors 'none'");
    expect(second.headers['content-security-policy']).not.toContain(nonce);
    for (const tag of first.body.match(/<script[^>]*>/g)) expect(tag).toContain(`nonce="${nonce}"`);
    expect(first.body).not.toContain(product.token);
  },
);

test.each([
  ['DELETE', '/api/clusters', 405, 'wrong-method'],
  ['GET', '/api/stream', 405, 'wrong-method'],
  ['GET', '/api/nothing', 404, 'not-found'],
  ['GET', '/api', 404, 'not-found'],
  ['GET', '/api/%zz', 400, 'bad-request'],
  ['POST', '/api/stream', 400, 'bad-request'],
])('%s %s gets %i in the form of every error', async (method, path, status, code) => {
  const headers = { ...bearer, 'accept-encoding': 'gzip' };
  expect(await send(path, { method, headers })).toMatchObject({ status, error: { code } });
});

describe('limits', () => {
  const subscriptions = (count) =>
    JSON.stringify({ subscriptions: Array(count).fill({ topic: 'fleet' }) });
  const post = (body, headers = {}) => ({
    method: 'POST',
    body,
    headers: { ...bearer, connection: 'keep-alive', ...headers },
  });
  const rows = (query) =>
    send(`/api/rows?kind=pods&${new URLSearchParams(query)}`, { headers: bearer });

  test.each([
    ['announced', {}],
    ['sent in chunks', { 'transfer-encoding': 'chunked' }],
  ])('a body may have 8 MiB, %s', async (_, headers) => {
    const action = '{"cluster": "one", "action": "retry"}';
    const path = '/api/clusters/actions';
    expect((await send(path, post(action.padEnd(8 * MIB), headers))).status).toBe(200);
    for (const [target, size] of [
      [path, 8 * MIB + 1],
      [path, 24 * MIB],
      ['/signin', 24 * MIB],
    ]) {
      const answer = await send(target, post(action.padEnd(size), headers));
      expect(answer).toMatchObject(refusal(413, '8 MiB'));
    }
  });

  test('JSON may nest 200 levels, not counting brackets in strings', async () => {
    const nested = (levels) =>
      post(
        `{"cluster": "one", "action": "retry", "x": ${'['.repeat(levels - 1)}"\\"[["${']'.repeat(levels - 1)}}`,
      );
    expect((await send('/api/clusters/actions', nested(200))).status).toBe(200);
    expect(await send('/api/clusters/actions', nested(201))).toMatchObject(
      refusal(400, '200 levels'),
    );
  });

  test('q and the selectors may have 4 KiB, and a window 1,000 rows', async () => {
    expect((await rows({ q: 'é'.repeat(2048), limit: 1000 })).status).toBe(200);
    expect(await rows({ limit: 1001 })).toMatchObject(refusal(400, '1,000 rows'));
    for (const name of ['q', 'labelSelector', 'fieldSelector']) {
      expect(await rows({ [name]: 'é'.repeat(2049) })).toMatchObject(refusal(400, '4 KiB'));
    }
    expect(await rows({ q: 'x'.repeat(200_000) })).toMatchObject(refusal(400, '4 KiB'));
  });

  test('a stream may have 64 subscriptions', async () => {
    expect((await open('/api/stream', post(subscriptions(64)))).destroy().statusCode).toBe(200);
    expect(await send('/api/stream', post(subscriptions(65)))).toMatchObject(refusal(400, '64'));
  });

  test('a user may have 1,000 streams, and neither a closed one nor a HEAD counts', async () => {
    const path = '/api/rows?kind=pods&watch=true';
    const streams = [];
    const openOne = async () => {
      const response = await open(path, { headers: bearer });
      if (response.statusCode === 200) streams.push(response);
      else response.destroy();
      return response.statusCode;
    };
    expect(await statusOf(path, { ...bearer, connection: 'keep-alive' }, 'HEAD')).toBe(200);
    while (streams.length < 990) await Promise.all(Array.from({ length: 30 }, openOne));
    for (let count = 0; count < 10; count++) await expect.poll(openOne).toBe(200);
    expect(await send(path, { headers: bearer })).toMatchObject(refusal(429, '1,000'));
    streams.pop().destroy();
    await expect.poll(openOne).toBe(200);
    streams.forEach((stream) => stream.destroy());
  });
});

test('none of this is worth a line of output', () => {
  expect(product.output()).toBe(`Fleetglass is showing 1 cluster. Open ${product.link}\n`);
});
