package workbench

import (
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/redteam/exercise"
)

// itemsJSON is a list that is not paged.
type itemsJSON[T any] struct {
	Items []T `json:"items"`
}

type coverJSON struct {
	TechniqueID   string             `json:"technique_id"`
	Name          string             `json:"name"`
	ActiveRules   []coveringRuleJSON `json:"active_rules" doc:"Those that name the technique or its parent"`
	LastAlertAt   *time.Time         `json:"last_alert_at" doc:"When an alert of a rule that names it was last opened or added to"`
	LastEmulation *emulationJSON     `json:"last_emulation" doc:"The latest that was conclusive; null outside tenant default"`
}

type coveringRuleJSON struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type emulationJSON struct {
	RunID      string    `json:"run_id"`
	Status     string    `json:"status" enum:"success,detected,blocked" doc:"success means that nothing detected it"`
	ExecutedAt time.Time `json:"executed_at"`
}

func (w *Workbench) readCoverage(c *api.Call, in struct {
	objectPath
	Format string `query:"format" default:"json" enum:"json,navigator" doc:"navigator gives a layer for the ATT&CK Navigator"`
},
) (out itemsJSON[coverJSON], _ error) {
	id, err := w.Queries.ObjectID(c, c.By.Tenant, in.ID)
	if err != nil {
		return out, err
	}
	name, covers, err := w.Queries.Coverage(c, c.By.Tenant, id)
	if err == nil && in.Format == "navigator" {
		c.Answer(c.Status, exercise.CoverLayer(name, covers))
	}
	out.Items = api.Map(covers, func(cover exercise.Cover) coverJSON {
		item := coverJSON{TechniqueID: cover.TechniqueID, Name: cover.Name, LastAlertAt: cover.LastAlertAt}
		item.ActiveRules = api.Map(cover.Rules, func(r exercise.CoveringRule) coveringRuleJSON { return coveringRuleJSON(r) })
		if s := cover.Emulation; s != nil {
			item.LastEmulation = &emulationJSON{s.RunID, s.Status, s.DecidedAt.UTC()}
		}
		return item
	})
	return out, err
}
