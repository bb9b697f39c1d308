import { ApiError } from '@/lib/api/errors';

function notFound(request: Request): Response {
  const route = `${request.method} ${new URL(request.url).pathname}`;
  const { status, detail } = new ApiError('not-found', `There is no route ${route}.`);
  return Response.json({ error: detail }, { status });
}

export {
  notFound as GET,
  notFound as POST,
  notFound as PUT,
  notFound as PATCH,
  notFound as DELETE,
};
