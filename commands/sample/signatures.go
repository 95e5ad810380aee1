package sample

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/samples/yara"
)

// scanAtIntake scans with the operator's rules and with the tenant's active ones. If any
// gives no verdict the stage has failed, and yet has the matches of the others.
func (e Engines) scanAtIntake(ctx context.Context, tenant, path string, s *events.SampleAccepted) (matches []yara.Match) {
	s.Signatures, matches = e.scan(ctx, e.Signatures, path, s.Name)
	if e.ActiveRules == nil {
		return matches
	}
	own, err := e.ActiveRules.Scan(ctx, tenant, path, s.Name)
	if err != nil {
		e.Logger.Warn("a scan with a tenant's YARA rules failed", "tenant", tenant, "error", err)
		own.Failures = append(own.Failures, "the scan with the active rules failed; the server's log has the cause")
	}
	stage := s.Signatures.Stage
	if len(own.Failures) > 0 {
		stage = stageFailed(errors.New(cmp.Or(stage.Reason, strings.Join(own.Failures, "; "))))
	}
	matches = yara.Ranked(slices.Concat(matches, own.Matches))
	s.Signatures, s.RuleHits = signaturesOf(stage, matches), nil
	for _, rule := range own.Matched {
		s.RuleHits = append(s.RuleHits, events.SampleRuleHit{RuleID: rule.ID, Version: rule.Version})
	}
	return matches
}

func signaturesOf(stage events.Stage, matches []yara.Match) events.Signatures {
	found := events.Signatures{Stage: stage, Alarming: slices.ContainsFunc(matches, yara.Match.Alarming)}
	for _, match := range matches {
		found.Rules = append(found.Rules, match.Rule)
	}
	return found
}
