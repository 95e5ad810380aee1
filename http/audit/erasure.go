package audit

import (
	"net/http"

	"github.com/custody/custody/commands/erasure"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/queries"
)

// Erasures holds what the route of erasures calls.
type Erasures struct {
	Queries  *queries.Queries
	Commands *erasure.Commands
}

// Mount adds the route to the API under /api.
func (e *Erasures) Mount(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/admin/erasures", Need: auth.AdminUsers, Status: http.StatusCreated, Unhurried: true,
		Tag: "Audit", Summary: "Erase the stored bytes of a sample with its findings, or of a batch of logs",
	}, e.erase)
}

type erasureRequestJSON struct {
	AnalysisID string `json:"analysis_id,omitempty" format:"uuid" byHandler:"format" doc:"Erases all the tenant's analyses of the same bytes, and all that they hold"`
	BatchID    string `json:"batch_id,omitempty" format:"uuid" byHandler:"format" doc:"Send either this or analysis_id"`
	Reason     string `json:"reason" maxLength:"2000" byHandler:"maxLength" doc:"It stays in the history, so it should not quote what is erased"`
}

type erasureJSON struct {
	ID     string `json:"id" format:"uuid"`
	Erased int    `json:"erased" doc:"How many blobs it gave up. One that something else names stays in the store"`
}

// erase answers once the bytes are gone.
func (e *Erasures) erase(c *api.Call, in struct{ Body erasureRequestJSON }) (none erasureJSON, _ error) {
	made, err := e.record(c, in.Body)
	if err != nil {
		return none, err
	}
	wait, cancel := c.UntilDraining()
	defer cancel()
	switch failure, err := e.Queries.AwaitErasure(wait, c.By.Tenant, made.JobID); {
	case err != nil:
		return none, fault.Unavailable(err,
			"the erasure %s is recorded and will be carried out, but cannot be awaited now: %s", made.ID, c.WhyNotAwaited(err))
	case failure != nil:
		return none, fault.Unavailable(nil, "the erasure %s is recorded, but its bytes are not all deleted yet: %s", made.ID, *failure)
	}
	return erasureJSON{ID: made.ID, Erased: made.Blobs}, nil
}

func (e *Erasures) record(c *api.Call, asked erasureRequestJSON) (erasure.Made, error) {
	switch {
	case (asked.AnalysisID == "") == (asked.BatchID == ""):
		return erasure.Made{}, fault.Invalid("send either analysis_id, to erase a sample, or batch_id, to erase logs")
	case asked.BatchID != "":
		return e.Commands.EraseBatch(c, c.By, asked.BatchID, asked.Reason)
	}
	return e.Commands.EraseSample(c, c.By, asked.AnalysisID, asked.Reason)
}
