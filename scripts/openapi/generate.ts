import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import ts from 'typescript';
import type { Handler } from '@/app/api/handler';
import manifest from '@/package.json';
import { operationOf } from './operation';
import { TypeSchemas, type Schema } from './type-schemas';

// Writes docs/openapi.json from the routes' schemas, and from the types of their answers.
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
const program = ts.createProgram(
  routes.map(({ file }) => file),
  options,
);
const checker = program.getTypeChecker();
const types = new TypeSchemas(checker);

function exportsOf(file: string): ts.Symbol[] {
  return checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)!)!);
}

const paths: Record<string, Schema> = {};
for (const { file, path } of routes) {
  const handlers: Record<string, Handler> = await import(pathToFileURL(file).href);
  for (const { name: method, valueDeclaration } of exportsOf(file)) {
    const schema = handlers[method]?.schema;
    if (!schema) continue;
    const route = { path, method, schema, declaration: valueDeclaration as ts.VariableDeclaration };
    (paths[path] ??= {})[method.toLowerCase()] = operationOf(route, checker, types);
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
