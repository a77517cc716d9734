# In a container the server listens on all addresses, and so needs a key first:
#   docker build -t tracehound .
#   docker run --rm -v tracehound:/data tracehound keys create lead --role admin
#   docker run -v tracehound:/data -p 4318:4318 -p 4317:4317 tracehound
FROM node:22-slim AS build
WORKDIR /source
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:22-slim
WORKDIR /opt/tracehound
COPY --from=build /source/package.json ./
COPY --from=build /source/node_modules node_modules
COPY --from=build /source/dist dist
COPY --from=build /source/agent/skills agent/skills
COPY --from=build /source/evals/skills evals/skills
RUN chmod +x dist/cli/main.js && ln -s /opt/tracehound/dist/cli/main.js /usr/local/bin/tracehound && install -d -o node /data

USER node
WORKDIR /data
ENV TRACEHOUND_DATA=/data/store
VOLUME /data
EXPOSE 4318 4317
ENTRYPOINT ["tracehound"]
CMD ["serve", "--host", "0.0.0.0"]
