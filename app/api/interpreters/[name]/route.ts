import { route } from '@/app/api/handler';

export const GET = route('getRule');
export const PUT = route('saveRule');
export const DELETE = route('deleteRule');
