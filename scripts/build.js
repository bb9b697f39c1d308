import { buildProduct, ensureProduct } from './product.js';

await (process.argv.includes('--if-stale') ? ensureProduct() : buildProduct());
