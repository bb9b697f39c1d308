export const MOST_TARGETS = 1000;
