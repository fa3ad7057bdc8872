# docker build -t vqa-perturb .                                for the CPU
# docker build -t vqa-perturb --build-arg DEVICE=cuda .        then run it with --gpus all
FROM python:3.11-bookworm AS build
ARG DEVICE=cpu
ENV VIRTUAL_ENV=/opt/perturb UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /src
RUN python -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv==0.13.15
RUN python -m venv --without-pip /opt/perturb

# The dependencies have a layer of their own, which outlasts changes to the code.
# PyTorch's usual wheels carry the CUDA libraries, so neither image needs another base.
COPY pyproject.toml constraints.txt ./
RUN case "$DEVICE" in \
        cpu) export UV_TORCH_BACKEND=cpu ;; \
        cuda) ;; \
        *) echo "DEVICE is cpu or cuda" >&2; exit 1 ;; \
    esac && \
    /opt/uv/bin/uv pip install --constraint constraints.txt --requirement pyproject.toml --extra ray --extra s3

COPY . .
RUN /opt/uv/bin/uv build --wheel && /opt/uv/bin/uv pip install --no-deps dist/*.whl

FROM python:3.11-slim-bookworm
RUN useradd --create-home --uid 1000 perturb && install -d -o perturb /data /home/perturb/.cache
COPY --from=build /opt/perturb /opt/perturb
COPY flows/prefect.yaml /etc/perturb/prefect.yaml
# The image has no C compiler, so torch must not compile kernels of its own.
ENV PATH=/opt/perturb/bin:$PATH \
    DO_NOT_TRACK=1 \
    HF_HUB_DISABLE_TELEMETRY=1 \
    PREFECT_SERVER_ANALYTICS_ENABLED=false \
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY=false \
    RAY_USAGE_STATS_ENABLED=0 \
    TORCH_DISABLE_NATIVE_JIT=1
USER 1000
WORKDIR /data
ENTRYPOINT ["perturb"]
CMD ["--help"]
