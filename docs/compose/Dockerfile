# The image of compose.yaml, built from the top of a clone. It holds no Postgres. It has not been built: see ../install.md.
FROM node:22-bookworm-slim AS ui
WORKDIR /src/http/ui/web
COPY http/ui/web/package.json http/ui/web/package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY http/ui/web ./
RUN npm run build

FROM golang:1.26 AS binary
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
COPY --from=ui /src/http/ui/dist http/ui/dist
ARG VERSION=development
RUN CGO_ENABLED=0 go build -ldflags "-X main.version=$VERSION" -o /custody ./cmd/custody

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates swi-prolog-core yara \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system --user-group --home-dir /var/lib/custody custody \
 && install -d -m 700 -o custody -g custody /var/lib/custody
COPY --from=binary /custody /usr/bin/custody
USER custody
ENV CUSTODY_DATA=/var/lib/custody CUSTODY_LISTEN=0.0.0.0:8000
VOLUME /var/lib/custody
EXPOSE 8000
ENTRYPOINT ["custody"]
CMD ["serve"]
