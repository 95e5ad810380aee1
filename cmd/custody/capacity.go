package main

import (
	"errors"
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/platform/input"
)

// capacityFlags bound what is under way at once, where limitFlags bound one request.
type capacityFlags struct {
	MaxConnections  int           `default:"8192" help:"Most connections; one more closes the longest idle."`
	MaxRequests     int           `default:"512" help:"Most reads under way, and as many writes, and as many uploads."`
	MaxUploads      int           `default:"16" help:"Most uploads of one tenant being received at once."`
	MaxExports      int           `default:"8" help:"Most exports and other heavy reads of one tenant at once."`
	MaxLogins       int           `default:"16" help:"Most logins and changes of password at once."`
	MaxStreams      int           `default:"4096" help:"Most open event streams."`
	MaxJSONMemory   input.Size    `name:"max-json-memory" default:"32MiB" help:"Most bytes of large JSON requests at once."`
	MaxAnswerMemory input.Size    `default:"64MiB" help:"Most bytes of large values that wait for a client to read them."`
	MaxExportMemory input.Size    `default:"320MiB" help:"Most bytes of one tenant held at once for exports, extracts, gaps and reports."`
	QueueWait       time.Duration `default:"15s" help:"How long a request waits for its turn."`
	MinRate         input.Size    `default:"8KiB" help:"Fewest bytes a second that a client must send or read."`
	StallTimeout    time.Duration `default:"30s" help:"How far a client may fall behind that rate."`
}

func (f capacityFlags) validate() error {
	switch {
	case min(f.MaxConnections, f.MaxRequests, f.MaxUploads, f.MaxExports, f.MaxLogins, f.MaxStreams) < 1:
		return errors.New("--max-connections, --max-requests, --max-uploads, --max-exports, --max-logins and --max-streams must be 1 or more")
	case min(f.MaxJSONMemory, f.MaxAnswerMemory, f.MaxExportMemory, f.MinRate) < 1:
		return errors.New("--max-json-memory, --max-answer-memory, --max-export-memory and --min-rate must be 1 or more")
	case f.QueueWait < 0 || f.StallTimeout <= 0:
		return errors.New("--queue-wait must be 0 or more, and --stall-timeout more than 0")
	case f.MaxConnections <= 3*f.MaxRequests+f.MaxStreams:
		return errors.New("--max-connections must be more than --max-streams and three times --max-requests together, to leave room for the kill switch")
	}
	return nil
}

func (f capacityFlags) limits() api.Limits {
	return api.Limits{
		Requests: f.MaxRequests, Uploads: f.MaxUploads, Exports: f.MaxExports, Logins: f.MaxLogins, Streams: f.MaxStreams,
		JSONBytes: f.MaxJSONMemory, AnswerBytes: f.MaxAnswerMemory, QueueWait: f.QueueWait, Stall: f.StallTimeout, MinRate: f.MinRate,
	}
}
