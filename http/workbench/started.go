package workbench

// startedJSON is the answer of a route that starts a job.
type startedJSON struct {
	JobID string `json:"job_id" format:"uuid"`
}
