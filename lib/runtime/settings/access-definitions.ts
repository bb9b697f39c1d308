import * as z from 'zod';
import { isReserved } from '@/lib/access/user';
import { AUTH_MODES } from '@/lib/api/features/access';
import { bareHost, isLoopback } from '@/lib/sources/transport/address';
import { duration, flag, text, texts, wholeNumber, type Definition } from './values';

const HOUR_MS = 3_600_000;

/** `sys` would make `system:admin` of someone who calls themselves `tem:admin`. */
export const prefix = z
  .string({ error: 'must be text' })
  .regex(/^(\S\P{Cc}*)?$/u, 'must not begin with a space or hold control characters')
  .refine(
    (given) => given === '' || !(isReserved(given) || 'system:'.startsWith(given.toLowerCase())),
    'must not be able to make a name that begins with "system:"',
  );

const safeUrl = text.refine((given) => {
  const url = URL.parse(given);
  return url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(bareHost(url)));
}, 'must be an https URL, or an http one on loopback');

/** The settings of signing in and of users' permissions. */
export const ACCESS_DEFINITIONS = {
  auth: {
    form: 'value',
    argument: 'mode',
    help: 'how users sign in: token (default), oidc or proxy',
    schema: z.enum(AUTH_MODES, { error: 'must be token, oidc or proxy' }).default('token'),
  },
  hideToken: {
    form: 'switch',
    help: 'leave FLEETGLASS_TOKEN out of the printed link, where others read the output',
    schema: flag,
  },
  publicUrl: {
    form: 'value',
    argument: 'url',
    help: 'the address at which browsers reach this server through a proxy',
    schema: safeUrl
      .transform((given) => new URL(given))
      .refine((url) => url.href === `${url.origin}/`, 'must have no path')
      .optional(),
  },
  oidcIssuer: {
    form: 'value',
    argument: 'url',
    help: 'the OpenID provider',
    schema: safeUrl.optional(),
  },
  oidcClientId: {
    form: 'value',
    argument: 'id',
    help: 'the client; its secret, if any, is FLEETGLASS_OIDC_CLIENT_SECRET',
    schema: text.optional(),
  },
  oidcScope: {
    form: 'list',
    argument: 'scope',
    help: 'what to ask for (default: email, profile, groups and offline_access, where offered)',
    schema: texts,
  },
  oidcUserClaim: {
    form: 'value',
    argument: 'claim',
    help: "the claim with the user's name (default: email)",
    schema: text.default('email'),
  },
  oidcGroupsClaim: {
    form: 'value',
    argument: 'claim',
    help: 'the claim with their groups (default: groups)',
    schema: text.default('groups'),
  },
  signOutUrl: {
    form: 'value',
    argument: 'url',
    help: 'where the front proxy signs out, such as /oauth2/sign_out',
    schema: text.regex(/^(https?:\/)?\//, 'must be a path or an http(s) URL').optional(),
  },
  userPrefix: {
    form: 'value',
    argument: 'text',
    help: "what the clusters put before a user's name, such as oidc:, or - for nothing",
    schema: prefix.optional(),
  },
  groupPrefix: {
    form: 'value',
    argument: 'text',
    help: "what they put before a group's",
    schema: prefix.default(''),
  },
  adminUser: {
    form: 'list',
    argument: 'name',
    help: 'a user who may change Fleetglass itself, named without the prefix',
    schema: texts,
  },
  adminGroup: { form: 'list', argument: 'name', help: 'a group that may', schema: texts },
  sessionAge: {
    form: 'value',
    argument: 'duration',
    help: 'the longest that an OpenID sign-in is renewed (default: 24h)',
    schema: duration.default(24 * HOUR_MS),
  },
  credentialAge: {
    form: 'value',
    argument: 'duration',
    help: 'how long a personal kubeconfig works (default: 12h)',
    schema: duration.default(12 * HOUR_MS),
  },
  reviewRate: {
    form: 'value',
    argument: 'number',
    help: 'the most access reviews a second for each cluster (default: 100)',
    schema: wholeNumber(1, 10_000).default(100),
  },
  alwaysReview: {
    form: 'switch',
    help: 'review every decision every 20 s, even one that RBAC made',
    schema: flag,
  },
  rbacFirst: {
    form: 'switch',
    help: "no cluster has a webhook authorizer ahead of RBAC, so keep RBAC's decisions in all of them",
    schema: flag,
  },
} satisfies Record<string, Definition>;

/**
 * As in kube-apiserver, a name from any claim but `email` has the issuer before it unless a prefix
 * is given. Whoever can choose that claim could otherwise take a certificate user's name.
 */
export function userPrefixOf(
  given: string | undefined,
  { oidcIssuer, oidcUserClaim }: { oidcIssuer?: string; oidcUserClaim: string },
): string {
  if (given !== undefined) return given === '-' ? '' : given;
  return oidcIssuer && oidcUserClaim !== 'email' ? `${oidcIssuer}#` : '';
}
