import type {
  Action,
  ActionPreview,
  ActionTarget,
  RunLine,
  TargetResult,
  Waves,
} from '@/lib/api/features/actions';
import { LineSplitter } from '@/lib/formats/json-lines';
import type { Product } from './product';

export function post(product: Product, path: string, body: unknown): Promise<Response> {
  return product.fetch(path, { method: 'POST', body: JSON.stringify(body) });
}

export async function preview(
  product: Product,
  action: Action,
  targets?: ActionTarget[],
): Promise<ActionPreview> {
  const response = await post(product, '/api/actions/preview', { action, targets });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as ActionPreview;
}

/** Starts a run of what a preview found, with the confirmation that it asks for, and yields its lines. */
export async function* runLines(
  product: Product,
  action: Action,
  { items, confirmation }: ActionPreview,
  waves?: Waves,
): AsyncGenerator<RunLine> {
  const targets = items.map(({ target }) => target);
  const request = { action, targets, confirmation: confirmation?.phrase, waves };
  const response = await post(product, '/api/actions', request);
  if (!response.ok) throw new Error(await response.text());
  const splitter = new LineSplitter();
  for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
    for (const text of splitter.pushText(chunk)) yield JSON.parse(text) as RunLine;
  }
}

/** The results of such a run. */
export async function run(
  product: Product,
  action: Action,
  checked: ActionPreview,
): Promise<TargetResult[]> {
  const results: TargetResult[] = [];
  for await (const line of runLines(product, action, checked)) {
    if ('outcome' in line) results.push(line);
  }
  return results;
}

export async function act(
  product: Product,
  action: Action,
  targets?: ActionTarget[],
): Promise<TargetResult[]> {
  return run(product, action, await preview(product, action, targets));
}

export function outcomes(results: TargetResult[]): string[] {
  return results.map(({ outcome }) => outcome);
}
