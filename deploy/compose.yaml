# TRANSFORMD_TOKEN=... docker compose -f deploy/compose.yaml up --build
name: transformd

services:
  transformd:
    build:
      context: ..
      target: ${TRANSFORMD_TARGET:-service} # or with-mlir
    environment:
      TRANSFORMD_TOKEN: ${TRANSFORMD_TOKEN:?set a bearer token}
      TRANSFORMD_WORKERS: "2"
    deploy:
      replicas: 2
      resources:
        limits:
          cpus: "2"
          memory: 6G
    init: true
    read_only: true
    tmpfs: ["/tmp:mode=1777"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 75s
    restart: unless-stopped

  nginx:
    image: nginx:1.28-alpine
    user: "101:101"
    depends_on:
      transformd:
        condition: service_healthy
        restart: true # nginx looks up the replicas when it starts
    ports: ["127.0.0.1:8000:8080"]
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]
    read_only: true
    tmpfs: ["/tmp:mode=1777"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 75s
    restart: unless-stopped
