import { copyFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ROOT } from './shell.js';

/** Packages written as CommonJS expect these, which an ES module lacks. */
const BANNER = `import { createRequire as __createRequire } from 'node:module';
const require = __createRequire(import.meta.url);
const __filename = import.meta.filename, __dirname = import.meta.dirname;`;

const LUA_ENGINE = 'node_modules/wasmoon/dist/glue.wasm';

/**
 * Bundles the command and its workers, which run without Next.js.
 * @param {string} outdir
 * @param {boolean} isDevelopment
 * @returns {Promise<string[]>} The files that went into the bundles, relative to the project.
 */
export async function bundle(outdir, isDevelopment) {
  const { build } = await import('esbuild');
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: {
      command: 'bin/command.ts',
      'ingest-worker': 'lib/ingest/worker.ts',
      'history-worker': 'lib/history/worker.ts',
      'field-worker': 'lib/fields/worker.ts',
      'usage-worker': 'lib/usage/worker.ts',
      'controller-worker': 'lib/controllers/worker.ts',
      'interpreter-worker': 'lib/interpreter/sandbox/worker.ts',
    },
    outdir,
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'esm',
    // Native addons, which each machine installs for itself.
    external: ['libsql', 'koffi'],
    define: { IS_DEVELOPMENT: String(isDevelopment) },
    banner: { js: BANNER },
    metafile: true,
    logLevel: 'warning',
  });
  // The Lua engine, which wasmoon's code loads from beside itself.
  copyFileSync(join(ROOT, LUA_ENGINE), resolve(ROOT, outdir, 'glue.wasm'));

  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.entries(output.inputs));
  const used = inputs.filter(([, { bytesInOutput }]) => bytesInOutput > 0);
  return [LUA_ENGINE, ...used.map(([file]) => file)];
}
