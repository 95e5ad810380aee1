package commands_test

import (
	"context"
	"errors"
	"testing"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
)

// inFlight gives no answer to an append, and keeps it to land later.
type inFlight struct {
	log  *eventlog.Log
	land func()
}

func (f *inFlight) Append(ctx context.Context, stream string, expected int64, batch []events.Stored) (eventlog.Appended, error) {
	f.land = func() { _, _ = f.log.Append(ctx, stream, expected, batch) } // it may lose to its repeat
	return eventlog.Appended{}, eventlog.ErrUnavailable
}

func TestAResumedRequestAppendsOnceWheneverItsFirstAppendLands(t *testing.T) {
	by, note := auth.System(auth.DefaultTenant), func(id string) events.Event { return events.NoteAdded{NoteID: id, Content: "a"} }
	verbs := map[string]func(context.Context, *commands.Store, string, string) error{
		"decide": func(ctx context.Context, s *commands.Store, stream, id string) error {
			_, err := commands.NewFolds[notes](s).Decide(ctx, by, stream, func(notes) ([]events.Event, error) {
				return []events.Event{note(id)}, nil
			})
			return err
		},
		"new": func(ctx context.Context, s *commands.Store, stream, id string) error {
			_, err := s.Append(ctx, by, stream, eventlog.NoStream, note(id))
			return err
		},
		"any": func(ctx context.Context, s *commands.Store, stream, id string) error {
			_, err := s.Append(ctx, by, stream, eventlog.AnyRevision, note(id))
			return err
		},
	}
	log := openLog(t)
	store := commands.NewStore(log, log.Reader())
	for name, verb := range verbs {
		for _, lands := range []string{"before", "during", "after"} {
			t.Run(name+" "+lands, func(t *testing.T) {
				stream, first := stream+name+lands, &inFlight{log: log}
				var saved []byte
				ctx, _, _ := commands.WithJournal(t.Context(), nil, func(_ context.Context, journal []byte) error {
					saved = journal
					return nil
				})
				id := commands.NewID(ctx)
				if err := verb(ctx, commands.NewStore(first, log.Reader()), stream, id); !errors.Is(err, eventlog.ErrUnavailable) {
					t.Fatalf("the first attempt: %v", err)
				}
				landIf := func(now string) {
					if now == lands {
						first.land()
					}
				}

				landIf("before")
				ctx, journal, err := commands.WithJournal(t.Context(), saved, func(context.Context, []byte) error {
					landIf("during")
					return nil
				})
				if err != nil {
					t.Fatal(err)
				}
				if again := commands.NewID(ctx); again != id {
					t.Errorf("the id was %s, and is now %s", id, again)
				}
				if err := verb(ctx, store, stream, id); err != nil {
					t.Fatal(err)
				}
				landIf("after")

				if got, err := commands.NewFolds[notes](store).Load(t.Context(), stream); err != nil || got != "a" {
					t.Errorf("the stream holds %q, %v", got, err)
				}
				if got := journal.Progress(); got.Appended != (lands == "after") || got.Resumed == got.Appended {
					t.Errorf("the progress is %+v", got)
				}
			})
		}
	}
}
