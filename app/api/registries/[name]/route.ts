import { route } from '@/app/api/handler';

export const GET = route('getRegistry');
export const PUT = route('saveRegistry');
export const DELETE = route('deleteRegistry');
