// Each export of these files is an operation, under its own name. A new feature gets a line here.
export * from '@/lib/account/operations';
export * from '@/lib/actions/operations';
export * from '@/lib/charts/operations';
export * from '@/lib/compare/operations';
export * from '@/lib/controllers/operations';
export * from '@/lib/graph/operations';
export * from '@/lib/groups/operations';
export * from '@/lib/history/operations';
export * from '@/lib/interpreter/operations';
export * from '@/lib/logs/operations';
export * from '@/lib/overview/operations';
export * from '@/lib/registries/operations';
export * from '@/lib/schemas/operations';
export * from '@/lib/search/operations';
export * from '@/lib/status/operations';
export * from '@/lib/streaming/operations';
export * from '@/lib/tables/operations';
