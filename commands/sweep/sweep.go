// Package sweep searches past logs: for the values that someone asks about, for those that become live, and for a rule.
//
// A segment is opened only if its filter may hold a value. One whose batch is still being matched has no filter yet, and is
// always opened, so no record that was acknowledged is passed over.
package sweep

import (
	"context"
	"iter"
	"log/slog"
	"strings"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/kept"
	"github.com/custody/custody/internal/detection/sighting"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/truncate"
	"github.com/custody/custody/internal/storage/blob"
)

// maxValues is the most that a request lists. A source may have any number.
const maxValues = 100_000

// Tables are what sweeps and hunts read of the read models.
type Tables interface {
	// CheckSource returns an error unless the tenant has the source, or had it.
	CheckSource(ctx context.Context, tenant, id string) error
	// LiveValuesOf returns a source's, one a line.
	LiveValuesOf(ctx context.Context, tenant, sourceID string) (string, error)
	// KeptSegments yields them in the order of their arrival.
	KeptSegments(ctx context.Context, tenant string) iter.Seq2[kept.Segment, error]
	LogBatchIsErased(ctx context.Context, tenant, id string) (bool, error)
	// HasUnkeptLogs reports whether records within a span were sent and can no longer be searched.
	HasUnkeptLogs(ctx context.Context, tenant string, within sighting.Span) (bool, error)
}

// SIEMs returns those of a tenant, in the order in which they were added.
// One that cannot be asked is among them, and its Search says why.
type SIEMs func(ctx context.Context, tenant string) ([]sighting.SIEM, error)

// Sweeps asks for sweeps and runs them.
type Sweeps struct {
	Store  *commands.Store
	Blobs  *blob.Store
	Tables Tables
	// SIEMs may be nil.
	SIEMs  SIEMs
	Logger *slog.Logger
}

// Request is what to sweep for: values as people write them, or else the live values of a source.
type Request struct {
	Values       []string
	SourceID     string
	Since, Until time.Time
}

// Start queues a sweep, and returns its job's id.
func (s *Sweeps) Start(ctx context.Context, by auth.Principal, r Request) (_ string, err error) {
	request := events.SweepRequested{JobID: commands.NewID(ctx), Since: r.Since, Until: r.Until}
	switch {
	case !by.Can(auth.RuleTest):
		err = fault.Forbidden("a sweep needs rule.test")
	case !r.Until.IsZero() && r.Until.Before(r.Since):
		err = fault.Invalid("until must not be before since")
	case r.SourceID != "":
		request.SourceID, err = s.knownSource(ctx, by.Tenant, r.SourceID)
	default:
		request.ValuesBlob, request.Count, err = s.keepValues(ctx, r.Values)
	}
	if err != nil {
		return "", err
	}
	_, err = s.Store.Append(ctx, by, events.JobStream(request.JobID), eventlog.NoStream, request)
	return request.JobID, err
}

func (s *Sweeps) knownSource(ctx context.Context, tenant, id string) (string, error) {
	id, err := input.UUID("source_id", id)
	if err != nil {
		return "", err
	}
	return id, s.Tables.CheckSource(ctx, tenant, id)
}

// keepValues refuses text that is no value: it could not be searched for, and would seem not to have been seen.
func (s *Sweeps) keepValues(ctx context.Context, typed []string) (hash string, count int, err error) {
	if len(typed) > maxValues {
		return "", 0, fault.Invalid("a sweep takes at most %d values, and this has %d", maxValues, len(typed))
	}
	var texts []string
	listed := map[string]bool{}
	for i, text := range typed {
		switch v := value.Parse(text); {
		case strings.TrimSpace(text) == "":
		case v.Kind == "" || strings.Contains(v.Text, "\n"):
			return "", 0, fault.Invalid("value %d, %q, is no address, range, domain, URL, mail address or hash",
				i+1, truncate.BytesReplacingInvalid(text, 100))
		case !listed[v.Text]:
			listed[v.Text], texts = true, append(texts, v.Text)
		}
	}
	if len(texts) == 0 {
		return "", 0, fault.Invalid("there is no value to sweep for")
	}
	hash, err = s.Blobs.Put(ctx, []byte(strings.Join(texts, "\n")))
	return hash, len(texts), err
}
