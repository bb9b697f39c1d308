import { readdirSync } from 'node:fs';
import next from 'eslint-config-next/core-web-vitals';
import typescript from 'typescript-eslint';

/** A folder of lib imports only from the rows above its own. docs/architecture.md explains each. */
const LAYERS = [
  ['kube'],
  ['api'],
  ['yaml', 'formats'],
  ['async'],
  ['kinds', 'database'],
  ['sources'],
  ['storage'],
  ['ingest'],
  ['clusters'],
  ['cache'],
  ['config'],
  ['access'],
  ['query'],
  ['scatter'],
  ['operations'],
  ['tables'],
  ['fields', 'joins', 'usage', 'groups'],
  ['interpreter'],
  ['overview', 'search', 'compare', 'graph', 'history', 'logs', 'registries', 'schemas'],
  ['actions', 'charts', 'controllers', 'doctor'],
  ['streaming'],
  ['shards'],
  ['gateway', 'demo'],
  ['account'],
  ['status'],
  ['runtime'],
];

/** The browser imports these, so they use nothing of Node's. */
const SHARED = ['kube', 'api', 'yaml', 'formats'];

const folders = readdirSync(new URL('lib', import.meta.url));
const unplaced = folders.filter((folder) => !LAYERS.flat().includes(folder));
if (unplaced.length > 0) throw new Error(`Give lib/${unplaced[0]} a row in LAYERS.`);

function forbid(files, patterns, ...others) {
  const group = [...patterns, '../*'];
  const message = 'Imports run one way, through "@/". See docs/architecture.md.';
  return {
    files,
    ignores: ['**/*.test.ts'],
    rules: { 'no-restricted-imports': ['error', { patterns: [{ group, message }, ...others] }] },
  };
}

const libExcept = (allowed) =>
  folders.filter((folder) => !allowed.includes(folder)).map((folder) => `@/lib/${folder}/*`);

const OUTER = ['@/app/*', '@/bin/*', '@/e2e/*', '@/bench/*', '@/soak/*'];
const BROWSER = [...libExcept([...SHARED, 'runtime']), ...OUTER, 'node:*'];
/** These folders of components serve every screen, and so import from none. */
const SHARED_COMPONENTS = ['data', 'hooks', 'ui', 'editor'];
/** The pages take the types of requests and answers from the declared operations. */
const RUNTIME_TYPES = {
  group: ['@/lib/runtime/*'],
  allowTypeImports: true,
  message: 'Import only types from here.',
};
const READER_DEPTH = LAYERS.findIndex((row) => row.includes('query'));
const TABLE_INTERNALS = {
  group: ['@/lib/storage/table', '@/lib/storage/kind-store'],
  message: 'Read rows through a Reader (lib/query/reader.ts).',
};

const layerRules = LAYERS.flatMap((row, depth) =>
  row.map((folder) =>
    forbid(
      [`lib/${folder}/**`],
      [
        ...libExcept([...LAYERS.slice(0, depth).flat(), folder]),
        ...OUTER,
        '@/components/*',
        'next',
        'next/*',
        'react',
        ...(SHARED.includes(folder) ? ['node:*'] : []),
      ],
      // The interpreter is an enricher, and writes its own columns.
      ...(depth > READER_DEPTH && folder !== 'interpreter' ? [TABLE_INTERNALS] : []),
    ),
  ),
);

/** Ways to save a line that cost the reader more than the line would. */
const LINE_SAVERS = [
  {
    selector:
      "VariableDeclarator[id.type='ArrayPattern'][init.type='ArrayExpression']:not(:has(> ArrayExpression > SpreadElement))",
    message: 'Write one declaration for each name.',
  },
  {
    selector:
      "AssignmentExpression[left.type='ArrayPattern'][right.type='ArrayExpression']:not(:has(> ArrayExpression > SpreadElement))",
    message: 'Write one assignment for each name.',
  },
  {
    selector:
      ':matches(ObjectExpression > SpreadElement, JSXSpreadAttribute) > ObjectExpression, ArrayExpression > SpreadElement > ArrayExpression',
    message: 'Write the members in place, without the spread.',
  },
];

/** The rules for React and Next.js are the slowest, and find nothing outside these two folders. */
function onlyForPages(entry) {
  return entry.files ? { ...entry, files: ['{app,components}/**/*.{ts,tsx}'] } : entry;
}

const config = [
  { ignores: ['.next/', 'dist/', '.fleet/', 'test-results/', 'next-env.d.ts'] },
  ...next.map(onlyForPages),
  ...typescript.configs.recommended,
  {
    rules: {
      eqeqeq: 'error',
      'no-restricted-syntax': ['error', ...LINE_SAVERS],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  {
    files: ['{app,bin,components,lib}/**/*.{ts,tsx}'],
    ignores: ['**/*.test.ts'],
    languageOptions: { parserOptions: { project: true } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-floating-promises': 'error',
    },
  },
  ...layerRules,
  forbid(['components/**'], BROWSER, RUNTIME_TYPES),
  forbid(
    SHARED_COMPONENTS.map((folder) => `components/${folder}/**`),
    [...BROWSER, '@/components/*', ...SHARED_COMPONENTS.map((folder) => `!@/components/${folder}`)],
    RUNTIME_TYPES,
  ),
  forbid(['components/data/**'], [...BROWSER, '@/components/*'], RUNTIME_TYPES),
];

export default config;
