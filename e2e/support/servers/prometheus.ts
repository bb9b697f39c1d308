import { join } from 'node:path';
import { run } from '@/e2e/support/commands';
import { freePort } from '@/e2e/support/ports';
import { findPrometheus } from './programs';
import { Supervisor } from './supervisor';

export interface RealPrometheus {
  url: string;
  port: number;
  stop(): Promise<void>;
}

export interface StoredSeries {
  metric: string;
  labels: Record<string, string>;
  /** Pairs of a time in seconds and a value, in order. */
  samples: [number, number][];
}

function openMetricsOf(all: StoredSeries[]): string {
  const lines = all.flatMap(({ metric, labels, samples }) => {
    const pairs = Object.entries(labels).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
    return samples.map(([time, value]) => `${metric}{${pairs.join(',')}} ${value} ${time}\n`);
  });
  return `${lines.join('')}# EOF\n`;
}

/** A Prometheus on loopback that holds these series and scrapes nothing. */
export async function startPrometheus(series: StoredSeries[]): Promise<RealPrometheus> {
  const programs = await findPrometheus();
  const supervisor = new Supervisor();
  try {
    const data = join(supervisor.folder, 'data');
    const samples = supervisor.write('samples', openMetricsOf(series));
    await run(programs.promtool, ['tsdb', 'create-blocks-from', 'openmetrics', samples, data]);
    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const flags = [
      `--config.file=${supervisor.write('prometheus.yml', 'global: {}\n')}`,
      `--storage.tsdb.path=${data}`,
      `--web.listen-address=127.0.0.1:${port}`,
    ];
    await supervisor.start(
      programs.prometheus,
      flags,
      async () => (await fetch(`${url}/-/ready`)).ok,
    );
    return { url, port, stop: () => supervisor.stop() };
  } catch (error) {
    await supervisor.stop();
    throw error;
  }
}
