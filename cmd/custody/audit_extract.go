package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/custody/custody/events/pack"
)

// tellExtract prints nothing of an extract until all of it is proved.
func (c *verifyCommand) tellExtract(p *pack.Pack, trust pack.Trust) error {
	told := newStory()
	r, err := p.VerifyExtract(trust, told.add)
	if errors.Is(err, pack.ErrNeedsWholePack) {
		return fmt.Errorf("%s was not checked: %w. Leave that flag out to verify the extract by itself", c.Pack, err)
	} else if err != nil {
		return c.doesNotVerify(err)
	}
	fmt.Printf("OK: %s is verified. It is an extract of %s, told here in the order of the log.\n\n", escape(c.Pack), counted(r.Events, "event"))
	for _, line := range told.lines {
		fmt.Println(line)
	}
	fmt.Println()

	about := "the value " + quoted(r.Scope.Value)
	if r.Scope.Subject != "" {
		about = word(r.Scope.Subject)
	}
	printFinding("Events", "%d of the log's %d, each proved against the root %s", r.Events, r.Tree.N, r.Tree.Hash)
	if tenants := slices.Sorted(maps.Keys(told.tenants)); len(tenants) > 0 {
		printFinding("Tenant", "%s", listed(tenants, func(string) bool { return true }, word))
	}
	printFinding("Asked for", "%s, up to TLP:%s", about, word(strings.ToUpper(r.Scope.TLP)))
	printFinding("Left out", "%s above that TLP, and %s naming another tenant",
		counted(r.Scope.LeftOut.AboveTLP, "event"), counted(r.Scope.LeftOut.OtherTenants, "event"))
	if r.Scope.LeftOut.Secrets > 0 {
		printFinding("", "%s that may hold a secret", counted(r.Scope.LeftOut.Secrets, "event"))
	}
	printFinding("Key", "%s", r.Key)
	if trust.Checkpoint != nil {
		printFinding("Checkpoint", "it is the one that you kept")
	} else if trust.Key == "" {
		printFinding("", "This is the extract's own key. Compare it with the one that you kept, or pass --key.")
	}
	printFinding("Not checked", "what was asked for and what was left out, which no signature covers")
	if trust.Checkpoint == nil {
		printFinding("", "a rewrite by the key's holder: that takes a whole pack, with an earlier checkpoint or a witness")
	}
	fmt.Println("\nAn extract proves that these events happened, not that no others did.")
	return nil
}
