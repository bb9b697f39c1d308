import { json } from 'node:stream/consumers';
import { placeOf } from '@/e2e/support/product/gateway';
import { textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import type { Kind } from '@/soak/kinds';
import { Client, Refusal, type Address } from './client';

interface List {
  metadata: { resourceVersion: string };
  items: KubeObject[];
}

const keyOf = (object: KubeObject): string => `${object.metadata.namespace}/${placeOf(object)}`;

/** Lists and watches one kind across the fleet through `/k8s`. It relists only after a 410. */
export class Informer extends Client {
  objects = new Map<string, KubeObject>();
  private version: string | undefined;
  private readonly path: string;

  constructor(address: Address, { api, resource }: Kind, signal: AbortSignal) {
    super(address, signal);
    this.path = `/k8s${api}/${resource}`;
  }

  protected async follow(): Promise<void> {
    try {
      this.version ??= await this.list();
      await this.watch(this.version);
    } catch (error) {
      if (error instanceof Refusal && error.status === 410) this.version = undefined;
      throw error;
    }
  }

  private async list(): Promise<string> {
    const { metadata, items } = (await json(await this.open(this.path))) as List;
    this.objects = new Map(items.map((object) => [keyOf(object), object]));
    return metadata.resourceVersion;
  }

  private async watch(resourceVersion: string): Promise<void> {
    const query = { watch: 'true', allowWatchBookmarks: 'true', resourceVersion };
    let unfinished = '';
    for await (const chunk of this.read(`${this.path}?${new URLSearchParams(query)}`)) {
      const lines = (unfinished + chunk).split('\n');
      unfinished = lines.pop()!;
      for (const line of lines) this.take(line);
    }
  }

  private take(line: string): void {
    const { type, object } = JSON.parse(line) as { type: string; object: KubeObject };
    if (type === 'ERROR') throw new Refusal(Number(valueAt(object, 'code')), line);
    if (type === 'DELETED') this.objects.delete(keyOf(object));
    else if (type !== 'BOOKMARK') this.objects.set(keyOf(object), object);
    this.version = textAt(object, 'metadata', 'resourceVersion');
  }
}
