import { ensureProduct } from './product.js';

await ensureProduct();
// npm moves to the project's folder, but paths in flags start from where the user typed them.
process.chdir(process.env.INIT_CWD ?? '.');
await import('../bin/fleetglass.js');
