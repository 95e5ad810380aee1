package queries

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/pack"
	"github.com/custody/custody/internal/casework/disclosure"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/jsonscan"
)

// withoutOtherTenants drops and counts the events that are another tenant's, or name one.
// An event cannot be redacted as the history's are, since its proof is of its bytes.
func (x *extraction) withoutOtherTenants(ctx context.Context, found []numberedEvent) ([]numberedEvent, error) {
	var labels []string
	for _, e := range found {
		if tagged, ok := e.Event.(events.SampleTagged); ok && tagged.TenantLabel != "" {
			labels = append(labels, stix.Printable(tagged.TenantLabel))
		}
	}
	if labels != nil {
		var err error
		labels, err = read(ctx, x.q, x.tenant, func(v view) ([]string, error) {
			return column[string](ctx, v, `SELECT DISTINCT label FROM unnest($1::text[]) AS label, tenant t
				WHERE t.id <> $2 AND lower(label) IN (lower(t.id), lower(t.name))`, labels, x.tenant)
		})
		if err != nil {
			return nil, err
		}
	}
	own := slices.DeleteFunc(found, func(e numberedEvent) bool {
		switch d := e.Event.(type) {
		case events.IngestDecided:
			return e.Tenant != x.tenant || d.OtherTenant != ""
		case events.TenantCreated:
			return e.Tenant != x.tenant || d.TenantID != x.tenant
		case events.SampleTagged:
			return e.Tenant != x.tenant || slices.Contains(labels, d.TenantLabel)
		}
		return e.Tenant != x.tenant
	})
	x.leftOut.OtherTenants += len(found) - len(own)
	return own, nil
}

// withoutSecrets drops and counts the settings of a source whose URL has a query, where many feeds take their key.
func (x *extraction) withoutSecrets(found []numberedEvent) []numberedEvent {
	kept := slices.DeleteFunc(found, func(e numberedEvent) bool {
		switch d := e.Event.(type) {
		case events.SourceCreated:
			return strings.Contains(d.URL, "?")
		case events.SourceUpdated:
			return strings.Contains(d.URL, "?")
		}
		return false
	})
	x.leftOut.Secrets += len(found) - len(kept)
	return kept
}

// workspace knows the names that are filed in the subject, if that is an investigation.
func (x *extraction) workspace() workspace {
	w := workspace{q: x.q, tenant: x.tenant}
	if id, err := uuid.Parse(x.subject); err == nil {
		w.investigation = id.String()
	}
	return w
}

// splitAtCeiling takes an event to be as high as the highest thing that it quotes: a value, a version of an object, or
// anything with a TLP that it names by its id.
func (x *extraction) splitAtCeiling(ctx context.Context, found []numberedEvent) (shown, above []numberedEvent, err error) {
	if len(found) == 0 {
		return nil, nil, nil
	}
	check, err := disclosure.New(ctx, x.workspace(), x.ceiling)
	if err != nil || check.PassesAll() {
		return found, nil, err
	}
	readings, ids := make([]disclosure.Reading, len(found)), make([][]string, len(found))
	for i, e := range found {
		readings[i], ids[i] = check.ReadObject(e.Data), idsIn(e.Data)
	}
	if err := check.Settle(ctx); err != nil {
		return nil, nil, err
	}
	highIDs, err := x.idsAbove(ctx, slices.Concat(ids...))
	if err != nil {
		return nil, nil, err
	}
	highVersions, err := x.versionsAbove(ctx, found)
	if err != nil {
		return nil, nil, err
	}
	for i, e := range found {
		namesHigher := slices.ContainsFunc(ids[i], func(id string) bool { return highIDs[id] })
		if namesHigher || highVersions[e.sequence] || recordedLevel(e.Event) > x.ceiling || check.Shows(readings[i]) {
			above = append(above, e)
		} else {
			shown = append(shown, e)
		}
	}
	return shown, above, nil
}

// idsIn returns the texts of an event that could be a STIX id or one of Custody's own.
func idsIn(data []byte) (ids []string) {
	jsonscan.EachString(data, func(content []byte, isName bool, _, _ int) {
		if text := string(content); !isName && (isUUID(text) || strings.Contains(text, "--")) {
			ids = append(ids, stix.Printable(text))
		}
	})
	return ids
}

// idsAbove returns those of the ids that name an object, an alert, a sample or a report above the ceiling.
// An alert is as high as its matches were, or as its indicator is now.
func (x *extraction) idsAbove(ctx context.Context, ids []string) (map[string]bool, error) {
	var own, objects []string
	for id := range setOf(ids) {
		if isUUID(id) {
			own = append(own, id)
		} else {
			objects = append(objects, id)
		}
	}
	type marked struct {
		ID, TLP, IndicatorID string
		Level                int16
	}
	found, err := askWorkspace(ctx, x.workspace(), func(v view) ([]marked, error) {
		return all[marked](ctx, v, `SELECT asked, m.* FROM unnest($1::text[]) AS asked, LATERAL (
			SELECT '', coalesce(indicator_id, ''), tlp FROM raised_alert WHERE id = asked::uuid AND tenant = $2
			UNION ALL SELECT tlp, '', 0::smallint FROM analysis WHERE id = asked::uuid AND tenant = $2
			UNION ALL SELECT tlp, '', 0::smallint FROM report WHERE id = asked::uuid OFFSET 0) m`, own, x.tenant)
	})
	if err != nil {
		return nil, err
	}
	for _, m := range found {
		objects = append(objects, m.IndicatorID)
	}
	objects, err = x.workspace().Above(ctx, x.ceiling, objects)
	above := setOf(objects)
	for _, m := range found {
		if above[m.IndicatorID] || max(stix.TLP(m.Level), levelNamed(m.TLP)) > x.ceiling {
			above[m.ID] = true
		}
	}
	return above, err
}

// versionsAbove returns the decisions whose own content is marked above the ceiling, however its object is marked now.
// One that the read models could not apply has no known level, and so is among them.
func (x *extraction) versionsAbove(ctx context.Context, found []numberedEvent) (map[int64]bool, error) {
	var decisions []int64
	for _, e := range found {
		if d, ok := e.Event.(events.IngestDecided); ok && d.Outcome != events.Rejected {
			decisions = append(decisions, e.sequence)
		}
	}
	above, err := askWorkspace(ctx, x.workspace(), func(v view) ([]int64, error) {
		return column[int64](ctx, v, `SELECT asked FROM unnest($1::bigint[]) AS asked WHERE coalesce((
			SELECT `+levelColumn+` > $2 FROM (
				SELECT own_level AS level, own_markings AS markings FROM arrival
				WHERE sequence = (SELECT version FROM arrival WHERE sequence = asked)) o), true)`, decisions, int16(x.ceiling))
	})
	return setOf(above), err
}

// recordedLevel is the highest TLP that an event itself gives to what it quotes.
func recordedLevel(e events.Event) (level stix.TLP) {
	switch d := e.(type) {
	case nil:
		return stix.Red
	case events.AlertOpened:
		return levelNamed(d.TLP)
	case events.AlertsMatched:
		for _, m := range d.Matches {
			level = max(level, levelNamed(m.TLP))
		}
	case events.ReportRequested:
		return levelNamed(d.TLP)
	case events.AnalysisJudged:
		for _, reason := range d.Reasons {
			level = max(level, levelNamed(reason.TLP))
		}
	}
	return level
}

func levelNamed(name string) stix.TLP {
	level, _ := stix.ParseTLP("tlp", name) // without one, it is none
	return level
}

func setOf[T comparable](all []T) map[T]bool {
	set := make(map[T]bool, len(all))
	for _, item := range all {
		set[item] = true
	}
	return set
}

// scope says how the events were chosen. What was asked for is withheld if it is itself above the ceiling.
// So is a value that only higher events tell of, such as a red sample's hash, which no object need hold.
func (x *extraction) scope(ctx context.Context, shown int) (pack.Scope, error) {
	scope := pack.Scope{Subject: x.subject, Tenant: x.tenant, TLP: x.ceiling.String(), LeftOut: x.leftOut}
	if x.subject == "" && shown == 0 && x.leftOut.AboveTLP > 0 {
		scope.Value = disclosure.Withheld
		return scope, nil
	}
	if x.subject != "" {
		above, err := x.workspace().Above(ctx, x.ceiling, []string{stix.Printable(x.subject)})
		if len(above) > 0 {
			scope.Subject = disclosure.Withheld
		}
		return scope, err
	}
	scope.Value = x.value.Text
	check, err := disclosure.New(ctx, x.workspace(), x.ceiling)
	if err == nil {
		err = check.RedactAll(ctx, &scope.Value)
	}
	return scope, err
}
