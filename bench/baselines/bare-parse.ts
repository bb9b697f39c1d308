import { Agent, get } from 'node:https';
import { answerCalls } from '@/bench/child';

const LISTS_AT_ONCE = 3;

function download(url: string, agent: Agent): Promise<string> {
  return new Promise((resolve, reject) => {
    get(url, { agent }, (response) => {
      const chunks: Buffer[] = [];
      response.on('data', (chunk: Buffer) => chunks.push(chunk));
      response.on('end', () => resolve(Buffer.concat(chunks).toString()));
    }).on('error', reject);
  });
}

/** The baseline that no client can beat: fetch every page of pods, parse it and discard it. */
async function run(servers: string[], ca: string): Promise<{ seconds: number; pods: number }> {
  const agent = new Agent({ ca, keepAlive: true });
  const start = performance.now();
  const pending = servers.values();
  let pods = 0;
  const work = async (): Promise<void> => {
    for (const server of pending) {
      for (let token: string | undefined = ''; token !== undefined;) {
        const text: string = await download(
          `${server}/api/v1/pods?limit=500&continue=${token}`,
          agent,
        );
        const page = JSON.parse(text) as { metadata: { continue?: string }; items: unknown[] };
        pods += page.items.length;
        token = page.metadata.continue;
      }
    }
  };
  await Promise.all(Array.from({ length: LISTS_AT_ONCE }, work));
  return { seconds: (performance.now() - start) / 1000, pods };
}

export type BareCalls = { run: typeof run };

answerCalls({ run });
