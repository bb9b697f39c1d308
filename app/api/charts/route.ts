import { route } from '@/app/api/handler';

export const GET = route('charts');
