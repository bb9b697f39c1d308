import type { World } from '@/lib/demo/world/world';

/**
 * One thread of the story. Calling it sets the opening state; what it returns is then called with
 * each second's number, from 1. A scene decides by that number and seeded draws, never by the
 * clock, and removes as much as it adds.
 */
export type Scene = (worlds: World[]) => (second: number) => void;
