import { expect, test } from 'vitest';
import { leafChanges, valueAtSteps } from '@/lib/kube/leaf-changes';
import { redactAt, redactObject } from './objects';
import { HIDDEN } from './text';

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
        { name: 'get', command: ['curl', '-u', 'app:‹hunter2›', 'auth:8080'] },
      ],
    },
  });
});

test('a file of settings is redacted line by line, and a credential under its own key whole', () => {
  expectRedacted('configmaps', {
    data: {
      'auth.yaml': 'issuer: https://id.example\nclientSecret: ‹abc›\n',
      'password.txt': '‹hunter2›',
      'userlist.txt': '‹"app" "hunter2"›',
      name: 'postgres://app:‹hunter2›@db/shop',
      image: 'external-secrets:v0.9.11',
      mode: 'aW5mbw==',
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
