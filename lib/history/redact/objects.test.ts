import { expect, test } from 'vitest';
import { leafChanges, valueAtSteps } from '@/lib/kube/diff/leaf-changes';
import { HIDDEN } from '@/lib/kube/secrets/secret';
import { redactAt, redactObject } from './objects';

/** What lies between ‹ and › is hidden, whole and path by path. All else is kept. */
function expectRedacted(kind, marked) {
  const text = JSON.stringify(marked);
  const object = JSON.parse(text.replace(/[‹›]/g, ''));
  const expected = JSON.parse(text.replace(/‹[^›]*›/g, HIDDEN));
  expect(redactObject(kind, object)).toEqual(expected);
  for (const { steps } of leafChanges(undefined, object))
    expect(redactAt(kind, object, steps)).toEqual(valueAtSteps(expected, steps));
}

test("a pod's variables and arguments are redacted, and its images, names and ports are not", () => {
  const env = Object.entries({
    DB_PASSWORD: '‹hunter2›',
    SECRET_KEY_BASE: '‹hunter2›',
    AUTH_SECRET: '‹hunter2›',
    PROXY_PASS: '‹hunter2›',
    REDIS_AUTH: '‹changeme›',
    STRIPE_KEY: '‹hunter2›',
    LICENCE: '‹aB3dE6gH9jK2mN5pQ8sT1vW4yZ7x›',
    DATABASE_DSN: 'app:‹hunter2›@tcp(db:3306)/shop',
    LOG_LEVEL: 'debug',
    AUTH: 'http://auth-service:8080',
    AUTH_IMAGE: 'auth-service:2.3.0',
    TOKEN_SIDECAR_IMAGE: 'token-refresher:latest',
    AUTH_SERVICE_PORT: '8080',
    TOKEN_TTL: '3600',
    SECRET_NAME: 'shop',
    PASSWORD: '$(OTHER)',
    GIT_COMMIT: 'ab12'.repeat(10),
  }).map(([name, value]) => ({ name, value }));
  expectRedacted('pods', {
    metadata: {
      name: 'token:1',
      labels: { secret: 'shop', token: 'a' },
      annotations: {
        'shop.example/api-token': '‹abc›',
        'external-secrets.io/force-sync': 'now',
        'nginx.ingress.kubernetes.io/auth-secret': 'basic-auth',
        'checksum/secret': 'ab12'.repeat(16),
      },
    },
    spec: {
      automountServiceAccountToken: false,
      imagePullSecrets: [{ name: 'registry' }],
      volumes: [{ name: 'tls', secret: { secretName: 'shop-tls', defaultMode: 420 } }],
      containers: [
        {
          name: 'auth',
          image: 'auth-service:2.3.0',
          ports: [{ name: 'auth', containerPort: 8080 }],
          env: [...env, { name: 'API_KEY', valueFrom: { secretKeyRef: { name: 'a', key: 'b' } } }],
          args: ['--requirepass', '‹a b›', '--port', '80', '--client-secret=‹x y›', '-p', '80'],
          livenessProbe: { exec: { command: ['redis-cli', '-a', '‹hunter2›', 'ping'] } },
          readinessProbe: { httpGet: { httpHeaders: [{ name: 'Authorization', value: '‹abc›' }] } },
        },
        { name: 'db', command: ['mysql'], args: ['-uroot', '-p‹hunter2›', 'db:3306'] },
        { name: 'mq', command: ['rabbitmqctl', 'add_user', 'app', '‹hunter2›'] },
        { name: 'dash', args: ['--password', '‹-Hunter2›', '--auth', '--port', '80'] },
        { name: 'get', command: ['curl', '-u', 'app:‹hunter2›', 'auth:8080'] },
      ],
    },
  });
});

test('a file of settings is redacted line by line, and a credential under its own key whole', () => {
  expectRedacted('configmaps', {
    data: {
      'auth.yaml': 'issuer: https://id.example\nclientSecret: ‹abc›\n',
      'credentials.json': '‹{"id":"a","key":"hunter2"}›',
      'secrets.yaml': '‹stripe: hunter2›',
      'auth.json': '{"git.example":"‹hunter2›"}',
      'token.conf': '‹hunter2›',
      'password.txt': '‹hunter2›',
      'userlist.txt': '‹"app" "hunter2"›',
      name: 'postgres://app:‹hunter2›@db/shop',
      image: 'external-secrets:v0.9.11',
      mode: 'aW5mbw==',
    },
    binaryData: {
      'a.jks': `‹/u3+7QAAAAIAAAAB${'A'.repeat(200)}›`,
      'a.gif': 'R0lGODlhAQABAAAAACw=',
    },
  });
});

test('every string of a custom resource is free text, and a Secret in one has no values', () => {
  expectRedacted('works.work.karmada.io', {
    spec: {
      image: { repository: 'external-secrets', tag: 'v0.9.11', pullPassword: '‹abc›' },
      auth: { method: 'kubernetes', user: 'root', password: '‹abc›' },
      credentials: { prod: '‹abc›', secretRef: { name: 'shop', key: 'password' } },
      tlsSecret: 'shop-tls',
      manifests: [
        { apiVersion: 'v1', kind: 'Secret', data: { a: '‹true›' }, stringData: { b: '‹x›' } },
        { apiVersion: 'v1', kind: 'ConfigMap', data: { a: 'true', level: 'info' } },
      ],
    },
  });
});

test.each([
  'RABBITMQ_DEFAULT_PASS=‹s3cret.2026›',
  'DB_PASS=‹correct.horse›',
  'DB_PASSWORD=‹$UPER_SECRET›',
  'PASSWORD=‹/abc/def›',
  'VAULT_SECRET_ID=‹7f9c24e8-3b12-4fef-91e0-56a2d5a1c0de›',
  'VAULT_DEV_ROOT_TOKEN_ID=‹myroot›',
  'NO_REPLY_SMTP_TOKEN=‹changeme›',
  'CACHE_PASS=‹changeme›',
  'COOKIE_HASH_KEY=‹changeme›',
  'REDIS_CACHE_KEY=‹Wint3rFox›',
  'DB_PASSWORD_USER_APP=‹changeme›',
  'DB_PASSWORD_USER=‹changeme›',
  'DB_PASS_PROD=‹123456›',
  'REDIS_AUTH_STRING=‹changeme›',
  'BASIC_AUTH=‹admin:1234›',
  'TOKEN_TTL=‹Wint3rFox›',
  'AUTH_HEADER=‹Splunk 7f9c24e8›',
  'BROKER_DSN=‹alice:pw›',
  'DB_CONNECTION_STRING=‹alice/pw›',
  'DB_CONNECTION_STRING=Server=db;Password=‹pw›',
  'SLACK_WEBHOOK_URL=‹https://chat.acme.io/hooks/x7k2m9›',
  'TS_AUTHKEY=‹changeme›',
  'KEYSTOREPASS=‹changeit›',
  'TRUSTSTOREPASS=‹changeit›',
  'ENCRYPTIONKEY=‹changeme›',
  'SIGNINGKEY=‹changeme›',
  'SFTP_USERS=foo:‹changeme›:1001 bar:‹other›:1002',
  'OPENAI_MAX_TOKENS=2026',
  'VLLM_MAX_NUM_BATCHED_TOKENS=8192',
  'CASSANDRA_NUM_TOKENS=256',
  'ACCESS_TOKEN_EXPIRES_IN=3600',
  'GOOGLE_APPLICATION_CREDENTIALS=/key2026.json',
  'KMS_KEY=arn:aws:kms:eu-west-1:111122223333:key/7f9c24e8',
  'WEBHOOK_URL=https://webhook.example.com/api/v1/notifications-receiver-service',
  'POSTGRES_PASSWORD_ENCRYPTION=scram-sha-256',
  'OAUTH2_PROXY_COOKIE_SAMESITE=lax',
  'TOKEN_SERVICE_GRPC=token-service:50051',
])('a credential word gives way only to the setting that its name promises: %s', (variable) => {
  const [, name, value] = /^(\w+)=(.*)/.exec(variable);
  expectRedacted('pods', { spec: { containers: [{ name: 'app', env: [{ name, value }] }] } });
});

test.each([
  ['externalsecrets.external-secrets.io', { data: [{ secretKey: 'a', remoteRef: { key: 'b' } }] }],
  ['prometheuses.monitoring.coreos.com', { secrets: ['etcd-certs'] }],
  ['podmonitors.monitoring.coreos.com', { basicAuth: { password: { name: 'a', key: 'b' } } }],
  ['middlewares.traefik.io', { basicAuth: { secret: 'users' } }],
  ['virtualservers.k8s.nginx.org', { tls: { secret: 'cafe-tls' } }],
  ['apps.example.com', { secrets: ['‹a›'], secretKey: '‹a›', basicAuth: { secret: '‹a›' } }],
  ['apps.example.com', { api: { key: '‹a›' }, credentials: { key: '‹a›', db: { a: '‹b›' } } }],
])('a reference to a Secret in %s is kept only where it is known to be one', (kind, spec) => {
  expectRedacted(kind, { spec });
});
