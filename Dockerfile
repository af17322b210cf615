FROM python:3.14-slim AS build
RUN python -m venv /opt/evenhand
ENV PATH=/opt/evenhand/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY requirements.txt ./
RUN pip install --no-deps -r requirements.txt
COPY . .
RUN pip install --constraint requirements-dev.txt ".[s3,recordings]"

FROM python:3.14-slim
COPY --from=build /opt/evenhand /opt/evenhand
ENV PATH=/opt/evenhand/bin:$PATH PYTHONUNBUFFERED=1 EVENHAND_DATA_DIR=/data EVENHAND_CACHE_DIR=/cache
RUN useradd --uid 10001 --user-group --create-home evenhand \
    && install -d -o evenhand -g evenhand -m 700 /data /cache
USER 10001:10001
WORKDIR /home/evenhand
# With the models inside, the image runs on a machine that has no network.
ARG FETCH_MODELS=1
RUN if [ "$FETCH_MODELS" = 1 ]; then evenhand fetch; fi
VOLUME /data
EXPOSE 8000
CMD ["evenhand", "serve", "--host", "0.0.0.0"]
