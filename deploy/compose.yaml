# A farm on one machine:  docker compose -f deploy/compose.yaml up --build
# For your own data, set FEATFARM_INPUT to its directory and use /input/FILE in the coordinator's command.
name: featfarm

x-container: &container
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: on-failure:5
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

services:
  coordinator:
    <<: *container
    command:
      - select
      - /input/pumps.csv
      - --max-features=6
      - --threads=0
      - --listen=0.0.0.0:7070
      - --advertise=coordinator
      - --join-file=/join/join.json
    tmpfs: [/tmp]
    volumes:
      - ${FEATFARM_INPUT:-../examples}:/input:ro
      - data:/data
      - join:/join
    healthcheck:
      test: [CMD, node, /app/dist/featfarm.cjs, status, --join=/join/join.json]
      timeout: 45s

  worker:
    <<: *container
    command: [worker, --join=/join/join.json]
    volumes:
      - join:/join:ro
    stop_grace_period: 1m
    deploy:
      replicas: 2
      resources:
        limits: { cpus: '2', memory: 2G }

volumes:
  data:
  join:
