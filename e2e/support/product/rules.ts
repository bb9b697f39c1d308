import type { InterpreterInfo, InterpreterList, Preview } from '@/lib/api/features/interpreters';
import { objectOf, type Rule } from '@/lib/api/features/rule';
import type { RowWindow } from '@/lib/api/window';
import type { KubeObject } from '@/lib/kube/object';
import { post } from './actions';
import type { Product } from './product';

export const WIDGETS = { group: 'example.com', plural: 'widgets', kind: 'Widget' };
export const WIDGET_TARGET = { apiVersion: 'example.com/v1', kind: 'Widget' };

/** By convention it is Healthy, whatever its size. */
export function widget(name: string, size: number): KubeObject {
  const status = { conditions: [{ type: 'Ready', status: 'True' }] };
  return { ...WIDGET_TARGET, metadata: { name, namespace: 'default' }, spec: { size }, status };
}

export function rule(name: string, scripts: Rule['scripts'], more: Partial<Rule> = {}): KubeObject {
  return objectOf({ name, target: WIDGET_TARGET, scripts, ...more });
}

/** A rule whose health function has this body. */
export function healthRule(name: string, body: string, more: Partial<Rule> = {}): KubeObject {
  return rule(name, { InterpretHealth: `function InterpretHealth(obj)\n${body}\nend` }, more);
}

export function putRule(product: Product, object: KubeObject, query = ''): Promise<Response> {
  const path = `/api/interpreters/${object.metadata.name}${query}`;
  return product.fetch(path, { method: 'PUT', body: JSON.stringify(object) });
}

export async function saveRule(product: Product, object: KubeObject): Promise<KubeObject> {
  const response = await putRule(product, object);
  if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
  return (await response.json()) as KubeObject;
}

/** The last line of a preview. */
export async function previewOf(product: Product, draft: KubeObject): Promise<Preview> {
  const text = await (await post(product, '/api/interpret/preview', { rule: draft })).text();
  return JSON.parse(text.trim().split('\n').at(-1)!) as Preview;
}

export async function infoOf(product: Product, name: string): Promise<InterpreterInfo | undefined> {
  const { items } = await product.get<InterpreterList>('/api/interpreters');
  return items.find((item) => item.name === name);
}

/** Each row's health status by name, once the clusters have synced and the rules have run. */
export async function statusesOf(product: Product, kind = 'widgets'): Promise<object> {
  const { rows } = await product.get<RowWindow>('/api/rows', { kind, wait: 30 });
  return Object.fromEntries(rows.map(({ name, health }) => [name, health?.status ?? null]));
}
