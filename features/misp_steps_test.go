package features

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"
)

func (w *world) StepsMISP(sc scenarioContext) {
	sc.Step(`^`+quoted+` sends version (\d+) of the MISP event (\d+) with `+quoted+`(?:, tagged `+quoted+`)?$`,
		func(by string, version, number int, attributes, tag string) {
			w.call(w.as(by), http.MethodPost, "/ingest", mispEvent(version, number, split(attributes), tag), http.StatusOK)
		})

	var flagged []string
	sc.Step(`^`+quoted+` sends each MISP export of the corpus, and nothing is rejected$`, func(by string) {
		paths, err := filepath.Glob(filepath.Join(w.inCorpus("misp", "export"), "*.json"))
		w.must(err)
		for _, path := range paths {
			body, err := os.ReadFile(path)
			w.must(err)
			w.expect(w.call(w.as(by), http.MethodPost, "/ingest", body, http.StatusOK), "rejected", 0)
			for _, a := range w.parse(body).at("Event.Attribute").list() {
				if a.at("to_ids").String() == "true" && slices.Contains([]string{"domain", "hostname"}, a.text("type")) {
					flagged = append(flagged, strings.ToLower(a.text("value")))
				}
			}
		}
	})
	sc.Step(`^`+quoted+` finds (\d+) objects of the type `+quoted+`$`, func(by string, count int, kind string) {
		w.expect(w.get(w.as(by), "/api/objects?type="+kind), "total", count)
	})
	sc.Step(`^`+quoted+` finds that the indicators of the corpus's flagged domains are live$`, func(by string) {
		w.require(len(flagged) > 0, "the corpus flags no domain")
		live := column(w.all(w.as(by), "/api/objects?live=true"), "object.name")
		for _, domain := range flagged {
			w.require(slices.Contains(live, domain), "%s is not live", domain)
		}
	})
}

// mispEvent takes each attribute as a domain, followed by "deleted" or "unflagged" if it is.
func mispEvent(version, number int, domains []string, tag string) object {
	const firstTimestamp = 1709287200
	var attributes []object
	for _, entry := range domains {
		domain, state, _ := strings.Cut(entry, " ")
		attributes = append(attributes, object{
			"uuid": uuid.NewSHA1(uuid.NameSpaceDNS, []byte(domain)).String(), "type": "domain", "value": domain,
			"to_ids": state != "unflagged", "deleted": state == "deleted", "timestamp": firstTimestamp,
		})
	}
	return object{"Event": object{
		"uuid": fmt.Sprintf("5a000000-0000-4000-8000-%012d", number), "info": "Invoice wave", "timestamp": firstTimestamp + version,
		"Attribute": attributes, "Tag": []object{{"name": tag}},
	}}
}
