package siem

import (
	"context"
	"net/url"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/opensearch"
	"github.com/custody/custody/internal/detection/sighting"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/outbound"
)

// Tables are what a sweep reads of the read models.
type Tables interface {
	// SIEMIDs returns a tenant's, oldest first.
	SIEMIDs(ctx context.Context, tenant string) ([]string, error)
}

// Searcher lets sweeps ask the SIEMs.
type Searcher struct {
	SIEMs  *Commands
	Tables Tables
	Client *outbound.Client
}

// OfTenant returns a tenant's SIEMs, in the order in which they were added.
func (s Searcher) OfTenant(ctx context.Context, tenant string) (found []sighting.SIEM, _ error) {
	ids, err := s.Tables.SIEMIDs(ctx, tenant)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		loaded, err := s.SIEMs.folds.Load(ctx, events.SIEMStream(id))
		if err != nil {
			return nil, err
		}
		if loaded.SIEMID != "" {
			found = append(found, sighting.SIEM{ID: id, Name: loaded.Name, Search: s.searchOf(loaded)})
		}
	}
	return found, nil
}

func (s Searcher) searchOf(of siem) func(context.Context, sighting.Question) (sighting.Answer, error) {
	return func(ctx context.Context, q sighting.Question) (_ sighting.Answer, err error) {
		cluster := opensearch.Cluster{Client: s.Client, Tenant: of.tenant, Index: of.Index, TimeField: of.TimeField}
		if cluster.URL, err = url.Parse(of.URL); err != nil {
			return sighting.Answer{}, err
		}
		if cluster.Credential, err = s.SIEMs.credential(ctx, of); err != nil {
			return sighting.Answer{}, fault.Unavailable(err, "its credential cannot be read")
		}
		return cluster.Search(ctx, q)
	}
}

func (c *Commands) credential(ctx context.Context, of siem) (credential outbound.Credential, _ error) {
	if of.Credential == "" {
		return credential, nil
	}
	secret, err := c.blobs.GetSecret(ctx, of.Credential)
	if err == nil {
		err = json.Unmarshal(secret, &credential)
	}
	return credential, err
}
