# From the root of the repository: docker build -f deploy/Dockerfile -t knarr .
FROM python:3.11-slim

# git is for adding repositories by URL.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1933 --create-home knarr \
    && install --directory --owner knarr /data

COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir /source

USER knarr
# The model is downloaded into the volume at the first start.
ENV KNARR_STORE=/data/store HF_HOME=/data/models
VOLUME /data
EXPOSE 1933
HEALTHCHECK CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:1933/ready')"]
ENTRYPOINT ["knarr"]
CMD ["serve", "--host", "0.0.0.0"]
