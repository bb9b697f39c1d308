import type { Scene } from './scene';

/** Every cron job that is not suspended runs at its interval. */
export const scheduledJobs: Scene = (worlds) => (second) => {
  for (const { cronJobs } of worlds) for (const cronJob of cronJobs) cronJob.step(second);
};
