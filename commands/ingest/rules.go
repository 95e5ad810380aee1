package ingest

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/truncate"
)

// The codes of the warnings that the context rules give.
const (
	UnknownInvestigation   = "unknown_investigation"
	InvalidInvestigationID = "invalid_investigation_id"
	UnknownOrigin          = "unknown_origin"
	InvalidLinkType        = "invalid_link_type"
	ConfidenceStripped     = "confidence_stripped"
	ConfidenceClamped      = "confidence_clamped"
	InvalidConfidence      = "invalid_confidence"
	UnfiledByAnalyst       = "unfiled_by_analyst"
)

const (
	// aiCeiling is the most confidence that a link made by AI extraction may have.
	aiCeiling = 60
	// clipBytes is where a decision cuts what it quotes from its object.
	clipBytes = 1024
)

var uuidV4 = regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)

// Rules judge the objects of one request. They are pure: all that they know is passed in.
type Rules struct {
	Tenant  string
	Request events.IngestRequested
}

// Destination returns the investigation that Apply must be given for the object, if any.
func (r Rules) Destination(object *stix.Object) string {
	if !object.Get(stix.InvestigationProperty).Exists() {
		return r.Request.InvestigationID
	}
	if id := object.Text(stix.InvestigationProperty); uuidV4.MatchString(id) {
		return id
	}
	return ""
}

// Apply returns the decision on an object, and the object as it is to be kept.
// The rules are independent, so one object can earn several warnings.
func (r Rules) Apply(object *stix.Object, destination investigation.Investigation) (events.IngestDecided, *stix.Object) {
	j := judgement{Rules: r, object: object, stamped: object.Get(stix.InvestigationProperty).Exists()}
	j.ObjectID, j.Outcome, j.Claimed = clip(object.ID()), events.Unfiled, claims(object)

	origin, knownOrigin := j.origin()
	reachable := j.investigation(destination)
	linkType := j.linkType(destination)
	confidence := j.confidence()
	if !knownOrigin || !reachable {
		return j.IngestDecided, j.object
	}
	if chosen, decided := destination.Decided(object.ID()); decided {
		linkType = chosen
		if chosen == "" {
			j.warn(UnfiledByAnalyst, "an analyst took this object out of the investigation, so it stays out")
			return j.IngestDecided, j.object
		}
	}
	j.Outcome = events.Filed
	j.Link = &events.Link{InvestigationID: destination.ID, Origin: string(origin), LinkType: string(linkType), Confidence: confidence}
	return j.IngestDecided, j.object
}

type judgement struct {
	Rules
	events.IngestDecided
	object *stix.Object
	// stamped is set if the object names an investigation itself, and does not rely on the request's.
	stamped bool
}

// origin is rule 3. An unknown origin is kept for the auditor, but is never filed by itself.
func (j *judgement) origin() (stix.Origin, bool) {
	origin, known := j.object.Origin()
	switch {
	case known:
	case j.object.Get(stix.OriginProperty).Exists():
		j.warn(UnknownOrigin, stix.OriginProperty+
			" must be exactly one of sandbox, sensor, redteam, platform, external; the object is not filed")
	default:
		j.warn(UnknownOrigin, stix.OriginProperty+" is required beside any other context property; the object is not filed")
	}
	return cmp.Or(origin, stix.External), known
}

// investigation is rule 2. Another tenant's investigation reads exactly as an unknown one.
func (j *judgement) investigation(destination investigation.Investigation) (reachable bool) {
	switch named := j.Destination(j.object); {
	case named == "" && !j.stamped:
		return false
	case named == "":
		j.warn(InvalidInvestigationID,
			stix.InvestigationProperty+" must be exactly a lower-case UUID v4; it was removed and the object is not filed")
	case destination.Lives() && destination.Tenant == j.Tenant:
		return true
	case !j.stamped:
		j.warn(UnknownInvestigation, "the investigation was deleted during the ingest; the object is not filed")
		return false
	default:
		if destination.Lives() {
			j.OtherTenant = destination.Tenant
		}
		j.warn(UnknownInvestigation,
			stix.InvestigationProperty+" names no investigation of this tenant; it was removed and the object is not filed")
	}
	j.strip(stix.InvestigationProperty)
	return false
}

// linkType is rule 4. A user who may not update an investigation can only suggest to it.
func (j *judgement) linkType(destination investigation.Investigation) stix.LinkType {
	linkType := stix.LinkType(j.object.Text(stix.LinkTypeProperty))
	switch claimed := j.object.Get(stix.LinkTypeProperty).Exists(); {
	case !claimed && j.stamped:
		linkType = stix.Inferred
	case !claimed:
		linkType = stix.Confirmed
	case !slices.Contains(stix.LinkTypes(), linkType):
		j.warn(InvalidLinkType, stix.LinkTypeProperty+" must be exactly one of confirmed, inferred, suggested; it counts as suggested")
		return stix.Suggested
	}
	if user := j.Request.OnlyOwnOf; user != "" && !destination.IsOwn(user) {
		return stix.Suggested
	}
	return linkType
}

// confidence is rules 5 and 6. The credential says who the producer is, never the object.
func (j *judgement) confidence() *int {
	claim := j.object.Get(stix.ConfidenceProperty)
	if !claim.Exists() {
		return nil
	}
	n, isNumber := claim.Number()
	switch producer := auth.Producer(j.Request.Producer); {
	case producer != auth.AI && producer != auth.Platform:
		j.warn(ConfidenceStripped, stix.ConfidenceProperty+" may not be set by an add-on; it was removed")
	case producer == auth.AI && isNumber && n > aiCeiling:
		j.warn(ConfidenceClamped, stix.ConfidenceProperty+" from AI extraction is at most 60; it was set to 60")
		j.object = j.object.With(stix.ConfidenceProperty, []byte(strconv.Itoa(aiCeiling)))
		return new(aiCeiling)
	case isNumber && n >= 0 && n <= 100 && n == math.Trunc(n):
		return new(int(n))
	default:
		j.warn(InvalidConfidence, stix.ConfidenceProperty+" must be an integer from 0 to 100; it was removed")
	}
	j.strip(stix.ConfidenceProperty)
	return nil
}

func (j *judgement) warn(code, message string) {
	j.Warnings = append(j.Warnings, events.Warning{Code: code, Message: message})
}

func (j *judgement) strip(property string) {
	j.object, j.Stripped = j.object.Without(property), append(j.Stripped, property)
}

func claims(object *stix.Object) *events.Claims {
	claim := func(property string) string {
		value := object.Get(property)
		if text, ok := value.Text(); ok && text != "" {
			return clip(text)
		}
		return clip(string(value.Raw()))
	}
	all := events.Claims{
		InvestigationID: claim(stix.InvestigationProperty), Origin: claim(stix.OriginProperty),
		LinkType: claim(stix.LinkTypeProperty), Confidence: claim(stix.ConfidenceProperty),
	}
	if all == (events.Claims{}) {
		return nil
	}
	return &all
}

func clip(text string) string {
	return truncate.Bytes(text, clipBytes)
}
