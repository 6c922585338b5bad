package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/lmittmann/tint"
	"github.com/mattn/go-colorable"
	"github.com/mattn/go-isatty"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"github.com/mcpgate/mcpgate/internal/logqueue"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// flushTime is how long the last lines may wait for a reader of stderr.
const flushTime = time.Second

// newApp returns an app whose writes to stderr never block, as a client need not read it.
func newApp() *app {
	a := new(app)
	a.stderr = logqueue.New(colorable.NewColorableStderr(), func(lines int) {
		record := slog.NewRecord(time.Now(), slog.LevelWarn, "log lines dropped, as stderr was not read fast enough", 0)
		record.AddAttrs(slog.Int("lines", lines))
		_ = a.log.Handler().Handle(context.Background(), record) // at any level; the queue never fails
	})
	return a
}

func addLogFlags(flags *pflag.FlagSet) {
	flags.String("log-level", "info", "log `level`: debug, info, warn or error")
	flags.String("log-format", "text", "log `format`: text or json")
}

// newLogger follows the flags, or else MCPGATE_LOG_LEVEL and MCPGATE_LOG_FORMAT.
func newLogger(flags *pflag.FlagSet, out io.Writer) (*slog.Logger, error) {
	settings := viper.NewWithOptions(viper.EnvKeyReplacer(strings.NewReplacer("-", "_")))
	settings.SetEnvPrefix("mcpgate")
	settings.AutomaticEnv()
	if err := settings.BindPFlags(flags); err != nil {
		return nil, err
	}
	var level slog.Level
	if name := settings.GetString("log-level"); level.UnmarshalText([]byte(name)) != nil {
		return nil, fmt.Errorf("unknown log level %q; use debug, info, warn or error", name)
	}
	switch format := settings.GetString("log-format"); format {
	case "json":
		return slog.New(slog.NewJSONHandler(out, &slog.HandlerOptions{Level: level})), nil
	case "text":
		return slog.New(tint.NewTextHandler(out, &tint.Options{
			Level:       level,
			TimeFormat:  time.TimeOnly,
			NoColor:     !isTerminal(os.Stderr) || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb",
			ReplaceAttr: visibleAttr,
		})), nil
	default:
		return nil, fmt.Errorf("unknown log format %q; use text or json", format)
	}
}

// visibleAttr keeps a server's escape sequences from reaching the terminal;
// tint would pass them on.
func visibleAttr(_ []string, attr slog.Attr) slog.Attr {
	if kind := attr.Value.Kind(); kind != slog.KindString && kind != slog.KindAny {
		return attr
	}
	if text := attr.Value.String(); wire.Visible(text) != text {
		return slog.String(attr.Key, wire.Visible(text))
	}
	return attr
}

func isTerminal(file *os.File) bool {
	return isatty.IsTerminal(file.Fd()) || isatty.IsCygwinTerminal(file.Fd())
}
