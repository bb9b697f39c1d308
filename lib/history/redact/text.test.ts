import { expect, test } from 'vitest';
import { HIDDEN, redactMessage, redactText } from './text';

/** Made of pieces, so that no scanner takes this file for a leak. */
const token = (prefix, length) => prefix + 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7'.repeat(4).slice(0, length);

// What lies between ‹ and › is hidden, and all else is kept.
test.each([
  'postgres://app:‹s3cret›@db:5432/shop',
  'postgresql://app:‹p@ss/w:rd›@db.internal:5432/shop?sslmode=require',
  'redis://:‹s3cret›@cache:6379/0',
  'mongodb+srv://app:‹s3cret›@one:27017,two:27017/shop?replicaSet=rs',
  'amqp://a:‹one›@mq:5672,amqp://b:‹two›@mq2:5672',
  'app:‹s3cret›@tcp(db:3306)/shop?parseTime=true',
  'DSN=app:‹s3cret›@unix(/run/mysql.sock)/shop',
  'app:‹s3cret›@account.region/shop',
  'jdbc:oracle:thin:scott/‹tiger›@//db:1521/orcl',
  'scott/‹tiger›@db:1521/orcl',
  'jdbc:mysql://db:3306/shop?user=app&password=‹s3cret›&useSSL=true',
  'jdbc:sqlserver://db:1433;user=app;password=‹{a;b}›;encrypt=true',
  'Server=db,1433;User Id=app;Password=‹two words›;Encrypt=true',
  'Password=‹s3cret›;Server=db',
  'Driver={ODBC};Server=db;Uid=app;Pwd=‹s3cret›;',
  'host=db port=5432 password=‹s3cret› dbname=shop',
  "host=db password='‹two words›' dbname=shop",
  'cache:6380,password=‹s3cret›,ssl=True',
  'AccountName=shop;AccountKey=‹abc+def==›;EndpointSuffix=core.example',
  'https://shop.example/c?sv=2024&sig=‹abc%2Bdef›',
  'https://‹0123456789abcdef0123456789abcdef›@errors.example/12',
  'app:‹two:parts›@tcp(db:3306)/shop',
  'redis://‹s3cret›@cache:6379',
  'rootpw ‹{SSHA}abc›\nSetEnv DB_PASSWORD ‹s3cret›\nfastcgi_param API_KEY ‹abc›;',
  'password:‹12345678›',
  '<entry key="password">‹s3cret›</entry><entry key="host">db</entry>',
  'db:5432:shop:app:‹s3cret›',
  'maxmemory 100mb\nrequirepass ‹s3cret›\nmasterauth "‹two words›"\nport 6379\n',
  'maxmemory 100mb\r\nrequirepass ‹s3cret›\r\nport 6379\r\n',
  'user app on >‹s3cret› ~* +@all',
  'sentinel auth-pass main ‹s3cret›',
  '[OUTPUT]\n    Host es\n    HTTP_Passwd ‹s3cret›\n    Port 9200',
  'machine git.example login app password ‹s3cret›',
  'stats auth admin:‹s3cret›',
  'proxy_set_header Authorization "‹Basic YTpi›";\nproxy_pass http://auth:8080;',
  'retries: 3\npassword: ‹two words›\nhost: db',
  'password:‹s3cret›',
  'token: ‹|\n  line one\n  line two›\nhost: db',
  'passwords:\n- ‹s3cret›\n- ‹other›\nhost: db',
  'credentials:\n  user: app\n  prod: ‹s3cret›\nhost: db',
  '- name: DB_PASSWORD\n  value: ‹s3cret›\n- name: A\n  value: b',
  'db: {user: app, password: ‹s3cret›, host: db}',
  '{"host":"db","apiKey":"‹s3\\"cret›","port":1}',
  '{"tokens":["‹one›","‹two›"],"pin":‹1234›,"port":1}',
  '{\\"password\\":\\"‹s3cret›\\",\\"host\\":\\"db\\"}',
  '{\n"password":\n‹"s3cret"}›',
  'spring.datasource.password = ‹two words›\nserver.port=8080',
  '[db]\npassword = "‹s3cret›"\nport = 5432',
  'export PGPASSWORD=‹s3cret›',
  '-Xmx1g -Ddb.password=‹s3cret› -Dport=80',
  'LoginModule required username="app" password="‹s3cret›";',
  "define('DB_PASSWORD', '‹s3cret›');",
  "'password' => '‹s3cret›',",
  '<user>a</user><password>‹s3cret›</password><port>1</port>',
  '<password>\n‹s3cret›\n</password>',
  '<add key="ApiToken" value="‹s3cret›"/>',
  '<name>javax.jdo.ConnectionPassword</name>\n<value>‹s3cret›</value>',
  "CREATE USER app IDENTIFIED BY '‹s3cret›'; ALTER ROLE app PASSWORD '‹other›';",
  'serve --api-token ‹abc› --port 80 --client-secret=‹xyz› --verbose',
  'mysql -h db -uroot -p‹s3cret› shop',
  'redis-cli -h cache -a ‹s3cret› ping',
  'curl -u app:‹s3cret› -H "X-Api-Key: ‹abc›" http://auth:8080/',
  'Authorization: ‹Bearer abc123def456›',
  'admin:‹$apr1$abcdefgh$abcdefghijklmnopqrstuv›',
  'a\n‹-----BEGIN EC PRIVATE KEY-----\nMHc\n-----END EC PRIVATE KEY-----›\nb',
  '‹-----BEGIN EC PRIVATE KEY-----\nMHc›',
  `use ‹${token('ghp_', 36)}› here`,
  `use ‹${token('glpat-', 20)}› here`,
  `use ‹${token('sk_live_', 24)}› here`,
  `use ‹${token('eyJ', 20)}.${token('eyJ', 20)}.${token('', 20)}› here`,
  `https://discord.example/‹api/webhooks/1/${token('', 40)}›`,
  `‹${btoa('user=app\npassword=s3cret\n')}›`,
  '‹apiVersion: v1\nkind: Secret\ndata:\n  plain: czNjcmV0\n›',
])('a credential is hidden in %j', (marked) => {
  const expected = marked.replace(/‹[^›]*›/g, HIDDEN);
  expect(redactText(marked.replace(/[‹›]/g, ''))).toBe(expected);
  expect(redactText(expected)).toBe(expected);
});

test.each([
  'auth-service:2.3.0',
  'external-secrets:v0.9.11',
  'registry.example:5000/team/token:abc',
  'vault-token:8200',
  'my-secret:alpine',
  'RELATED_IMAGE_EXTERNAL_SECRETS=ghcr.example/external-secrets:v0.9.11',
  `registry.example:5000/team/secret:1.2@sha256:${'ab'.repeat(32)}`,
  `nginx:1.27@sha256:${'ab'.repeat(32)}`,
  `oci://registry.example:5000/app@sha256:${'ab'.repeat(32)}`,
  'http://auth-service:8080',
  'http://auth:8080/token?client=web',
  'https://shop.example.com:8443/a@b',
  'ssh://git@git.example:22/shop.git',
  'git@git.example:team/shop.git',
  'mailto:team@example.com',
  'arn:aws:secretsmanager:eu-west-1:123456789012:secret:shop-db',
  'postgres://app@db:5432/shop?sslmode=require',
  'image: auth-service:2.3.0\nauth: ldap\nauth_url: http://auth:8080\ntoken_ttl: 3600',
  'secret:\n  secretName: shop-tls\n  optional: true\nexistingSecret: shop',
  'password_file /run/secrets/db\nproxy_pass http://auth:8080;\nbypass all',
  'password: ${DB_PASSWORD}\ntoken: "{{ .Values.token }}"\nuse_auth: true',
  'max_tokens=4096\ntopologyKey=zone\ntokenizer=bert',
  '--token-file=/var/run/token --enable-auth serve --auth-mode rbac',
  'mysql -h db -p"$PASSWORD" shop && mkdir -p /data && ssh -p 22 host',
  'This Secret holds the token of the shop.',
])('nothing is hidden in %j', (text) => {
  expect(redactText(text)).toBe(text);
});

test('a message keeps its words, and loses the credentials that it quotes', () => {
  for (const kept of [
    'failed to refresh the token: connection refused',
    'MountVolume.SetUp failed for volume "tls" : secret "shop-tls" not found',
    'token expired',
    'Back-off pulling image "auth-service:2.3.0"',
  ])
    expect(redactMessage(kept)).toBe(kept);
  expect(redactMessage('dial app:s3cret@tcp(db:3306)/shop with password=abc failed')).toBe(
    `dial app:${HIDDEN}@tcp(db:3306)/shop with password=${HIDDEN} failed`,
  );
});
