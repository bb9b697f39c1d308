import * as z from 'zod';
import type { RouteOptions } from '@/app/api/handler';
import { MEDIA_TYPES } from '@/app/api/responses';
import type { AnyOperation } from '@/lib/operations/operation';
import type { Schema } from './type-schemas';

export interface Endpoint extends RouteOptions {
  path: string;
  method: string;
  declared: Pick<AnyOperation<never>, 'summary' | 'input' | 'isForAdmins' | 'format'>;
  describeOutput(): Schema;
}

export function entryOf(endpoint: Endpoint): Schema {
  const { path, method, isWatchable, declared, describeOutput } = endpoint;
  const { summary, isForAdmins, format = 'json' } = declared;
  const content = {
    [MEDIA_TYPES[format]]: format === 'json' ? { schema: describeOutput() } : {},
    ...(isWatchable && { [MEDIA_TYPES.events]: {} }),
  };
  return {
    operationId: `${method.toLowerCase()}${path.replace('/api', '').replace(/\W+(\w?)/g, (_, next) => next.toUpperCase())}`,
    summary: isForAdmins ? `${summary} For admins.` : summary,
    ...inputOf(endpoint),
    responses: {
      ...(format === 'websocket'
        ? { 101: { description: 'A WebSocket, whose messages docs/terminal.md describes.' } }
        : { 200: { description: 'Done.', content } }),
      default: { $ref: '#/components/responses/Failure' },
    },
  };
}

function inputOf({ path, method, declared }: Endpoint): Schema {
  const options = { io: 'input', unrepresentable: 'any' } as const;
  const {
    $schema,
    properties = {},
    required = [],
    ...rest
  } = z.toJSONSchema(declared.input, options);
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
