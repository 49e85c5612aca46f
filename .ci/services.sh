# Sourced from the repository's root. Installs the programs that the deployment tests start, where they are missing.

if ! command -v initdb >/dev/null && ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then
    apt-get update --quiet
    DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends postgresql
fi

if [[ ! -x .cache/services/bin/weed || ! -x .cache/services/bin/docker-compose || ! -x .cache/services/bin/caddy ]]; then
    rm -rf .cache/services
    micromamba create --yes --quiet --prefix "$PWD/.cache/services" --channel conda-forge seaweedfs docker-compose caddy
fi
