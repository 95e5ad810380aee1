package taxii

import (
	"strings"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/queries"
)

const workspaceAlias = "workspace"

func workspaceID(by auth.Principal) string { return commands.DerivedID(by.Tenant, workspaceAlias) }

// InCollection is embedded in the input of a collection's routes.
type InCollection struct {
	Collection string `path:"collection" doc:"A collection's id, or workspace"`
}

// investigation returns the id of the one that is meant, or "" for the workspace. For a key there is no other collection.
func (in InCollection) investigation(by auth.Principal) (string, error) {
	id, err := input.UUID("collection", in.Collection)
	switch {
	case strings.EqualFold(strings.TrimSpace(in.Collection), workspaceAlias) || id == workspaceID(by):
		return "", nil
	case err != nil || by.Kind == auth.KindKey:
		return "", fault.NotFound("no such collection")
	}
	return id, nil
}

type collectionJSON struct {
	ID          string   `json:"id"`
	Title       string   `json:"title"`
	Description string   `json:"description,omitempty"`
	Alias       string   `json:"alias,omitempty"`
	CanRead     bool     `json:"can_read"`
	CanWrite    bool     `json:"can_write"`
	MediaTypes  []string `json:"media_types"`
}

type collectionsJSON struct {
	Collections []collectionJSON `json:"collections"`
}

func mayAdd(by auth.Principal) bool {
	return by.HasScope(auth.ScopeIngest) || by.Can(auth.ObjectIngest)
}

func collectionOf(by auth.Principal, c queries.Collection) collectionJSON {
	return collectionJSON{
		ID: c.ID, Title: c.Title, Description: c.Description, MediaTypes: []string{stixType + "2.1", stixType + "2.0"},
		CanRead: true, CanWrite: mayAdd(by) && (c.Own || by.Can(auth.InvestigationUpdateAny)),
	}
}

func workspaceOf(by auth.Principal) collectionJSON {
	c := collectionOf(by, queries.Collection{
		ID: workspaceID(by), Title: "Workspace", Description: "Every object, filed or not", Own: true,
	})
	c.Alias = workspaceAlias
	return c
}

func (t *TAXII) collections(c *api.Call, _ api.None) (collectionsJSON, error) {
	investigations, err := t.Queries.Collections(c, c.By)
	all := []collectionJSON{workspaceOf(c.By)}
	for _, investigation := range investigations {
		all = append(all, collectionOf(c.By, investigation))
	}
	return collectionsJSON{all}, err
}

func (t *TAXII) collection(c *api.Call, in InCollection) (collectionJSON, error) {
	id, err := in.investigation(c.By)
	if err != nil || id == "" {
		return workspaceOf(c.By), err
	}
	investigation, err := t.Queries.Collection(c, c.By, id)
	return collectionOf(c.By, investigation), err
}
