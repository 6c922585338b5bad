# Build from the repository's root: docker build -f examples/team/Dockerfile .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /mcpgate ./cmd/mcpgate

# This is enough for remote servers. Stdio servers need an image that has their runtime.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /mcpgate /usr/local/bin/mcpgate
ENV MCPGATE_STATE_DIR=/home/nonroot/state MCPGATE_LOG_FORMAT=json
EXPOSE 8080
ENTRYPOINT ["mcpgate"]
CMD ["serve", "-c", "/etc/mcpgate/mcpgate.yaml", "--http", ":8080"]
