import type {
  Action,
  ActionPreview,
  ActionTarget,
  RunLine,
  TargetResult,
} from '@/lib/api/features/actions';
import type { Product } from './product';

export function post(product: Product, path: string, body: unknown): Promise<Response> {
  return product.fetch(path, { method: 'POST', body: JSON.stringify(body) });
}

export async function preview(
  product: Product,
  action: Action,
  targets: ActionTarget[],
): Promise<ActionPreview> {
  const response = await post(product, '/api/actions/preview', { action, targets });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as ActionPreview;
}

/** Runs what a preview found, with the confirmation that it asks for. */
export async function run(
  product: Product,
  action: Action,
  { items, confirmation }: ActionPreview,
): Promise<TargetResult[]> {
  const targets = items.map(({ target }) => target);
  const response = await post(product, '/api/actions', {
    action,
    targets,
    confirmation: confirmation?.phrase,
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  const lines = text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as RunLine);
  return lines.filter((line) => 'outcome' in line);
}

export async function act(
  product: Product,
  action: Action,
  targets: ActionTarget[],
): Promise<TargetResult[]> {
  return run(product, action, await preview(product, action, targets));
}
