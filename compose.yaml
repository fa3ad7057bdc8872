# A nightly build with its Prefect server and a download server. docs/operations.md explains it.
#
#   POSTGRES_PASSWORD=... PERTURB_TOKEN=... PERTURB_INPUTS=/folder/with/recipe.yaml docker compose up --build
name: vqa-perturb

x-perturb: &perturb
  image: vqa-perturb
  pull_policy: build
  build:
    context: .
    args:
      DEVICE: ${DEVICE:-cpu}
  init: true
  restart: unless-stopped

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: prefect
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password of letters and digits for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, prefect]
      interval: 5s
      retries: 20

  prefect:
    <<: *perturb
    entrypoint: [prefect, server, start, --host, 0.0.0.0]
    environment:
      PREFECT_SERVER_DATABASE_CONNECTION_URL: postgresql+asyncpg://prefect:${POSTGRES_PASSWORD}@postgres/prefect
      PREFECT_SERVER_UI_API_URL: http://127.0.0.1:4200/api
      PREFECT_SERVER_UI_STATIC_DIRECTORY: /tmp/ui
    ports:
      - 127.0.0.1:4200:4200
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:4200/api/health')"]
      interval: 5s
      start_period: 2m
    depends_on:
      postgres: {condition: service_healthy}

  worker:
    <<: *perturb
    entrypoint:
      - sh
      - -ec
      - |
        prefect work-pool create perturb --type process --overwrite
        prefect --no-prompt deploy --all --prefect-file /etc/perturb/prefect.yaml
        exec prefect worker start --pool perturb
    environment:
      PREFECT_API_URL: http://prefect:4200/api
      PERTURB_RECIPE: /inputs/recipe.yaml
      PERTURB_OUT: /data/versions
    volumes:
      - ${PERTURB_INPUTS:?name the folder that holds recipe.yaml and its inputs}:/inputs:ro
      - data:/data
      - cache:/home/perturb/.cache
    depends_on:
      prefect: {condition: service_healthy}

  # It restarts until the first version is there.
  downloads:
    <<: *perturb
    command: [serve, /data/versions, --host, 0.0.0.0]
    environment:
      PERTURB_TOKEN: ${PERTURB_TOKEN:?choose a secret for downloads}
    volumes:
      - data:/data:ro
    ports:
      - 127.0.0.1:8000:8000

volumes:
  cache:
  data:
  database:
