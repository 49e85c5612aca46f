#!/usr/bin/env bash
# Installs the programs that `make e2e` starts, where they are missing.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=()
command -v chromium >/dev/null || packages+=(chromium)
command -v initdb >/dev/null || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || packages+=(postgresql)
if ((${#packages[@]})); then
    apt-get update --quiet
    DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "${packages[@]}"
fi

if [[ ! -x .cache/services/bin/weed || ! -x .cache/services/bin/docker-compose || ! -x .cache/services/bin/caddy ]]; then
    rm -rf .cache/services
    micromamba create --yes --quiet --prefix "$PWD/.cache/services" --channel conda-forge seaweedfs docker-compose caddy
fi
