import { randomUUID } from 'node:crypto';
import { Agent, request as httpsRequest } from 'node:https';
import { dirname, join } from 'node:path';
import { buffer as readBuffer } from 'node:stream/consumers';
import { type Ca, generateKey, type KeyPair } from '@/e2e/support/certificates';
import { run } from '@/e2e/support/commands';
import type { Etcd } from './etcd';
import type { Daemon, Supervisor } from './supervisor';

export interface Answer<Json = unknown> {
  status: number;
  text: string;
  bytes: Buffer;
  /** Undefined where the text is not JSON. */
  json: Json;
}

export interface RequestOptions {
  /** The admin's token by default. The empty string sends no token. */
  token?: string;
  headers?: Record<string, string>;
  client?: KeyPair;
}

/** What the clusters of one fleet have in common. */
export interface ControlPlane {
  supervisor: Supervisor;
  programs: Record<'kube-apiserver' | 'kubectl', string>;
  etcd: Etcd;
  ca: Ca;
  serving: KeyPair;
  kubeletClient: KeyPair;
}

export interface ApiServerOptions {
  /** Each gets a token, and no permissions. */
  users?: string[];
  /** The groups of some of those users. */
  groups?: Record<string, string[]>;
  /** Added to the API server's flags, such as `--watch-cache=false`. */
  apiServerFlags?: string[];
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** One kube-apiserver, with tokens of its own and its own prefix in the fleet's etcd. */
export class RealCluster {
  readonly url: string;
  /** In PEM. */
  readonly ca: string;
  /** The admin's token. */
  readonly token = randomUUID();
  readonly etcdPrefix: string;
  private readonly userTokens: Map<string, string>;
  private readonly flags: string[];
  /** Its idle sockets close long before the server would close them. */
  private readonly agent = new Agent({ keepAlive: true, timeout: 2000 });
  private server: Daemon | undefined;
  private kubeconfig = '';

  constructor(
    public name: string,
    port: number,
    private readonly plane: ControlPlane,
    { users = [], groups = {}, apiServerFlags = [] }: ApiServerOptions = {},
  ) {
    this.url = `https://127.0.0.1:${port}`;
    this.ca = plane.ca.cert;
    this.etcdPrefix = `/${encodeURIComponent(name)}`;
    this.userTokens = new Map(users.map((user) => [user, randomUUID()]));

    const file = (suffix: string, content: string) =>
      plane.supervisor.write(`${port}-${suffix}`, content);
    const accountKey = file('accounts.pem', generateKey());
    const tokenLines = [
      `${this.token},admin,admin,system:masters`,
      ...[...this.userTokens].map(([user, token]) => {
        const own = groups[user]?.join(',');
        return `${token},"${user}","${user}"${own ? `,"${own}"` : ''}`;
      }),
    ];
    this.flags = [
      `--etcd-servers=${plane.etcd.url}`,
      `--etcd-prefix=${this.etcdPrefix}`,
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      `--secure-port=${port}`,
      `--tls-cert-file=${file('cert.pem', plane.serving.cert)}`,
      `--tls-private-key-file=${file('key.pem', plane.serving.key)}`,
      `--client-ca-file=${file('ca.pem', this.ca)}`,
      `--token-auth-file=${file('tokens.csv', tokenLines.join('\n'))}`,
      // A second such flag would add to the first.
      ...(apiServerFlags.some((flag) => flag.startsWith('--authorization-mode='))
        ? []
        : ['--authorization-mode=RBAC']),
      `--service-account-key-file=${accountKey}`,
      `--service-account-signing-key-file=${accountKey}`,
      '--service-account-issuer=https://localhost',
      '--service-cluster-ip-range=127.96.0.0/16',
      `--kubelet-client-certificate=${file('kubelet-cert.pem', plane.kubeletClient.cert)}`,
      `--kubelet-client-key=${file('kubelet-key.pem', plane.kubeletClient.key)}`,
      '--allow-privileged',
      '--kubelet-preferred-address-types=InternalIP',
      // The reconciler refuses a loopback address, and no controller makes default accounts.
      '--endpoint-reconciler-type=none',
      '--disable-admission-plugins=ServiceAccount',
      ...apiServerFlags,
    ];
  }

  /** Makes it the context of this name in a kubeconfig, beside which kubectl keeps its cache. */
  useContext(name: string, kubeconfig: string): void {
    this.name = name;
    this.kubeconfig = kubeconfig;
  }

  get isRunning(): boolean {
    return this.server !== undefined;
  }

  /** A user has no permissions until a test binds a role. */
  tokenOf(user: string): string {
    const token = this.userTokens.get(user);
    if (!token) throw new Error(`The fleet was started without the user "${user}"`);
    return token;
  }

  /** A string body goes as it is, any other as JSON. A PATCH is a merge patch by default. */
  request<Json = unknown>(
    method: string,
    path: string,
    body?: unknown,
    { token = this.token, headers, client }: RequestOptions = {},
  ): Promise<Answer<Json>> {
    const payload = typeof body === 'string' ? body : (JSON.stringify(body) ?? '');
    const allHeaders = {
      'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
      'content-length': Buffer.byteLength(payload),
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    };
    const options = { method, headers: allHeaders, ca: this.ca, ...client, agent: this.agent };
    return new Promise((resolve, reject) => {
      httpsRequest(`${this.url}${path}`, options, (response) => {
        const status = response.statusCode ?? 0;
        readBuffer(response).then((bytes) => {
          const text = bytes.toString();
          resolve({ status, text, bytes, json: parseJson(text) as Json });
        }, reject);
      })
        .on('error', reject)
        .end(payload);
    });
  }

  /** Posts the object to a collection and gives what the server made of it. */
  async create<Json = unknown>(path: string, object: unknown): Promise<Json> {
    const { status, text, json } = await this.request<Json>('POST', path, object);
    if (status >= 300) throw new Error(`POST ${path} in ${this.name} gave ${status}: ${text}`);
    return json;
  }

  /** Runs kubectl as the admin and gives its output. Throws if it fails. */
  kubectl(args: string[], stdin?: string): Promise<string> {
    const target = [`--kubeconfig=${this.kubeconfig}`, `--context=${this.name}`];
    const cache = `--cache-dir=${join(dirname(this.kubeconfig), 'kubectl-cache')}`;
    const env = { ...process.env, KUBERC: 'off', GOGC: 'off' };
    return run(this.plane.programs.kubectl, [...target, cache, ...args], { stdin, env });
  }

  /** Suspends the API server's process, so that it takes no processor time until `resume`. */
  suspend(): void {
    this.server?.signal('SIGSTOP');
    this.agent.destroy();
  }

  /** Resolves once the server answers again. */
  async resume(): Promise<void> {
    this.server?.signal('SIGCONT');
    await this.request('GET', '/readyz');
  }

  /** Ends the API server with SIGKILL, as a crash would. */
  async kill(): Promise<void> {
    await this.server?.kill();
    this.server = undefined;
    this.agent.destroy();
  }

  /** Starts the API server on the same port, killing it first if it runs, and waits until ready. */
  async restart(): Promise<void> {
    await this.kill();
    const answers = async (path: string) => (await this.request('GET', path)).status === 200;
    this.server = await this.plane.supervisor.start(
      this.plane.programs['kube-apiserver'],
      this.flags,
      async () => (await answers('/readyz')) && answers('/api/v1/namespaces/default'),
    );
  }

  /**
   * Deletes a key such as `pods/NS/NAME` straight from etcd, which works while the server is down.
   */
  deleteStored(key: string): Promise<void> {
    return this.plane.etcd.delete(`${this.etcdPrefix}/${key}`);
  }

  /** Writes a whole object, with `apiVersion` and `kind`, straight to etcd and so unvalidated. */
  putStored(key: string, object: object): Promise<void> {
    return this.plane.etcd.put(`${this.etcdPrefix}/${key}`, JSON.stringify(object));
  }
}
