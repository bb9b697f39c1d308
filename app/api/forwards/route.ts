import { route } from '@/app/api/handler';

export const GET = route('forwards');
export const POST = route('openForward');
export const DELETE = route('closeForward');
