import { configureGlobal } from 'fast-check';

// Property tests repeat exactly. Set FAST_CHECK_SEED to explore other cases.
configureGlobal({ seed: Number(process.env.FAST_CHECK_SEED ?? 7420) });
