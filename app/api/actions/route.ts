import { route } from '@/app/api/handler';

export const POST = route('runAction');
export const DELETE = route('cancelAction');
