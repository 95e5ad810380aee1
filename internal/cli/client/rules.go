package client

import (
	"context"
	"fmt"
	"net/http"
)

// Imported is what became of the files of a rule set.
type Imported struct {
	Created   int `json:"created"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
	Failed    int `json:"failed"`
	Promoted  int `json:"promoted"`
	// Problems are those of the first 1,000 files that failed.
	Problems []struct {
		Path    string `json:"path"`
		Line    int    `json:"line,omitzero"`
		Message string `json:"message"`
	} `json:"problems"`
}

// ImportRules sends a zip or a tar.gz of Sigma files, and waits until they are saved.
func (c Client) ImportRules(ctx context.Context, archive []byte, promote bool) (imported Imported, _ error) {
	var started struct {
		JobID string `json:"job_id"`
	}
	if err := c.uploading().Call(ctx, http.MethodPost, fmt.Sprint("/api/rules/import?promote=", promote), archive, &started); err != nil {
		return imported, err
	}
	err := c.AwaitJob(ctx, started.JobID, &imported)
	return imported, err
}
