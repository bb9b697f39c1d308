# docs/deploy.md says how to use the image, and how far it has been tried.
# All stages share one base, because libsql's native addon must match its C library.
ARG NODE_IMAGE=node:22-bookworm-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /source
COPY package.json package-lock.json ./
COPY bundled/package.json bundled/
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build

FROM ${NODE_IMAGE} AS packages
WORKDIR /source
COPY package.json package-lock.json ./
# The workspace's packages are inside dist already, so this leaves only the native addons.
RUN npm pkg delete workspaces devDependencies && npm ci --ignore-scripts --no-audit --no-fund

FROM ${NODE_IMAGE}
# Credential plugins need the system's CAs, and leave orphans that Node would not reap.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates tini \
  && rm -rf /var/lib/apt/lists/*
RUN install -d -o 1000 -g 1000 -m 700 /var/lib/fleetglass
WORKDIR /app
COPY --from=packages /source/node_modules node_modules
COPY --from=build /source/package.json package.json
COPY --from=build /source/bin/fleetglass.js bin/fleetglass.js
COPY --from=build /source/dist dist
ENV FLEETGLASS_HOST=0.0.0.0 FLEETGLASS_DATA_DIR=/var/lib/fleetglass
# A number, because Kubernetes cannot tell from a name that it is not root.
USER 1000:1000
VOLUME /var/lib/fleetglass
EXPOSE 7420
ENTRYPOINT ["tini", "--", "node", "/app/bin/fleetglass.js"]
