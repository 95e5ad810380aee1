package features

import (
	"maps"
	"net/http"
	"strings"

	"github.com/google/uuid"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// property is the name on the wire of a context property.
func (w *world) property(spoken string) string {
	name := map[string]string{
		"investigation": "x_platform_investigation_id",
		"origin":        "x_platform_investigation_origin",
		"link type":     "x_platform_investigation_link_type",
		"confidence":    "x_platform_correlation_confidence",
	}[spoken]
	w.require(name != "", "no context property is called %q", spoken)
	return name
}

func (w *world) StepsIngestRules(sc scenarioContext) {
	sc.Step(`^an indicator stamped with (.+)$`, func(stamp string) { w.parcel = bundleOf(w.stamped(indicator(), stamp)) })
	sc.Step(`^a grouping stamped with (.+), and its unstamped indicator$`, func(stamp string) {
		member := indicator()
		w.parcel = bundleOf(w.stamped(dated("grouping", "context", "investigation-context", "object_refs", []string{idOf(member)}), stamp), member)
	})
	sc.Step(`^it reads back without its (.+)$`, func(properties string) {
		want := maps.Clone(w.parcel.first())
		for spoken := range strings.SplitSeq(properties, " and ") {
			delete(want, w.property(spoken))
		}
		w.expect(w.get(w.reader(), objectPath(w.parcel.id())), "object", want)
	})
	sc.Step(`^it reads back with confidence (\d+), which the evidence shows$`, func(confidence int) {
		want := maps.Clone(w.parcel.first())
		want[w.property("confidence")] = confidence
		w.expect(w.evidenceOf(w.parcel.id()), "object", want, "stix_confidence", confidence)
	})
	sc.Step(`^a (warning|notice) names the object and the investigation$`, func(level string) { w.logged(level) })
	sc.Step(`^a (warning|notice) also names the origin `+quoted+`(?: and the confidence (\d+))?$`, func(level, origin, confidence string) {
		w.expect(w.logged(level), "origin", origin)
		if confidence != "" {
			w.expect(w.logged(level), "claimed_confidence", confidence)
		}
	})
	sc.Step(`^a warning names both tenants$`, func() {
		w.expect(w.logged("warning"), "source_tenant", w.tenant(""), "target_tenant", w.investigation.owner.tenant)
	})
	sc.Step(`^nothing is logged about it$`, func() {
		w.require(len(w.server.Log.Find("object_id", w.parcel.id())) == 0, "logged: %v", w.server.Log.Find("object_id", w.parcel.id()))
	})
	sc.Step(`^the receipt does not name tenant `+quoted+`$`, func(tenant string) {
		w.require(!strings.Contains(w.receipt.String(), w.tenant(tenant)), "the receipt is %s", w.receipt)
	})
	sc.Step(`^the published schema (accepts|refuses) it$`, w.judgeBySchema)
}

// stamped adds context properties, spoken as in: the investigation, origin "sensor", confidence 80.
func (w *world) stamped(o object, stamp string) object {
	for _, part := range split(stamp) {
		switch part {
		case "the investigation":
			o[w.property("investigation")] = w.investigation.id
		case "the investigation in capitals":
			o[w.property("investigation")] = strings.ToUpper(w.investigation.id)
		case "an investigation that never was":
			o[w.property("investigation")] = uuid.NewString()
		default:
			space := strings.LastIndex(part, " ")
			o[w.property(part[:space])] = w.parse([]byte(part[space:])).raw
		}
	}
	return o
}

// logged waits for the parcel's log entry, which may be written after the receipt.
func (w *world) logged(level string) value {
	w.eventually("a log entry about the object", func() bool { return len(w.server.Log.Find("object_id", w.parcel.id())) > 0 })
	entry := value{object(w.server.Log.Find("object_id", w.parcel.id())[0])}
	w.expect(entry, "logger", "ingest.context", "level", strings.ToUpper(level), "investigation_id", w.parcel.first()[w.property("investigation")])
	return entry
}

func (w *world) judgeBySchema(verdict string) {
	const name = "urn:custody:context"
	compiler := jsonschema.NewCompiler()
	w.must(compiler.AddResource(name, w.call(w.as("nobody"), http.MethodGet, "/schemas/investigation-context/v1", nil, http.StatusOK).raw))
	schema, err := compiler.Compile(name)
	w.must(err)
	err = schema.Validate(w.parcel.first())
	w.require((err == nil) == (verdict == "accepts"), "the schema's verdict is %v", err)
}
