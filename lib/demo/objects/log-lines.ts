import { BAD_RELEASE } from '@/lib/demo/catalogue/workloads';
import { cyclic, digest } from '@/lib/demo/random';
import { SECOND } from '@/lib/demo/time';

/** One run of a container. Its log depends on nothing else, so every read gives the same lines. */
export interface Run {
  /** Makes each pod's lines different. */
  seed: string;
  container: string;
  image: string;
  startedAt: number;
  end?: { at: number; reason: string; exitCode: number };
}

export interface DemoLine {
  at: number;
  text: string;
}

const LINE_EVERY_MS = 2 * SECOND;
const REQUESTS = [
  'GET /v1/items',
  'GET /v1/session',
  'POST /v1/items',
  'GET /readyz',
  'PUT /v1/session',
];

const drawn = (run: Run, turn: number): number =>
  Number.parseInt(digest(run.seed, turn).slice(0, 8), 16);

function opening({ container, image }: Run): string[] {
  return [
    `level=info msg="starting ${container}" version=${image.split(':').at(-1)}`,
    `level=info msg="reading configuration" file=/etc/${container}/settings.yaml`,
  ];
}

function traffic(number: number): string {
  const trace = number.toString(16).padStart(8, '0');
  if (number % 23 === 0) {
    return `level=warn msg="slow upstream, retrying" took=${900 + (number % 700)}ms trace=${trace}`;
  }
  const [method, path] = cyclic(REQUESTS, number).split(' ');
  const outcome = `status=${number % 31 === 0 ? 404 : 200} took=${2 + (number % 47)}ms`;
  return `level=info msg=request method=${method} path=${path} ${outcome} trace=${trace}`;
}

function closing({ container, image, end }: Run): string[] {
  if (!end) return [];
  if (end.exitCode === 0) return ['level=info msg="finished"'];
  // A process that the kernel kills logs nothing about its end.
  if (end.reason === 'OOMKilled') {
    return [71, 88, 99].map((share) => `level=warn msg="heap is at ${share}% of the memory limit"`);
  }
  if (!image.endsWith(`/${BAD_RELEASE.name}:${BAD_RELEASE.version}`)) {
    return ['level=fatal msg="giving up after 3 attempts: the database did not answer"'];
  }
  const cause = `required key \\"session.store_url\\" is missing from /etc/${container}/settings.yaml`;
  return [`level=fatal msg="invalid configuration: ${cause}"`];
}

/** The last lines between two times. A container that is not ready logs no requests. */
export function linesOf(
  run: Run,
  range: { after: number; until: number; most: number },
  isServing: boolean,
): DemoLine[] {
  const { startedAt, end } = run;
  const offset = drawn(run, -1) % 500;
  const lines = opening(run).map((text, index) => ({ at: startedAt + offset + index * 7, text }));
  if (isServing) {
    const lastTurn = Math.floor(
      (Math.min(range.until, end?.at ?? Infinity) - startedAt) / LINE_EVERY_MS,
    );
    const afterTurn = Math.floor((range.after - startedAt) / LINE_EVERY_MS);
    for (let turn = Math.max(1, afterTurn, lastTurn - range.most); turn <= lastTurn; turn++) {
      const number = drawn(run, turn);
      const at = startedAt + turn * LINE_EVERY_MS + (number % LINE_EVERY_MS);
      if (at < (end?.at ?? Infinity)) lines.push({ at, text: traffic(number) });
    }
  }
  const endsAt = Math.max(end?.at ?? 0, startedAt + SECOND / 2) + offset;
  lines.push(...closing(run).map((text, index) => ({ at: endsAt + 20 + index * 90, text })));
  const due = lines.filter(
    ({ at }) => at > range.after && (end !== undefined || at <= range.until),
  );
  return due.slice(Math.max(0, due.length - range.most));
}
