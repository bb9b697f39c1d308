/** @type {import('next').NextConfig} */
const config = {
  output: 'standalone',
  agentRules: false,
  experimental: {
    agentUpgrade: false,
    // Loading every route at the start would delay the first requests, and most are never used.
    preloadEntriesOnStart: false,
    // The packages' own source maps name files that are not installed.
    turbopackInputSourceMaps: false,
  },
  // The build reads the source maps to learn which packages are in the pages. They do not ship.
  productionBrowserSourceMaps: true,
  turbopack: { root: import.meta.dirname },
  outputFileTracingRoot: import.meta.dirname,
  images: { unoptimized: true },
  poweredByHeader: false,
  devIndicators: false,
  // The printed link uses this address, and `npm run dev` would serve only localhost.
  allowedDevOrigins: ['127.0.0.1'],
  // `npm test` runs tsc; a first `npm start` should not wait for it.
  typescript: { ignoreBuildErrors: true },
};

export default config;
