package graph

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/casework/correlate"
	"github.com/custody/custody/internal/platform/fault"
)

const (
	maxSeeds       = 1000
	longestInTitle = 150
)

// TypedSeed is a seed as an analyst gave it.
type TypedSeed struct{ Type, Value string }

// Build opens an investigation with its seeds, in one append, which is also the request to link what they match.
func (c *Commands) Build(
	ctx context.Context, by auth.Principal, title string, typed []TypedSeed,
) (investigationID, jobID string, err error) {
	seeded := events.InvestigationSeeded{InvestigationID: commands.NewID(ctx), JobID: commands.NewID(ctx)}
	if seeded.Seeds, err = readSeeds(typed); err != nil {
		return "", "", err
	}
	if strings.TrimSpace(title) == "" {
		title = titleOf(seeded.Seeds)
	}
	created, err := investigation.Investigation{}.Create(by, seeded.InvestigationID, title, "")
	if err != nil {
		return "", "", err
	}
	_, err = c.store.Append(
		ctx, by, events.InvestigationStream(seeded.InvestigationID), eventlog.NoStream, append(created, seeded)...,
	)
	return seeded.InvestigationID, seeded.JobID, err
}

// AddSeeds gives more seeds to an investigation that exists, and returns the id of the job that links what they match.
func (c *Commands) AddSeeds(ctx context.Context, by auth.Principal, target investigation.Target, typed []TypedSeed) (string, error) {
	if err := c.mayUpdate(ctx, by, target.ID); err != nil {
		return "", err
	}
	seeds, err := readSeeds(typed)
	if err != nil {
		return "", err
	}
	jobID := commands.NewID(ctx)
	return jobID, c.investigations.Seed(ctx, by, target, jobID, seeds)
}

// readSeeds drops the repeats, however they were spelled.
func readSeeds(typed []TypedSeed) (seeds []events.Seed, err error) {
	if len(typed) == 0 || len(typed) > maxSeeds {
		return nil, fault.Invalid("seeds must hold from 1 to %d seeds", maxSeeds)
	}
	seen := map[string]bool{}
	for n, t := range typed {
		listed, err := correlate.ParseSeeds(fmt.Sprintf("seeds.%d.value", n), t.Type, t.Value)
		if err != nil {
			return nil, err
		}
		for _, s := range listed {
			if id := s.NodeID(); !seen[id] {
				seen[id], seeds = true, append(seeds, events.Seed{Type: s.Kind, Value: s.Value, NodeID: id})
			}
		}
	}
	if len(seeds) > maxSeeds {
		return nil, fault.Invalid("seeds must hold at most %d values in all", maxSeeds)
	}
	return seeds, nil
}

func titleOf(seeds []events.Seed) string {
	title := seeds[0].Value
	// A value is never cut, or the disclosure check would not know its start.
	if utf8.RuneCountInString(title) > longestInTitle {
		title = "A long " + seeds[0].Type
	}
	if len(seeds) > 1 {
		title += fmt.Sprintf(" and %d more", len(seeds)-1)
	}
	return title
}
