import type { LiveClusters } from '@/lib/clusters/cluster-source';
import { textAt } from '@/lib/kube/object';
import { resourcePath } from '@/lib/kube/reference';
import type { Grant } from '@/lib/sources/credentials/credentials';
import { SourceError, toSourceError } from '@/lib/sources/source-error';

const SECRETS = { group: '', version: 'v1', resource: 'secrets', kind: 'Secret', namespaced: true };

/** A token is read again after this long, and at once if its cluster refuses it. */
export const SECRET_LIFETIME_MS = 60_000;

/**
 * A member's token and CA, read from the hub. Like all credentials, they are held in memory only.
 */
export class MemberSecret {
  private last: { token: string; ca: string } | undefined;

  constructor(
    private readonly fleet: LiveClusters,
    private readonly hub: string,
    private readonly key: { namespace: string; name: string },
  ) {}

  readonly grant = async (): Promise<Grant> => {
    const { token } = await this.read();
    return { token, expiresAt: this.fleet.clock.now() + SECRET_LIFETIME_MS };
  };

  /**
   * While the hub is unreachable this returns the last values, so that members do not go down with
   * it.
   */
  async read(): Promise<{ token: string; ca: string }> {
    const { namespace, name } = this.key;
    try {
      const connection = this.fleet.clusters.find(this.hub)?.connection;
      if (!connection?.client) throw new SourceError('unreachable', 'it is out of contact');
      const path = resourcePath(SECRETS, namespace, name);
      const secret = await connection.client.json({ path, signal: connection.signal });
      const field = (key: string): string =>
        Buffer.from(textAt(secret, 'data', key), 'base64').toString();
      if (!field('token')) throw new SourceError('not-found', 'it has no token');
      return (this.last = { token: field('token'), ca: field('caBundle') });
    } catch (error) {
      const { code, reason, message } = toSourceError(error);
      if (this.last && code !== 'not-found' && code !== 'forbidden') return this.last;
      throw new SourceError(code, `the Secret ${namespace}/${name} of the hub: ${message}`, {
        reason,
      });
    }
  }
}
