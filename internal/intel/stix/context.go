package stix

import (
	"slices"

	"github.com/custody/custody/internal/platform/truncate"
)

// The context properties, which tie an object to an investigation. Their values are matched exactly.
const (
	InvestigationProperty = "x_platform_investigation_id"
	OriginProperty        = "x_platform_investigation_origin"
	LinkTypeProperty      = "x_platform_investigation_link_type"
	ConfidenceProperty    = "x_platform_correlation_confidence"
)

// Origin is the kind of tool that produced an object.
type Origin string

// The origins.
const (
	Sandbox  Origin = "sandbox"
	Sensor   Origin = "sensor"
	RedTeam  Origin = "redteam"
	Platform Origin = "platform"
	External Origin = "external"
)

// Origins lists every origin.
func Origins() []Origin { return []Origin{Sandbox, Sensor, RedTeam, Platform, External} }

// LinkType says how sure a link to an investigation is.
type LinkType string

// The link types.
const (
	Suggested LinkType = "suggested"
	Inferred  LinkType = "inferred"
	Confirmed LinkType = "confirmed"
)

// LinkTypes lists every link type, weakest first.
func LinkTypes() []LinkType { return []LinkType{Suggested, Inferred, Confirmed} }

// AtLeast reports whether l is as sure as other, or surer.
func (l LinkType) AtLeast(other LinkType) bool {
	return slices.Index(LinkTypes(), l) >= slices.Index(LinkTypes(), other)
}

// Origin returns the origin that the object claims, which is empty for one without context
// properties. It is not known if it is outside the list, or missing beside another context property.
func (o *Object) Origin() (origin Origin, known bool) {
	if claim := o.Get(OriginProperty); claim.Exists() {
		text, _ := claim.Text()
		if slices.Contains(Origins(), Origin(text)) {
			return Origin(text), true
		}
		return "", false
	}
	return "", !o.Get(InvestigationProperty).Exists() && !o.Get(LinkTypeProperty).Exists() && !o.Get(ConfidenceProperty).Exists()
}

// maxKindBytes is the longest type that STIX allows.
const maxKindBytes = 250

// Kind is the object's type as lists show and filter it: printable, and short enough to index.
func (o *Object) Kind() string {
	return truncate.Bytes(Printable(o.Type()), maxKindBytes)
}
