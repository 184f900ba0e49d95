# Build from the project's root: docker build -f deploy/Dockerfile -t tidegate:0.1.0 .
ARG NODE_IMAGE=node:24-bookworm-slim

# Nothing here needs BuildKit, so Docker's older builder, Podman and buildah can all build it.
FROM ${NODE_IMAGE} AS build
WORKDIR /src
COPY . .
RUN npm ci --ignore-scripts && npm run build

FROM ${NODE_IMAGE}
# nft is for the init container of `redirect` capture, and Debian's own Perl starts the sidecar.
# Nothing installs packages at run time, so npm goes.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends nftables \
  && rm -rf /var/lib/apt/lists /usr/local/lib/node_modules /usr/local/bin/npm /usr/local/bin/npx
COPY --from=build /src/packages/cli/dist /app
# It tells Node that the bundle is made of ES modules.
COPY --from=build /src/packages/cli/package.json /app/package.json
ENV NODE_ENV=production
WORKDIR /app
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
ENTRYPOINT ["node", "/app/tidegate.js"]
CMD ["--help"]
