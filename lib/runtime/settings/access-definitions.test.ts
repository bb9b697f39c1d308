import { expect, test } from 'vitest';
import { userPrefixOf } from './access-definitions';
import { resolveSettings } from './resolve';

const ISSUER = 'https://id.example';

test.each([
  [{ oidcIssuer: ISSUER, oidcUserClaim: 'sub' }, `${ISSUER}#`],
  [{ oidcIssuer: `${ISSUER}/`, oidcUserClaim: 'preferred_username' }, `${ISSUER}/#`],
  [{ oidcIssuer: ISSUER, oidcUserClaim: 'sub', userPrefix: 'oidc:' }, 'oidc:'],
  [{ oidcIssuer: ISSUER, oidcUserClaim: 'sub', userPrefix: '-' }, ''],
  [{ oidcIssuer: ISSUER }, ''],
  [{ auth: 'proxy', oidcUserClaim: 'sub' }, ''],
])("with %j a user's name gets the prefix %j, as in kube-apiserver", (flags, prefix) => {
  const settings = resolveSettings(flags, {});
  expect(userPrefixOf(settings.userPrefix, settings)).toBe(prefix);
});
