import type { Scene } from './scene';

const FIRST_AT = 45;
const LASTS_SECONDS = 20;
const EVERY_SECONDS = 120;

/** The third cluster, or the second of two, drops out and returns. Its workloads go on meanwhile. */
export const outage: Scene = (worlds) => {
  const cluster = (worlds[2] ?? worlds[1])?.site.cluster;

  return (second) => {
    if (second % EVERY_SECONDS === FIRST_AT) cluster?.goDown();
    if (second % EVERY_SECONDS === FIRST_AT + LASTS_SECONDS) cluster?.comeBack();
  };
};
