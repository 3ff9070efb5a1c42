FROM python:3.11-slim-bookworm AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 UV_NO_CACHE=1
WORKDIR /src
# PyTorch has a layer of its own, which a change to the code does not rebuild.
COPY constraints.txt ./
COPY deploy/install-cpu-torch deploy/
RUN python -m venv /opt/avs-eval && deploy/install-cpu-torch /opt/avs-eval/bin/python
COPY . .
RUN /opt/avs-eval/bin/pip install --constraint constraints.txt .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home avs && install --directory --owner avs /models
COPY --from=build /opt/avs-eval /opt/avs-eval
ENV PATH=/opt/avs-eval/bin:$PATH HF_HOME=/models PYTHONUNBUFFERED=1 AVS_SCHEME=https
USER 10001
WORKDIR /home/avs
EXPOSE 8000
ENTRYPOINT ["avs-eval"]
CMD ["web", "--bind=0.0.0.0:8000"]
