import koffi from 'koffi';
import { promisify } from 'node:util';

/** The parameters of mallopt(3). */
const M_TRIM_THRESHOLD = -1;
const M_MMAP_THRESHOLD = -3;

/** Both are above what compressing a block takes, which would otherwise be mapped anew each time. */
const MAPPED_FROM_BYTES = 2 * 1024 * 1024;
const FREE_AT_TOP_BYTES = 8 * 1024 * 1024;

/**
 * glibc keeps the most that each thread has ever allocated, which after a sync is a third of the
 * process, and Node has no call to make it let go. This returns a function that does, off the main
 * thread. With any other C library, whose malloc needs no such help, it does nothing.
 */
export function tuneMalloc(): () => Promise<unknown> {
  try {
    const libc = koffi.load('libc.so.6');
    const mallopt = libc.func('int mallopt(int, int)');
    mallopt(M_MMAP_THRESHOLD, MAPPED_FROM_BYTES);
    mallopt(M_TRIM_THRESHOLD, FREE_AT_TOP_BYTES);
    const trim = promisify(libc.func('int malloc_trim(size_t)').async);
    return () => trim(0);
  } catch {
    return async () => undefined;
  }
}
