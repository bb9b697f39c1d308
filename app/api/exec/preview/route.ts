import { route } from '@/app/api/handler';

export const POST = route('previewExec');
