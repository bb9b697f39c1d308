import { route } from '@/app/api/handler';

export const GET = route('views');
export const POST = route('saveView');
export const DELETE = route('deleteView');
