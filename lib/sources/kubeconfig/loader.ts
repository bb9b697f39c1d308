import { readdirSync, readFileSync, statSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '@/lib/api/errors';
import type { Clock } from '@/lib/async/clock';
import type { ClusterConfig } from '@/lib/sources/cluster-config';
import { fileCause, readTextFile } from '@/lib/sources/files';
import {
  mergeDefinitions,
  parseKubeconfig,
  type Definition,
  type Definitions,
} from './definitions';
import { nameFolderContexts, type NameRecords } from './names';
import { resolveContext } from './resolve';

export interface LoadedKubeconfigs {
  clusters: ClusterConfig[];
  /** Files that could not be read, each with its cause. */
  problems: string[];
}

/** Polling sees what file watchers miss: renames over a file, swapped links, network mounts. */
const POLL_MS = 400;

const MOST_NOTES = 5;

/** What editors and kubectl leave beside a kubeconfig. */
const NOT_A_KUBECONFIG = /^[.#]|~$|\.(lock|swp|bak|tmp|orig|md|crt|key|pem)$/;

/**
 * Turns paths into clusters. Files merge as they do in KUBECONFIG, but each file in a folder is
 * self-contained. A file that stops parsing keeps its last good content, so a typo removes no
 * cluster.
 */
export class KubeconfigLoader {
  private lastGood = new Map<string, Definitions>();
  private referencedFiles = new Set<string>();
  private loadedSignature = '';

  constructor(
    private readonly paths: string[],
    private readonly names: NameRecords,
  ) {}

  load(): LoadedKubeconfigs {
    const { merged, standalone } = this.listFiles();
    const signature = signatureOf([...merged, ...standalone]);
    const problems: string[] = [];
    const previous = this.lastGood;
    this.lastGood = new Map();
    this.referencedFiles = new Set();

    const read = (file: string): Definitions => {
      let definitions = previous.get(file) ?? mergeDefinitions([]);
      try {
        // A pipe, as from `<(command)`, can be read only once.
        const isSpent = previous.has(file) && statOf(file)?.isFIFO();
        const notes: string[] = [];
        if (!isSpent)
          definitions = parseKubeconfig(file, readFileSync(file), (one) => notes.push(one));
        problems.push(...notes.slice(0, MOST_NOTES).map((note) => `In ${file}, ${note}`));
      } catch (error) {
        problems.push(`Cannot read the kubeconfig ${file}: ${fileCause(error)}.`);
      }
      this.lastGood.set(file, definitions);
      return definitions;
    };

    const shared = mergeDefinitions(merged.map(read));
    const clusters = [...shared.context].map(([name, entry]): ClusterConfig => ({
      ...this.resolve(name, entry, shared),
      context: { name, files: merged },
    }));
    const entries = standalone.flatMap((file) => {
      const definitions = read(file);
      return [...definitions.context].map(([context, entry]) => ({
        file,
        context,
        entry,
        definitions,
      }));
    });
    for (const [one, name] of nameFolderContexts(entries, shared.context.keys(), this.names)) {
      const context = { name: one.context, files: [one.file] };
      clusters.push({ ...this.resolve(name, one.entry, one.definitions), context });
    }
    this.loadedSignature = signature + signatureOf([...this.referencedFiles]);
    return { clusters, problems };
  }

  /**
   * Reloads after each edit. It waits until the files stop changing, so none is read half-written.
   */
  follow(clock: Clock, signal: AbortSignal, onLoad: (loaded: LoadedKubeconfigs) => void): void {
    let lastSeen = this.loadedSignature;
    clock.every(POLL_MS, signal, () => {
      const { merged, standalone } = this.listFiles();
      const now = signatureOf([...merged, ...standalone]) + signatureOf([...this.referencedFiles]);
      if (now === lastSeen && now !== this.loadedSignature) onLoad(this.load());
      lastSeen = now;
    });
  }

  private resolve(name: string, context: Definition, definitions: Definitions): ClusterConfig {
    const readText = (path: string): string => {
      this.referencedFiles.add(path);
      return readTextFile(path);
    };
    const origin = context.file;
    try {
      return { name, origin, apiServer: resolveContext(context, definitions, readText) };
    } catch (error) {
      return { name, origin, problem: messageOf(error) };
    }
  }

  private listFiles(): { merged: string[]; standalone: string[] } {
    const merged: string[] = [];
    const standalone: string[] = [];
    for (const path of new Set(this.paths)) {
      const stats = statOf(path);
      if (!stats) continue;
      try {
        if (stats.isDirectory()) standalone.push(...filesIn(path));
        else merged.push(path);
      } catch {
        // Reading it as a file fails in the same way, and reports the cause.
        merged.push(path);
      }
    }
    // A file that is named and also lies in a named folder counts once.
    return { merged, standalone: standalone.filter((file) => !merged.includes(file)) };
  }
}

function filesIn(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => !NOT_A_KUBECONFIG.test(name))
    .sort()
    .map((name) => join(folder, name))
    .filter((path) => statOf(path)?.isFile());
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function signatureOf(files: string[]): string {
  return JSON.stringify(
    files.map((file) => {
      const stats = statOf(file);
      return stats?.isFile() ? [file, stats.ino, stats.size, stats.ctimeMs] : [file];
    }),
  );
}
