import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import ts from 'typescript';
import type { Route } from '@/app/api/handler';
import { OPERATIONS } from '@/lib/runtime/operations';
import manifest from '@/package.json';
import { entryOf } from './operation';
import { TypeSchemas, type Schema } from './type-schemas';

// Writes docs/openapi.json from the operations that the routes serve, and from the types of their answers.
const ROOT = join(import.meta.dirname, '..', '..');
const TARGET = join(ROOT, 'docs', 'openapi.json');

const routes = readdirSync(join(ROOT, 'app'), { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('route.ts'))
  .sort()
  .map((file) => ({
    file: join(ROOT, 'app', file),
    path: `/${dirname(file)
      .replaceAll('\\', '/')
      .replace(/\[(\w+)\]/g, '{$1}')}`,
  }));

const { config } = ts.readConfigFile(join(ROOT, 'tsconfig.json'), ts.sys.readFile);
const { options } = ts.parseJsonConfigFileContent(config, ts.sys, ROOT);
const program = ts.createProgram([join(ROOT, 'lib', 'runtime', 'operations.ts')], options);
const checker = program.getTypeChecker();
const types = new TypeSchemas(checker);

function exportsOf(file: string): ts.Symbol[] {
  return checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)!)!);
}

const declared = exportsOf(join(ROOT, 'lib', 'runtime', 'operations.ts')).find(
  ({ name }) => name === 'OPERATIONS',
);
const operationTypes = checker.getTypeOfSymbol(declared!);

/** What an operation's `run` resolves with. */
function outputOf(name: string): ts.Type {
  const run = checker.getTypeOfSymbol(operationTypes.getProperty(name)!).getProperty('run')!;
  return checker.getAwaitedType(
    checker.getTypeOfSymbol(run).getCallSignatures()[0]!.getReturnType(),
  )!;
}

const paths: Record<string, Schema> = {};
for (const { file, path } of routes) {
  const handlers: Record<string, Partial<Route>> = await import(pathToFileURL(file).href);
  for (const [method, { operation, isWatchable }] of Object.entries(handlers)) {
    if (!operation) continue;
    const describeOutput = (): Schema => types.of(outputOf(operation));
    const endpoint = { path, method, isWatchable, declared: OPERATIONS[operation], describeOutput };
    (paths[path] ??= {})[method.toLowerCase()] = entryOf(endpoint);
  }
}

const detail = exportsOf(join(ROOT, 'lib', 'api', 'errors.ts')).find(
  ({ name }) => name === 'ErrorDetail',
);
const error = types.of(checker.getDeclaredTypeOfSymbol(detail!));
const failure = { type: 'object', properties: { error }, required: ['error'] };
const document = {
  openapi: '3.1.0',
  info: {
    title: 'Fleetglass',
    version: manifest.version,
    description: `${manifest.description}. The Kubernetes API under /k8s describes itself.`,
  },
  servers: [{ url: 'http://127.0.0.1:7420' }],
  security: [{ bearer: [] }],
  paths,
  components: {
    securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } },
    responses: {
      Failure: {
        description: 'Refused or failed.',
        content: { 'application/json': { schema: failure } },
      },
    },
    schemas: types.named,
  },
};

const text = `${JSON.stringify(document, null, 1)}\n`;
if (!process.argv.includes('--check')) writeFileSync(TARGET, text);
else if (readFileSync(TARGET, 'utf8').replaceAll('\r', '') !== text) {
  console.error('docs/openapi.json is out of date. Run "npm run openapi".');
  process.exitCode = 1;
}
