FROM python:3.11-slim-bookworm AS build

RUN python -m venv /opt/curaloop
ENV PATH=/opt/curaloop/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY constraints.txt .
# PyPI's build of torch for Linux brings several gigabytes of CUDA.
RUN pip install --constraint constraints.txt --no-deps --index-url https://download.pytorch.org/whl/cpu torch
COPY . .
RUN pip install --constraint constraints.txt ".[postgres,s3]"

FROM python:3.11-slim-bookworm

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 1000 --create-home curaloop \
    && install --directory --owner curaloop --group curaloop --mode 700 /data /models /backups
COPY --from=build /opt/curaloop /opt/curaloop
ENV PATH=/opt/curaloop/bin:$PATH CURALOOP_HOME=/data
USER curaloop
WORKDIR /home/curaloop
EXPOSE 9090
CMD ["curaloop", "serve", "--host", "0.0.0.0"]
