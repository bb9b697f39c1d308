import { readdirSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { extname, join } from 'node:path';

const STATIC_PATH = '/_next/static/';

/** The smallest first. Browsers ask for brotli only over HTTPS and on loopback. */
const ENCODINGS = [
  { name: 'br', extension: '.br' },
  { name: 'gzip', extension: '.gz' },
];

const TYPES: Record<string, string> = {
  '.js': 'application/javascript; charset=UTF-8',
  '.css': 'text/css; charset=UTF-8',
};

/** `headers` lacks this one for a local client, but a copy that is already compressed costs nothing. */
function accepts({ headersDistinct }: IncomingMessage, encoding: string): boolean {
  const offers = `${headersDistinct['accept-encoding'] ?? ''}`.replaceAll(' ', '').split(',');
  return offers.some((offer) => offer.split(';')[0] === encoding && !/;q=0(\.0*)?$/.test(offer));
}

/**
 * Returns a function that turns a request for a script or a style sheet into one for the compressed
 * copy that the build put beside it. Next.js then serves that as it does any static file.
 */
export function compressedCopies(
  appFolder: string,
): (request: IncomingMessage, response: ServerResponse) => void {
  const files = readdirSync(join(appFolder, '.next', 'static'), { recursive: true });
  const paths = new Set(files.map((file) => STATIC_PATH + `${file}`.replaceAll('\\', '/')));
  return (request, response) => {
    const path = request.url?.split('?')[0] ?? '';
    const type = TYPES[extname(path)];
    if (!type || !paths.has(path)) return;
    response.setHeader('vary', 'accept-encoding');
    const encoding = ENCODINGS.find(({ name }) => accepts(request, name));
    if (!encoding) return;
    request.url = path + encoding.extension;
    response.setHeader('content-type', type).setHeader('content-encoding', encoding.name);
  };
}
