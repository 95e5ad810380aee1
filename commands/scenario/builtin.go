package scenario

import (
	"context"
	"slices"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/redteam/emulate"
)

// builtInFeed is the feed of every scenario that no intelligence gave.
func builtInFeed() string { return commands.DerivedID("built-in", "feed") }

// EnsureStarters makes the built-in feed and the three starter scenarios, once.
func (c *Commands) EnsureStarters(ctx context.Context) error {
	by := auth.System(auth.DefaultTenant)
	feed := events.FeedIngested{FeedID: builtInFeed(), Name: "Built in", SourceType: "built-in"}
	if _, err := c.createIfAbsent(ctx, by, scenarioOf(feed.FeedID), feed); err != nil {
		return err
	}
	for _, s := range slices.Backward([]events.ScenarioCreated{
		{
			Name: "Host discovery", Description: "What an intruder asks of a host in the first minute. Needs no gate.",
			TechniqueIDs: []string{"T1082", "T1033", "T1057", "T1083", "T1518", "T1124"},
		},
		{
			Name: "Network and account discovery", Description: "A look at interfaces, connections, a service, accounts and groups. Needs no gate.",
			TechniqueIDs: []string{"T1016", "T1049", "T1046", "T1087.001", "T1069.001"},
		},
		{
			Name: "Collect and exfiltrate decoys", Description: "Searches and packs decoys, sends a marker over loopback, and cleans up. Needs all three gates.",
			TechniqueIDs: []string{"T1059.004", "T1552.001", "T1560.001", "T1071.001", "T1041", "T1070.004"},
		},
	}) {
		s.ScenarioID, s.FeedID = commands.DerivedID(s.Name, "starter scenario"), feed.FeedID
		if _, err := c.createIfAbsent(ctx, by, s.ScenarioID, s); err != nil {
			return err
		}
	}
	return nil
}

// ForProbe returns the one-technique scenario that all probes of a technique share, as it was first made.
// It is of the technique's stand-in, or else of the technique itself, whose step then says that it cannot run.
func (c *Commands) ForProbe(ctx context.Context, by auth.Principal, techniqueID string) (events.ScenarioCreated, error) {
	s := events.ScenarioCreated{
		ScenarioID: commands.DerivedID(techniqueID, "probe scenario"), FeedID: builtInFeed(),
		Name: "Probe of " + techniqueID, Description: "Made by the first probe of this technique.",
		TechniqueIDs: append(emulate.StandIns(techniqueID), techniqueID)[:1],
	}
	_, err := c.createIfAbsent(ctx, by, s.ScenarioID, s)
	return s, err
}
