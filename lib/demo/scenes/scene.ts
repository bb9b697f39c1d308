import type { World } from '@/lib/demo/world/world';

/**
 * One part of the demo's story. Calling it sets up the opening state, and returns a function that
 * is called with the number of each second, from 1. A scene depends only on that number and on
 * seeded random values, never on the clock. It removes as many objects as it adds.
 */
export type Scene = (worlds: World[]) => (second: number) => void;
