// Package logging makes the program's logger.
//
// An entry is always one line, with control characters escaped, so that a
// user's text can neither forge an entry nor drive a terminal.
package logging

import (
	"io"
	"log/slog"
	"os"

	"golang.org/x/term"
)

// LevelNotice is for what is normal but deserves an operator's eye. It lies between INFO and WARNING.
const LevelNotice = slog.LevelInfo + 2

// New returns a logger that writes entries of level INFO and above to w. format
// is "text" or "json"; left empty, it is text on a terminal and JSON elsewhere.
func New(w io.Writer, format string) *slog.Logger {
	options := &slog.HandlerOptions{ReplaceAttr: nameLevel}
	if format == "text" || (format == "" && isTerminal(w)) {
		return slog.New(slog.NewTextHandler(w, options))
	}
	return slog.New(slog.NewJSONHandler(controlEscaper{w}, options))
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// nameLevel uses syslog's names, which log collectors know.
func nameLevel(groups []string, attr slog.Attr) slog.Attr {
	if attr.Key != slog.LevelKey || len(groups) > 0 {
		return attr
	}
	switch level, ok := attr.Value.Any().(slog.Level); {
	case !ok:
	case level >= slog.LevelError:
		attr.Value = slog.StringValue("ERROR")
	case level >= slog.LevelWarn:
		attr.Value = slog.StringValue("WARNING")
	case level >= LevelNotice:
		attr.Value = slog.StringValue("NOTICE")
	case level >= slog.LevelInfo:
		attr.Value = slog.StringValue("INFO")
	default:
		attr.Value = slog.StringValue("DEBUG")
	}
	return attr
}
