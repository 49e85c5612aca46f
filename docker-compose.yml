# Label Studio and Curaloop for a team. Copy .env.example to .env first; docs/operations.md has the rest.
name: curaloop

x-postgres: &postgres
  image: postgres:15-bookworm
  command: [postgres, -c, max_connections=200]
  restart: unless-stopped
  healthcheck:
    # Over TCP, since the server that sets a new database up answers on its socket before it is ready.
    test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432"]
    interval: 5s
    start_period: 1m

x-curaloop: &curaloop
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    # The nightly training goes by this clock.
    TZ: ${TIME_ZONE:-UTC}
    CURALOOP_DATABASE_URL: postgresql://curaloop@database:5432/curaloop
    PGPASSWORD: ${CURALOOP_DATABASE_PASSWORD:?set it in .env}
    CURALOOP_MODEL_STORE: /models
    CURALOOP_LABEL_STUDIO_URL: http://label-studio:8080
    CURALOOP_LABEL_STUDIO_BROWSER_URL: &studio-host ${LABEL_STUDIO_HOST:-http://localhost:${LABEL_STUDIO_PORT:-8080}}
    CURALOOP_LABEL_STUDIO_TOKEN: ${LABEL_STUDIO_TOKEN:?set it in .env}
    # Label Studio refuses a webhook whose host name has no dot.
    CURALOOP_PUBLIC_URL: http://curaloop.internal:9090
    CURALOOP_BROWSER_URL: ${CURALOOP_HOST:-http://localhost:${CURALOOP_PORT:-9090}}
    CURALOOP_NCBI_API_KEY: ${NCBI_API_KEY:-}
    CURALOOP_AUTH_USER: ${CURALOOP_AUTH_USER:?set it in .env}
    CURALOOP_AUTH_PASSWORD: ${CURALOOP_AUTH_PASSWORD:?set it in .env}
  volumes:
    - models:/models
    - backups:/backups
  depends_on:
    database: {condition: service_healthy}

services:
  database:
    <<: *postgres
    environment:
      POSTGRES_USER: curaloop
      POSTGRES_PASSWORD: ${CURALOOP_DATABASE_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data

  backend:
    <<: *curaloop
    command: [curaloop, serve, --host, 0.0.0.0, --port, "9090", --no-worker]
    networks:
      default:
        aliases: [curaloop.internal]
    ports:
      - ${LISTEN_ADDRESS:-127.0.0.1}:${CURALOOP_PORT:-9090}:9090
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9090/health')"]
      interval: 10s
      start_period: 2m

  # More of them: docker compose up --detach --scale worker=3
  worker:
    <<: *curaloop
    command: [curaloop, worker]
    healthcheck:
      test: [CMD, curaloop, worker, --check]
      interval: 1m
      start_period: 2m

  label-studio-database:
    <<: *postgres
    environment:
      POSTGRES_USER: labelstudio
      POSTGRES_PASSWORD: ${LABEL_STUDIO_DATABASE_PASSWORD:?set it in .env}
    volumes:
      - label-studio-database:/var/lib/postgresql/data

  label-studio:
    image: heartexlabs/label-studio:1.23.2
    command: [label-studio, start, --no-browser, --internal-host, 0.0.0.0, --port, "8080"]
    restart: unless-stopped
    environment:
      DJANGO_DB: default
      POSTGRE_HOST: label-studio-database
      POSTGRE_PORT: "5432"
      POSTGRE_NAME: labelstudio
      POSTGRE_USER: labelstudio
      POSTGRE_PASSWORD: ${LABEL_STUDIO_DATABASE_PASSWORD:?set it in .env}
      LABEL_STUDIO_BASE_DATA_DIR: /label-studio/data
      LABEL_STUDIO_HOST: *studio-host
      # Behind a TLS proxy it sees plain HTTP, and would refuse every login as coming from another site.
      LABEL_STUDIO_CSRF_TRUSTED_ORIGINS: *studio-host
      LABEL_STUDIO_USERNAME: ${LABEL_STUDIO_USERNAME:?set it in .env}
      LABEL_STUDIO_PASSWORD: ${LABEL_STUDIO_PASSWORD:?set it in .env}
      LABEL_STUDIO_USER_TOKEN: ${LABEL_STUDIO_TOKEN:?set it in .env}
      LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN: "true"
      # Otherwise anyone who reaches the sign-up page can read and annotate every project.
      LABEL_STUDIO_DISABLE_SIGNUP_WITHOUT_LINK: "true"
      # Its guards against private addresses stay on. It has no list of allowed ones, so this is its own list of banned ones
      # without the network below, and with that network's gateway, which is the host.
      LABEL_STUDIO_USE_DEFAULT_BANNED_SUBNETS: "false"
      LABEL_STUDIO_USER_ADDITIONAL_BANNED_SUBNETS: "\
        0.0.0.0/8,10.0.0.0/8,100.64.0.0/10,127.0.0.0/8,169.254.0.0/16,172.16.0.0/13,172.24.0.0/14,172.28.0.0/15,\
        172.30.0.0/17,172.30.128.0/18,172.30.192.0/19,172.30.224.0/20,172.30.240.0/21,172.30.248.0/22,\
        172.30.252.0/23,172.30.254.0/24,172.31.0.0/16,192.0.0.0/24,192.0.2.0/24,192.88.99.0/24,192.168.0.0/16,\
        198.18.0.0/15,198.51.100.0/24,203.0.113.0/24,224.0.0.0/4,240.0.0.0/4,::/128,::1/128,::ffff:0:0/96,\
        ::ffff:0:0:0/96,64:ff9b::/96,64:ff9b:1::/48,100::/64,2001::/32,2001:20::/28,2001:db8::/32,2002::/16,\
        fc00::/7,fe80::/10,ff00::/8,172.30.255.1/32"
      # No reports to its makers.
      LABEL_STUDIO_COLLECT_ANALYTICS: "false"
      LABEL_STUDIO_LATEST_VERSION_CHECK: "false"
      LABEL_STUDIO_FEATURE_FLAGS_OFFLINE: "true"
      LABEL_STUDIO_SENTRY_DSN: ""
      LABEL_STUDIO_FRONTEND_SENTRY_DSN: ""
    volumes:
      - label-studio:/label-studio/data
    ports:
      - ${LISTEN_ADDRESS:-127.0.0.1}:${LABEL_STUDIO_PORT:-8080}:8080
    depends_on:
      label-studio-database: {condition: service_healthy}
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/health')"]
      interval: 10s
      start_period: 5m

networks:
  default:
    ipam:
      config:
        - {subnet: 172.30.255.0/24, gateway: 172.30.255.1}

volumes:
  backups:
  database:
  label-studio:
  label-studio-database:
  models:
