package rule

import (
	"context"
	"embed"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/platform/fault"
)

//go:embed starters
var starterBodies embed.FS

// starters are examples to read and adapt. A file's name is its rule's identity, so it must not change.
var starters = []struct{ file, engine, name, description, severity string }{
	{
		"download-piped-to-shell.yml", rules.YAML, "A download is piped into a shell",
		"curl or wget hands what it fetches straight to a shell.", "high",
	},
	{
		"scripted-malware.yml", rules.YAML, "Malware that uses a script interpreter",
		"An ingest brings malware, and a technique under T1059.", "medium",
	},
	{
		"lapsed-indicators.hy", rules.Hy, "Revoked indicators arrive",
		"A feed withdraws indicators, which may still be on a block list.", "informational",
	},
	{
		"malware-without-indicator.pl", rules.Prolog, "Malware that nothing indicates",
		"An ingest names malware, but gives no way to find it.", "low",
	},
}

// EnsureStarters saves each starter rule as a draft of the default tenant, once. One that was
// deleted stays deleted, and one whose engine is not installed waits for a start at which it is.
func (c *Commands) EnsureStarters(ctx context.Context) error {
	for _, s := range starters {
		id := commands.DerivedID(s.file, "starter rule")
		if r, err := c.folds.Load(ctx, events.RuleStream(id)); err != nil {
			return err
		} else if r.ID != "" {
			continue
		}
		body, err := starterBodies.ReadFile("starters/" + s.file)
		if err != nil {
			return err
		}
		err = c.create(ctx, auth.System(auth.DefaultTenant), id, Edit{
			Name: &s.name, Description: &s.description, Body: new(string(body)), Engine: &s.engine, Severity: &s.severity, Tags: &[]string{"starter"},
		})
		if err != nil && fault.KindOf(err) != fault.KindInvalid {
			return err
		}
	}
	return nil
}
