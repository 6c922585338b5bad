package telemetry

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

// settings are what the OTEL_ variables say.
type settings struct {
	endpoint          string
	headers, resource map[string]string
	followsParent     bool
	ratio             float64
}

func exporterVariable(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}

// choice spells a variable's value as we do: OpenTelemetry takes those from a fixed set in any case.
func choice(value string) string { return strings.ToLower(strings.ReplaceAll(value, " ", "")) }

// wanted reports whether the variables ask for traces by OTLP.
func wanted() bool {
	exporters := choice(os.Getenv("OTEL_TRACES_EXPORTER"))
	if exporters == "" && exporterVariable("ENDPOINT") == "" || choice(os.Getenv("OTEL_SDK_DISABLED")) == "true" {
		return false
	}
	return exporters == "" || slices.Contains(strings.Split(exporters, ","), "otlp")
}

func readSettings() (s settings, err error) {
	if choice(exporterVariable("PROTOCOL")) == "grpc" {
		return s, errors.New("mcpgate does not speak OTLP over gRPC; set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/json, and OTEL_EXPORTER_OTLP_TRACES_ENDPOINT to the collector's HTTP port")
	}
	base := strings.TrimSuffix(cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT"), "http://localhost:4318"), "/")
	s.endpoint = cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"), base+"/v1/traces")
	if u, err := url.Parse(s.endpoint); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return s, errors.New("the OTLP endpoint is not a URL; write http://HOST:4318")
	}
	if s.headers, err = parsePairs(exporterVariable("HEADERS")); err != nil {
		return s, fmt.Errorf("OTEL_EXPORTER_OTLP_HEADERS: %w", err)
	}
	if s.resource, err = parsePairs(os.Getenv("OTEL_RESOURCE_ATTRIBUTES")); err != nil {
		return s, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	s.resource["service.name"] = cmp.Or(os.Getenv("OTEL_SERVICE_NAME"), s.resource["service.name"], "mcpgate")
	return s, s.readSampler()
}

func (s *settings) readSampler() (err error) {
	var sampler string
	sampler, s.followsParent = strings.CutPrefix(cmp.Or(choice(os.Getenv("OTEL_TRACES_SAMPLER")), "parentbased_always_on"), "parentbased_")
	switch sampler {
	case "always_off":
	case "always_on":
		s.ratio = 1
	case "traceidratio":
		s.ratio, err = strconv.ParseFloat(cmp.Or(os.Getenv("OTEL_TRACES_SAMPLER_ARG"), "1"), 64)
		if valid := err == nil && s.ratio >= 0 && s.ratio <= 1; !valid {
			return errors.New("OTEL_TRACES_SAMPLER_ARG is not a ratio; write a number from 0 to 1")
		}
	default:
		return errors.New("OTEL_TRACES_SAMPLER is not known; write always_on, always_off or traceidratio, with or without parentbased_")
	}
	return nil
}

// parsePairs quotes nothing in its error, as headers hold secrets.
func parsePairs(text string) (map[string]string, error) {
	pairs := map[string]string{}
	for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		key, encoded, ok := strings.Cut(pair, "=")
		value, err := url.PathUnescape(strings.TrimSpace(encoded))
		if !ok || err != nil {
			return nil, errors.New("write key=value pairs, percent-encoded and between commas")
		}
		pairs[strings.TrimSpace(key)] = value
	}
	return pairs, nil
}
