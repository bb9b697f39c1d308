// Keeps V8's compiled code for the product's CommonJS files, which are mostly Next.js. The tests
// start the product some 200 times, and Node 20 has no NODE_COMPILE_CACHE.
const { createHash, randomUUID } = process.getBuiltinModule('node:crypto');
const { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } =
  process.getBuiltinModule('node:fs');
const Module = process.getBuiltinModule('node:module');
const { dirname, join } = process.getBuiltinModule('node:path');
const { constants, Script } = process.getBuiltinModule('node:vm');

const folder = process.env.TEST_COMPILE_CACHE;
const compile = Module.prototype._compile;
const uncached = new Map();

/** V8 checks only the length of the source, so a file that has changed must get another name. */
function cacheFileOf(filename) {
  const version = `${process.version} ${filename} ${statSync(filename).mtimeMs}`;
  return join(folder, createHash('sha256').update(version).digest('hex'));
}

function readIfThere(file) {
  try {
    return readFileSync(file);
  } catch {
    return undefined;
  }
}

Module.prototype._compile = function (source, filename, format) {
  if (format === 'module') return compile.call(this, source, filename, format);
  const cacheFile = cacheFileOf(filename);
  const cachedData = readIfThere(cacheFile);
  const importModuleDynamically = constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;
  let script;
  try {
    script = new Script(Module.wrap(source), { filename, cachedData, importModuleDynamically });
  } catch {
    // It is an ES module after all, or has a mistake that Node reports better.
    return compile.call(this, source, filename, format);
  }
  if (!cachedData) uncached.set(cacheFile, script);
  const ownRequire = Object.assign((id) => this.require(id), Module.createRequire(filename));
  const { exports } = this;
  return script
    .runInThisContext()
    .call(exports, exports, ownRequire, this, filename, dirname(filename));
};

// By now the code holds the functions that have run, which V8 compiles only at their first call.
process.once('exit', () => {
  mkdirSync(folder, { recursive: true });
  for (const [file, script] of uncached) {
    const partial = `${file}.${randomUUID()}`;
    writeFileSync(partial, script.createCachedData());
    renameSync(partial, file);
  }
});
