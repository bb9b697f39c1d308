import { readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { base64, scratchFolder } from '@/e2e/support/kubeconfigs';
import { listenUntil } from '@/e2e/support/servers/proxies';
import { UserCredentials } from './user-credentials';

let scratch, signal;

beforeEach(() => {
  const lifetime = new AbortController();
  ({ signal } = lifetime);
  scratch = scratchFolder(signal);
  return () => {
    vi.useRealTimers();
    lifetime.abort();
  };
});

const credentialsOf = (user) => new UserCredentials(user, { signal });
const sentBy = async (credentials) => (await credentials.get()).headers.authorization;

test('a password is sent as basic authentication', async () => {
  const basic = { username: 'ann', password: 'pä:ss' };
  expect(await sentBy(credentialsOf({ basic }))).toBe(`Basic ${base64('ann:pä:ss')}`);
});

test('a token file is read again within a minute, and beats the token beside it', async () => {
  const user = credentialsOf({ token: 'inline', tokenFile: scratch.write('token', 'old\r\n') });
  expect(await sentBy(user)).toBe('Bearer old');
  scratch.write('token', 'new');
  vi.setSystemTime(Date.now() + 60_000);
  expect(await sentBy(user)).toBe('Bearer new');
});

test('an empty token file is a failure rather than an anonymous user', async () => {
  const tokenFile = scratch.write('token', '\n');
  await expect(credentialsOf({ tokenFile }).get()).rejects.toThrow('is empty');
  expect(await sentBy(credentialsOf({ token: 'inline', tokenFile }))).toBe('Bearer inline');
});

describe('the oidc auth provider', () => {
  const idTokenOf = (name, seconds) =>
    `${name}.${Buffer.from(`{"exp":${Math.round(Date.now() / 1000) + seconds}}`).toString('base64url')}.x`;
  const EXPIRED = idTokenOf('expired', -60);

  /** It honours each refresh token once. */
  async function startProvider({ takesBasic = true } = {}) {
    const provider = { issuer: '', issued: [], clients: [] };
    const server = createServer(async (request, response) => {
      const answer = (body) => response.end(JSON.stringify(body));
      if (request.method === 'GET') return answer({ token_endpoint: `${provider.issuer}/token` });
      const form = new URLSearchParams(await text(request));
      if (!takesBasic && form.get('client_secret') !== 's') return response.writeHead(401).end();
      const count = provider.issued.length;
      if (form.get('refresh_token') !== `refresh-${count}`) return response.writeHead(400).end();
      provider.clients.push(request.headers.authorization ?? form.get('client_id'));
      provider.issued.push(idTokenOf(`id-${count + 1}`, 3600));
      answer({ id_token: provider.issued.at(-1), refresh_token: `refresh-${count + 1}` });
    });
    provider.issuer = `http://${await listenUntil(server, signal)}/realm`;
    return provider;
  }
  const userOf = ({ issuer }, file, fields = {}) =>
    credentialsOf({
      oidc: { file, issuer, clientId: 'cli', refreshToken: 'refresh-0', ...fields },
    });

  test('a token that still holds is sent without asking the provider', async () => {
    const provider = await startProvider();
    const idToken = idTokenOf('stored', 3600);
    expect(await sentBy(userOf(provider, 'none', { idToken }))).toBe(`Bearer ${idToken}`);
    expect(provider.issued).toEqual([]);
  });

  test('a provider that takes the client secret only as a form field refreshes too', async () => {
    const provider = await startProvider({ takesBasic: false });
    const sent = await sentBy(userOf(provider, 'none', { clientSecret: 's' }));
    expect([sent, provider.clients]).toEqual([`Bearer ${provider.issued[0]}`, ['cli']]);
  });

  test('a refresh changes only the tokens in the file', async () => {
    const provider = await startProvider();
    const fileWith = (id, refresh) =>
      `# kept\r\nconfig:\r\n    id-token: ${id} # also kept\r\n    refresh-token: ${refresh}\r\n`;
    const file = scratch.write('config', fileWith(EXPIRED, "'refresh-0'"));
    const user = userOf(provider, file, { idToken: EXPIRED, clientSecret: 's' });
    expect(await sentBy(user)).toBe(`Bearer ${provider.issued[0]}`);
    expect(readFileSync(file, 'utf8')).toBe(fileWith(`"${provider.issued[0]}"`, '"refresh-1"'));
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(provider.clients).toEqual([`Basic ${base64('cli:s')}`]);
  });

  test.each([
    ['no ID token', 'config:\n  refresh-token: refresh-0\n', parse],
    ['an empty one', 'config:\n  id-token:\n  refresh-token: >-\n    refresh-0\n', parse],
    ['JSON', '{"config": {"refresh-token": "refresh-0"}}', JSON.parse],
  ])('a file with %s gets both tokens, so loading it refreshes nothing', async (_, saved, read) => {
    const provider = await startProvider();
    const file = scratch.write('config', saved);
    await userOf(provider, file).get();
    expect(read(readFileSync(file, 'utf8'))).toEqual({
      config: { 'id-token': provider.issued[0], 'refresh-token': 'refresh-1' },
    });
  });

  test('contexts of one user share each refresh, also where the file cannot be written', async () => {
    const provider = await startProvider();
    const another = () => userOf(provider, `${scratch.folder}/unwritable/config`);
    const first = another();
    const second = another();
    await Promise.all([first.get(), second.get()]);
    vi.setSystemTime(Date.now() + 3_600_000);
    const sent = [await sentBy(first), await sentBy(second), await sentBy(another())];
    expect(sent).toEqual(Array(3).fill(`Bearer ${provider.issued[1]}`));
    expect(provider.clients).toEqual(['cli', 'cli']);
  });

  test('a refresh that cannot be had says why, without the token', async () => {
    const provider = await startProvider();
    await expect(userOf(provider, 'none', { refreshToken: 'revoked' }).get()).rejects.toThrow(
      /^the OIDC provider did not refresh the token: the server answered HTTP 400$/,
    );
    await expect(userOf({ issuer: '' }, 'none').get()).rejects.toThrow('"idp-issuer-url"');
  });
});
