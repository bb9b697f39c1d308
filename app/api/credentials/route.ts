import { route } from '@/app/api/handler';

export const GET = route('listCredentials');
export const DELETE = route('revokeCredential');
