import { route } from '@/app/api/handler';

export const GET = route('rows', { isWatchable: true });
