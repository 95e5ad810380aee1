package queries

import (
	"context"
	"slices"
	"strings"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/storage/rowkey"
)

// Name is what a person calls the thing with an id.
type Name struct{ ID, Kind, Name string }

// nameSource is where one kind keeps its names, and which of its rows the caller may read.
type nameSource struct {
	kind, id, name, from string
	readable             filter
}

func nameSources(by auth.Principal) []nameSource {
	var tenant, users, investigations filter
	tenant.and("tenant = ?", by.Tenant)
	users.and("tenant = ? OR ?", by.Tenant, by.RunsInstallation())
	readableBy(&investigations, by)
	sources := []nameSource{
		{"user", "id", "username", "account", users},
		{"investigation", "i.id", "i.title", "investigation i", investigations},
		{"report", "r.id", "r.title", reportsWithInvestigation, investigations},
		{"alert", "id", "title", "raised_alert", tenant},
		{"source", "id", "name", "source", tenant},
	}
	if by.Can(auth.RuleRead) {
		sources = append(sources, nameSource{"rule", "r.id", "name", newestVersions, tenant})
	}
	if by.Can(auth.SampleRead) {
		sources = append(sources, nameSource{"analysis", "id", "coalesce(nullif(name, ''), sha256)", "analysis", tenant})
	}
	if by.Can(auth.RedTeamRead) && by.Tenant == auth.DefaultTenant {
		sources = append(sources, nameSource{"scenario", "id", "name", "scenario", filter{}})
	}
	return sources
}

// Names returns those of the ids that the caller may read, once each and in the order asked. The rest are left out.
func (q *Queries) Names(ctx context.Context, by auth.Principal, ids []string) ([]Name, error) {
	uuids := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !isUUID(strings.ToLower(id)) })
	found, err := read(ctx, q, by.Tenant, func(v view) ([]Name, error) {
		names, err := all[Name](ctx, v, `SELECT a.id, 'object', a.label FROM unnest($1::uuid[]) AS asked (key), `+objectOf("asked.key")+`,
			LATERAL (SELECT id, label FROM arrival WHERE sequence = o.version OFFSET 0) a`, rowkey.All(by.Tenant, ids))
		if err != nil || len(uuids) == 0 {
			return names, err
		}
		for _, s := range nameSources(by) {
			f := filter{slices.Clone(s.readable.conditions), slices.Clone(s.readable.args)}
			f.and(s.id+" = ANY (?::text[]::uuid[])", uuids)
			ofKind, err := all[Name](ctx, v, "SELECT "+s.id+"::text, '"+s.kind+"', "+s.name+" FROM "+s.from+f.where(), f.args...)
			if err != nil {
				return nil, err
			}
			names = append(names, ofKind...)
		}
		return names, nil
	})
	byID := map[string]Name{}
	for _, name := range found {
		byID[strings.ToLower(name.ID)] = name
	}
	var ordered []Name
	for _, id := range ids {
		if name, ok := byID[strings.ToLower(id)]; ok {
			ordered = append(ordered, name)
			delete(byID, strings.ToLower(id))
		}
	}
	return ordered, err
}
