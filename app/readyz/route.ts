// No request is answered before the database is open and the clusters are loaded, and readiness
// never depends on a member, so a server that is alive is also ready.
export { GET } from '@/app/healthz/route';
