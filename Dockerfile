FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/sayso \
 && /opt/sayso/bin/pip install --no-cache-dir --constraint /source/requirements.lock "/source[a2a,otel,postgres,s3]"

FROM python:3.12-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends chromium fonts-noto-cjk libgomp1 \
    libreoffice-calc libreoffice-writer \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home sayso \
 && install --directory --owner=sayso /data /files /home/sayso/.cache
COPY --from=build /opt/sayso /opt/sayso
USER sayso
# Chromium's own sandbox needs kernel features that a container does not get by default.
ENV PATH=/opt/sayso/bin:$PATH SAYSO_HOME=/data SAYSO_LOG_FORMAT=json SAYSO_BROWSER_SANDBOX=off
VOLUME /data
EXPOSE 8420
ENTRYPOINT ["sayso"]
CMD ["serve", "--host", "0.0.0.0", "--no-browser"]
