import { route } from '@/app/api/handler';

export const GET = route('changes');
export const DELETE = route('purgeHistory');
