import { defineConfig } from '@playwright/test';
import browserTests from './playwright.config';

/** One worker, so that all specs share one real node. */
export default defineConfig(browserTests, { testDir: 'e2e/node', workers: 1 });
