import { route } from '@/app/api/handler';

export const POST = route('importRules');
export const DELETE = route('removeImport');
