package scenario

import (
	"context"
	"fmt"
	"strings"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/truncate"
	"github.com/custody/custody/internal/redteam/emulate"
	"github.com/custody/custody/internal/redteam/exercise"
)

// Feed is what one source gave. ScenarioID is empty if the catalogue has none of its techniques.
type Feed struct{ ID, ScenarioID string }

// Feed records a source and makes its scenario. It returns nil if the source, with these techniques, is known.
func (c *Commands) Feed(ctx context.Context, by auth.Principal, source exercise.Source) (*Feed, error) {
	feed := &Feed{ID: commands.DerivedID(source.ID+" "+strings.Join(source.TechniqueIDs, ","), "feed")}
	name := truncate.BytesReplacingInvalid(source.Name, maxName)
	first := []events.Event{events.FeedIngested{
		FeedID: feed.ID, Name: name, SourceType: source.Type, SourceID: source.ID, TechniqueIDs: source.TechniqueIDs,
	}}
	if runnable, unsupported := emulate.Plan(source.TechniqueIDs); len(runnable) > 0 {
		feed.ScenarioID = scenarioOf(feed.ID)
		first = append(first, events.ScenarioCreated{
			ScenarioID: feed.ScenarioID, FeedID: feed.ID, Name: name, TechniqueIDs: runnable, Unsupported: unsupported,
			Description: fmt.Sprintf("From the %s %s. The catalogue stands in for %d of its %d techniques.",
				strings.ReplaceAll(source.Type, "-", " "), name, len(source.TechniqueIDs)-len(unsupported), len(source.TechniqueIDs)),
		})
	}
	if made, err := c.createIfAbsent(ctx, by, scenarioOf(feed.ID), first...); !made {
		return nil, err
	}
	return feed, nil
}

func scenarioOf(feedID string) string { return commands.DerivedID(feedID, "scenario") }
