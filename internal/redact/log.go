package redact

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
)

// Handler returns a handler that masks each record before next sees it.
func (m *Masker) Handler(next slog.Handler) slog.Handler {
	return handler{m, next}
}

type handler struct {
	masker *Masker
	slog.Handler
}

func (h handler) Handle(ctx context.Context, r slog.Record) error {
	masked := slog.NewRecord(r.Time, r.Level, h.masker.Content(r.Message), r.PC)
	for attr := range r.Attrs {
		masked.AddAttrs(h.mask(attr))
	}
	return h.Handler.Handle(ctx, masked)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.masker, h.Handler.WithAttrs(h.maskAll(attrs))}
}

func (h handler) WithGroup(name string) slog.Handler {
	return handler{h.masker, h.Handler.WithGroup(h.masker.Content(name))}
}

func (h handler) maskAll(attrs []slog.Attr) []slog.Attr {
	masked := make([]slog.Attr, len(attrs))
	for i, attr := range attrs {
		masked[i] = h.mask(attr)
	}
	return masked
}

func (h handler) mask(attr slog.Attr) slog.Attr {
	key, value := h.masker.Content(attr.Key), attr.Value.Resolve()
	switch value.Kind() {
	case slog.KindString:
		value = slog.StringValue(h.masker.Content(value.String()))
	case slog.KindGroup:
		value = slog.GroupValue(h.maskAll(value.Group())...)
	case slog.KindAny:
		// A handler may print the value as bytes, as text or as JSON.
		encoded, _ := json.Marshal(value.Any())
		for _, text := range []string{fmt.Sprintf("%s", value.Any()), value.String(), string(encoded)} {
			if masked := h.masker.Content(text); masked != text {
				return slog.String(key, masked)
			}
		}
	}
	return slog.Attr{Key: key, Value: value}
}
