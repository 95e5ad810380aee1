package features

import (
	"fmt"
	"net/http"
)

// sendLogs names a domain that the sources list, and has a broken record.
func (r *replayWorker) sendLogs() {
	const record = `{"ts": %d, "_path": "dns", "query": %q}` + "\n"
	at := 1_700_000_000 + r.dice.IntN(1_000_000)
	body := fmt.Appendf(nil, record+record+"{\"ts\"\n", at, r.domain(), at+1, "www.always.example")
	r.keep("log batch", r.do(http.MethodPost, "/logs", body), "batch_id")
}
