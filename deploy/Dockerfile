# From the repository's root: docker build -f deploy/Dockerfile -t featfarm .
FROM node:26-trixie-slim AS build
WORKDIR /app
COPY . .
# better-sqlite3 and esbuild ship binaries. Without --ignore-scripts, `npm ci` still runs node-gyp, which needs Python.
RUN npm ci --ignore-scripts && node scripts/build.ts && npm prune --omit=dev --ignore-scripts

FROM node:26-trixie-slim
# For a Python learner, such as --build-arg PYTHON_PACKAGES='scikit-learn lightgbm'.
ARG PYTHON_PACKAGES
RUN [ -z "$PYTHON_PACKAGES" ] || { \
      apt-get update && apt-get install -y --no-install-recommends python3-venv libgomp1 && \
      python3 -m venv /venv && /venv/bin/pip install --no-cache-dir numpy $PYTHON_PACKAGES; }
ENV PATH=/venv/bin:$PATH
COPY --from=build /app/package.json /app/package.json
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
COPY --from=build /app/proto /app/proto
COPY --from=build /app/python/adapter /app/python/adapter
COPY --from=build /app/examples /app/examples
# A new volume inherits its owner from these directories.
RUN install -d -o 1000 -g 1000 /data /join
USER 1000:1000
WORKDIR /data
ENTRYPOINT ["node", "/app/dist/featfarm.cjs"]
CMD ["--help"]
