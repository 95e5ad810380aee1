package features

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/cucumber/godog"
)

func (w *world) StepsFormats(sc scenarioContext) {
	sc.Step(`^a file that reads:$`, func(text *godog.DocString) { w.parcel = parcel{body: []byte(text.Content + "\n")} })
	sc.Step(`^the lines '(.*)'$`, func(text string) { w.parcel = parcel{body: []byte(strings.ReplaceAll(text, "⏎", "\r\n"))} })
	sc.Step(`^`+quoted+` uploads it with `+quoted+`( into the investigation)?$`, func(by, query, filed string) {
		if filed != "" {
			query += "&investigation_id=" + w.investigation.id
		}
		w.receipt = w.act(w.as(by), http.MethodPost, "/ingest?"+query, w.parcel.body)
	})
	sc.Step(`^entry (\d+) is told `+quoted+`, naming `+quoted+`$`, func(index int, code, cause string) {
		warning := w.receipt.at(fmt.Sprintf("objects.%d.warnings.0", index))
		w.expect(warning, "code", code)
		w.require(strings.Contains(warning.text("message"), cause), "the warning is %s", warning)
	})
	sc.Step(`^`+quoted+` finds that the entries are:$`, func(by string, table *godog.Table) {
		w.succeeds()
		entries, want := w.receipt.at("objects").list(), rows(table)
		w.require(len(entries) == len(want), "the receipt is %s", w.receipt)
		for i, entry := range entries {
			stored := w.get(w.as(by), objectPath(entry.text("id")))
			for path, text := range want[i] {
				w.require(stored.text(path) == text, "%s is not %s in %s", path, text, stored)
			}
		}
	})
}
