import type { Pem, UserConfig } from '@/lib/sources/cluster-config';
import { readTextFile } from '@/lib/sources/files';
import { toSourceError } from '@/lib/sources/source-error';
import { basicAuthorization } from '@/lib/sources/transport/address';
import type { CredentialProvider, Credentials, Grant } from './credentials';
import { ExecPlugin, type PluginOptions } from './exec-plugin';
import { impersonating } from './impersonation';
import { oidcGrants } from './oidc-provider';

/** Token and certificate files are rotated in place; client-go reads them as often. */
const FILE_LIFETIME_MS = 60_000;

/**
 * Renewal comes this long before expiry, so that no token expires while its request is on the way.
 */
const RENEWAL_LEAD_MS = 10_000;

/** A plugin that hands out expired grants is not run for every request. */
const SHORTEST_LIFETIME_MS = 1000;

/** One context's credentials, renewed by one caller at a time and never shared with another. */
export class UserCredentials implements CredentialProvider {
  readonly plugin: ExecPlugin | undefined;
  private readonly obtain: () => Promise<Grant>;
  private current: { credentials: Credentials; renewAt: number } | undefined;
  private pending: Promise<Credentials> | undefined;
  private generation = 0;

  constructor(
    private readonly user: UserConfig,
    options: PluginOptions,
  ) {
    // As in kubectl, a token, a password or a certificate in the file takes the plugin's place.
    const hasOwn = user.token ?? user.tokenFile ?? user.basic;
    const exec = hasOwn || user.clientCertificate ? undefined : user.exec;
    const plugin = exec && new ExecPlugin(exec, options);
    this.plugin = plugin;
    if (plugin) this.obtain = () => plugin.run();
    else if (user.oidc && !hasOwn) this.obtain = oidcGrants(user.oidc, options.signal);
    else this.obtain = user.tokenSource?.grant ?? (() => Promise.resolve(storedGrant(user)));
  }

  async get(): Promise<Credentials> {
    if (this.current && Date.now() < this.current.renewAt) return this.current.credentials;
    this.pending ??= this.renew().finally(() => (this.pending = undefined));
    return this.pending;
  }

  rejected(generation: number): void {
    if (this.current?.credentials.generation !== generation) return;
    this.current = undefined;
    this.plugin?.rejected();
  }

  accepted(): void {
    this.plugin?.accepted();
  }

  private async renew(): Promise<Credentials> {
    try {
      const grant = await this.obtain();
      const own = this.user.clientCertificate;
      const credentials: Credentials = {
        headers: headersOf(this.user, grant.token),
        certificate: own ? readPem(own.certificate) : grant.certificate,
        key: own ? readPem(own.key) : grant.key,
        generation: ++this.generation,
      };
      const renewAt = (grant.expiresAt ?? Infinity) - RENEWAL_LEAD_MS;
      this.current = { credentials, renewAt: Math.max(renewAt, Date.now() + SHORTEST_LIFETIME_MS) };
      return credentials;
    } catch (error) {
      throw toSourceError(error, 'unauthorized');
    }
  }
}

function storedGrant({ token, tokenFile }: UserConfig): Grant {
  const expiresAt = Date.now() + FILE_LIFETIME_MS;
  try {
    const stored = tokenFile ? readTextFile(tokenFile).trim() : token;
    // Without a token the requests would be anonymous, which would look like missing permissions.
    if (stored === '') throw new Error(`the token file ${tokenFile} is empty`);
    return { token: stored, expiresAt };
  } catch (error) {
    if (!token) throw error;
    return { token, expiresAt };
  }
}

function readPem(pem: Pem): string {
  return 'data' in pem ? pem.data : readTextFile(pem.file);
}

function headersOf(user: UserConfig, token: string | undefined): Credentials['headers'] {
  const headers: Credentials['headers'] = {};
  if (token) {
    if (/[^ -~]/.test(token.trim())) throw new Error('the token has characters that no token has');
    headers.authorization = `Bearer ${token.trim()}`;
  } else if (user.basic) {
    headers.authorization = basicAuthorization(user.basic);
  }
  return user.impersonate ? impersonating(headers, user.impersonate) : headers;
}
