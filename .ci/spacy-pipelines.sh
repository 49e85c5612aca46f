#!/usr/bin/env bash
# Installs the English and Spanish spaCy pipelines from conda-forge into a virtual environment that lacks them.
set -euo pipefail

python="${1:?usage: spacy-pipelines.sh VENV}/bin/python"
site_packages="$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
prefix="$(mktemp -d)"
trap 'rm -rf "$prefix"' EXIT

for pipeline in en_core_web_sm es_core_news_md; do
    # The package's metadata is copied last, so an interrupted copy is made again.
    compgen -G "$site_packages/$pipeline-*.dist-info" >/dev/null && continue
    micromamba create --yes --quiet --no-deps --prefix "$prefix/$pipeline" --channel conda-forge \
        "spacy-model-$pipeline=3.8"
    metadata="$(find "$prefix/$pipeline" -type d -name "$pipeline-*.dist-info" -print -quit)"
    cp -RL "$(dirname "$metadata")/$pipeline" "$metadata" "$site_packages/"
done
