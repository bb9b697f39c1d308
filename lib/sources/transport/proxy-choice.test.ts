import { expect, test } from 'vitest';
import { chooseProxy } from './proxy-choice';

const PROXY = 'http://proxy.invalid:3128/';
const choose = (server, environment, proxyUrl?) =>
  chooseProxy({ server, proxyUrl }, environment)?.href;

test("the cluster's own proxy is used whatever the environment says", () => {
  const environment = { HTTPS_PROXY: 'http://other.invalid', NO_PROXY: '*' };
  expect(choose('https://127.0.0.1', environment, PROXY)).toBe(PROXY);
});

test("the variable follows the server's scheme, in either case and with or without a scheme", () => {
  expect(choose('https://a.invalid', { https_proxy: 'proxy.invalid:3128' })).toBe(PROXY);
  expect(choose('http://a.invalid', { HTTP_PROXY: PROXY, http_proxy: 'x.invalid' })).toBe(PROXY);
  expect(choose('https://a.invalid', { HTTP_PROXY: PROXY })).toBeUndefined();
});

test.each([
  ['https://localhost', '', false],
  ['https://[::1]', '', false],
  ['https://a.corp.invalid', '*', false],
  ['https://a.corp.invalid', 'x.invalid, CORP.invalid', false],
  ['https://corp.invalid', 'corp.invalid', false],
  ['https://corp.invalid', '.corp.invalid', true],
  ['https://a.corp.invalid', '*.corp.invalid', false],
  ['https://notcorp.invalid', 'corp.invalid,,', true],
  ['https://corp.invalid', 'corp.invalid:443', false],
  ['https://corp.invalid:6443', 'corp.invalid:443', true],
  ['https://192.0.2.7', '192.0.2.0/24', false],
  ['https://192.0.2.7', '192.0.2.128/25,192.0.2.0/99', true],
  ['https://[2001:db8::1]', '2001:db8::/32', false],
  ['https://[2001:db8::1]', '[2001:db8::1]:443', false],
])('%s with NO_PROXY=%s is proxied: %s', (server, NO_PROXY, isProxied) => {
  expect(choose(server, { HTTPS_PROXY: PROXY, NO_PROXY }) === PROXY).toBe(isProxied);
});

test('a variable that is no URL is named without its value', () => {
  expect(() => choose('https://a.invalid', { HTTPS_PROXY: 'http://me:hunter2@[' })).toThrow(
    /^the proxy in HTTPS_PROXY or HTTP_PROXY is not a URL$/,
  );
});
