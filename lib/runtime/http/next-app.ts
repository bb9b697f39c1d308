import { readFileSync } from 'node:fs';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { compressedCopies } from './static-files';

export interface NextApp {
  handle(request: IncomingMessage, response: ServerResponse): Promise<void>;
}

/** The part of Next.js's custom server API that is used. It is loaded from the app's own folder. */
type CreateNext = (options: { dev: boolean; dir: string; httpServer: Pick<Server, 'on'> }) => {
  prepare(): Promise<void>;
  getRequestHandler(): NextApp['handle'];
};

/**
 * Loads the pages and route handlers: the standalone build in `folder`, or in development the
 * sources there. `upgrades` is where Next.js listens for its hot-reload socket.
 */
export async function loadNextApp(
  folder: string,
  isDevelopment: boolean,
  upgrades: Pick<Server, 'on'>,
): Promise<NextApp> {
  Object.assign(process.env, {
    NODE_ENV: isDevelopment ? 'development' : 'production',
    NEXT_TELEMETRY_DISABLED: '1',
  });
  if (!isDevelopment) {
    // As the standalone server.js does: without this Next.js would want its build tools.
    const built = readFileSync(join(folder, '.next', 'required-server-files.json'), 'utf8');
    const { config } = JSON.parse(built) as { config: unknown };
    process.env.__NEXT_PRIVATE_STANDALONE_CONFIG = JSON.stringify(config);
  }
  const createNext = createRequire(join(folder, 'package.json'))('next') as CreateNext;
  const app = createNext({ dev: isDevelopment, dir: folder, httpServer: upgrades });
  // Next.js announces that it has read its configuration, whatever it is told about being quiet.
  const { log } = console;
  if (!isDevelopment) console.log = () => undefined;
  await app.prepare().finally(() => (console.log = log));
  const handle = app.getRequestHandler();
  if (isDevelopment) return { handle };
  const preferCompressed = compressedCopies(folder);
  return {
    handle(request, response) {
      preferCompressed(request, response);
      return handle(request, response);
    },
  };
}
