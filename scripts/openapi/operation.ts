import ts from 'typescript';
import * as z from 'zod';
import type { Schema, TypeSchemas } from './type-schemas';

export interface Route {
  path: string;
  method: string;
  schema: z.ZodType;
  /** Its `export const`, whose value is a call of `handler` or `adminHandler`. */
  declaration: ts.VariableDeclaration;
}

/** What a handler that makes its own Response answers with, by what its code names. */
const MEDIA_TYPES = {
  'jsonText(': 'application/json',
  'jsonLines(': 'application/x-ndjson',
  'eventStream(': 'text/event-stream',
  'csvDownload(': 'text/csv',
  'application/yaml': 'application/yaml',
  'runtime.metrics(': 'text/plain',
};

export function operationOf(route: Route, checker: ts.TypeChecker, types: TypeSchemas): Schema {
  const { path, method, declaration } = route;
  const call = declaration.initializer as ts.CallExpression;
  const symbol = checker.getSymbolAtLocation(declaration.name)!;
  const summary = ts.displayPartsToString(symbol.getDocumentationComment(checker));
  if (!summary) throw new Error(`${method} ${path} needs a comment that says what it does.`);
  return {
    operationId: `${method.toLowerCase()}${path.replace('/api', '').replace(/\W+(\w?)/g, (_, next) => next.toUpperCase())}`,
    summary: call.expression.getText() === 'adminHandler' ? `${summary} For admins.` : summary,
    ...inputOf(route),
    responses: {
      200: { description: 'Done.', content: contentOf(call.arguments[1]!, checker, types) },
      default: { $ref: '#/components/responses/Failure' },
    },
  };
}

function inputOf({ path, method, schema }: Route): Schema {
  const options = { io: 'input', unrepresentable: 'any' } as const;
  const { $schema, properties = {}, required = [], ...rest } = z.toJSONSchema(schema, options);
  const isInPath = (name: string): boolean => path.includes(`{${name}}`);
  const named = Object.keys(properties).filter((name) => isInPath(name) || method !== 'POST');
  const parameters = named.map((name) => ({
    name,
    in: isInPath(name) ? 'path' : 'query',
    schema: properties[name],
    ...(required.includes(name) && { required: true }),
  }));
  const object = { schema: { type: 'object' } };
  const hasFields = method === 'POST' && named.length < Object.keys(properties).length;
  const content =
    method === 'PUT'
      ? { 'application/yaml': object, 'application/json': object }
      : hasFields && { 'application/json': { schema: { ...rest, properties, required } } };
  return {
    ...(parameters.length > 0 && { parameters }),
    ...(content && { requestBody: { required: true, content } }),
  };
}

function contentOf(answer: ts.Expression, checker: ts.TypeChecker, types: TypeSchemas): Schema {
  const [signature] = checker.getTypeAtLocation(answer).getCallSignatures();
  const result = checker.getAwaitedType(signature!.getReturnType())!;
  const results = (result.isUnion() ? result.types : [result]).filter(
    (one) => one.getSymbol()?.name !== 'Response' && !(one.flags & ts.TypeFlags.Undefined),
  );
  const own = Object.entries(MEDIA_TYPES).filter(([sign]) => answer.getText().includes(sign));
  if (results.length + own.length === 0)
    throw new Error(`What this answers is not known: ${answer.getText()}`);
  const schemas = results.map((one) => types.of(one));
  return {
    ...(schemas.length > 0 && {
      'application/json': { schema: schemas[1] ? { anyOf: schemas } : schemas[0] },
    }),
    ...Object.fromEntries(own.map(([, type]) => [type, {}])),
  };
}
