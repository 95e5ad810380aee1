package main

import (
	"github.com/custody/custody/http/taxii"
	"github.com/custody/custody/internal/platform/input"
)

func (app *application) wireTAXII(bodyBytes input.Size) {
	app.apis.TAXII = append(app.apis.TAXII, &taxii.TAXII{Queries: app.queries, Ingests: app.ingests, BodyBytes: bodyBytes})
}
