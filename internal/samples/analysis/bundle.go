package analysis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/intel/stix/pattern"
)

// The confidence of the malware and its indicators, with evidence of malice and without.
const (
	maliciousConfidence = 85
	unprovenConfidence  = 10
)

// Bundle is a STIX bundle.
type Bundle struct {
	Type, ID string
	// SpecVersion is not standard on a bundle, so a strict one has none.
	SpecVersion string
	Objects     []jsontext.Value
}

// NewBundle returns the [Objects] of an analysis as a bundle. The same record and tag give the same bundle.
func NewBundle(r Record, found Findings, tag Tag, strict bool) Bundle {
	bundle := Bundle{Type: "bundle", ID: author.ID("bundle", r.ID, tag.InvestigationID)}
	if !strict {
		bundle.SpecVersion = "2.1"
	}
	for _, object := range Objects(r, found, tag) {
		bundle.Objects = append(bundle.Objects, object.JSON())
	}
	return bundle
}

// Objects returns an analysis whose last stage has ended as STIX, stamped with the tag if that is not zero.
// The same record gives the same objects. Behaviour is never invented: without a detonation there is none.
func Objects(r Record, found Findings, tag Tag) []author.Object {
	b := builder{record: r, seen: map[string]bool{}, proven: r.Verdict == Malicious || r.Alarming || found.Behaviour.Malicious}
	b.level = b.levelSoFar()

	file := b.add(Member{
		SHA256: r.SHA256, SHA1: r.SHA1, MD5: r.MD5, SSDeep: r.SSDeep, TLSH: r.TLSH, Name: r.Name, MIME: r.MIME, Size: r.Size,
	}.object())
	b.malware = b.add(b.asJudged(author.New(MalwareID(r.ID), r.SubmittedAt)).With("name", b.name()).
		With("confidence", confidence(b.level == Malicious)).With("is_family", false).
		With("malware_types", []string{"unknown"}).With("sample_refs", []string{file}).
		With("description", b.describeVerdict(found)))
	b.addIndicator("SHA-256 of "+b.name(), "[file:hashes.'SHA-256' = "+pattern.Quote(r.SHA256)+"]")

	for _, id := range techniques(found) {
		b.addRelationship(b.malware, "uses", b.add(author.Technique(id)))
	}
	observed := b.addBehaviour(found.Behaviour)
	verdict := b.asJudged(b.newObject("malware-analysis")).With("product", "custody").
		With("result", b.result()).With("sample_ref", file).
		With("submitted", author.Timestamp(r.SubmittedAt)).With("analysis_sco_refs", observed).With("modules", b.modules())
	if r.StartedAt != nil && r.EndedAt != nil {
		verdict.With("analysis_started", author.Timestamp(*r.StartedAt)).With("analysis_ended", author.Timestamp(*r.EndedAt))
	}
	b.addRelationship(b.add(verdict), "analysis-of", b.malware)
	b.addContent(file, found)
	return b.groupWithContext(tag, found.TLP)
}

// MalwareID is the id of the malware object that stands for an analysis's sample.
func MalwareID(analysisID string) string { return author.ID("malware", analysisID) }

type builder struct {
	record Record
	// level is the verdict's. Proven says that an engine found this very file malicious, which alone makes its hash live:
	// a verdict that rests on an indicator must not outlast it.
	level   string
	proven  bool
	malware string
	objects []author.Object
	seen    map[string]bool
}

func (b *builder) name() string { return cmp.Or(b.record.Name, b.record.SHA256) }

// newObject begins an object that is this analysis's own.
func (b *builder) newObject(kind string, identity ...string) author.Object {
	return author.New(author.ID(kind, append(identity, b.record.ID)...), b.record.SubmittedAt)
}

func (b *builder) add(object author.Object) (id string) {
	if id = object.ID(); !b.seen[id] {
		b.seen[id], b.objects = true, append(b.objects, object)
	}
	return id
}

func (b *builder) addRelationship(source, relation, target string) {
	b.add(author.Relationship(author.ID("relationship", source, relation, target), b.record.SubmittedAt,
		source, relation, target))
}

// levelSoFar is the verdict's, or without a recorded one what the first release would have said.
func (b *builder) levelSoFar() string {
	switch {
	case b.proven:
		return Malicious
	case b.record.Judging.LevelAt != nil:
		return b.record.Judging.Level
	case b.record.Verdict == Suspicious:
		return Suspicious
	}
	return NothingFound
}

// asJudged dates an object that states the verdict, so that each change of level gives a newer version.
func (b *builder) asJudged(object author.Object) author.Object {
	if at := b.record.Judging.LevelAt; at != nil && at.After(b.record.SubmittedAt) {
		object.With("modified", author.Timestamp(*at))
	}
	return object
}

func confidence(malicious bool) int {
	if malicious {
		return maliciousConfidence
	}
	return unprovenConfidence
}

func (b *builder) addIndicator(name, stixPattern string) {
	kind := "unknown"
	if b.proven {
		kind = "malicious-activity"
	}
	b.addRelationship(b.add(b.newObject("indicator", stixPattern).With("confidence", confidence(b.proven)).With("name", name).
		With("indicator_types", []string{kind}).
		With("pattern", stixPattern).With("pattern_type", "stix").
		With("valid_from", author.Timestamp(b.record.SubmittedAt))), "indicates", b.malware)
}

func (b *builder) result() string {
	if b.level == Malicious || b.level == Suspicious {
		return b.level
	}
	return "unknown"
}

// describeVerdict says in words what the verdict rests on, since the type alone reads as an accusation.
func (b *builder) describeVerdict(found Findings) string {
	var reasons []string
	if b.record.Verdict == "malicious" {
		reasons = append(reasons, "its reputation")
	}
	if b.record.Alarming {
		reasons = append(reasons, "a signature")
	}
	if found.Behaviour.Malicious {
		reasons = append(reasons, "its behaviour in the sandbox")
	}
	switch {
	case len(reasons) > 0:
		return "A submitted sample, judged malicious by " + strings.Join(reasons, " and ") + "."
	case b.level == Malicious:
		return "A submitted sample, judged malicious by a known indicator or by a file that it holds."
	case b.level == Suspicious && b.record.Judging.LevelAt != nil:
		return "A submitted sample, judged suspicious by what ordinary files seldom have."
	case b.level == Incomplete:
		return "A submitted sample, which could not be examined whole."
	}
	return "A submitted sample. The analysis found no evidence of malice."
}

// modules names the stages that really ran.
func (b *builder) modules() (done []string) {
	for _, name := range []string{SignatureStage, ReputationStage, StaticStage, DetonationStage} {
		if b.record.Stages[name].Status == StageDone {
			done = append(done, name)
		}
	}
	return done
}

func techniques(found Findings) []string {
	ids := slices.Clone(found.Behaviour.Techniques)
	for _, capability := range found.Static.Capabilities {
		if !capability.Approximate {
			ids = append(ids, capability.Attack...)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// groupWithContext puts the grouping first, and the context properties on everything.
// It marks all but the techniques, which are ATT&CK's.
func (b *builder) groupWithContext(tag Tag, level stix.TLP) []author.Object {
	refs := make([]string, len(b.objects))
	for i, object := range b.objects {
		refs[i] = object.ID()
	}
	grouping := author.Grouping(author.ID("grouping", b.record.ID), b.record.SubmittedAt,
		"Custody sandbox analysis - "+b.name(), stix.Sandbox, refs).
		With("x_sandbox_analysis_id", b.record.ID).With("x_sandbox_investigation_tenant_id", tag.TenantLabel)
	objects := append([]author.Object{grouping}, b.objects...)
	for _, object := range objects {
		object.With(stix.OriginProperty, stix.Sandbox).With(stix.InvestigationProperty, tag.InvestigationID).
			With(stix.LinkTypeProperty, tag.LinkType)
		if object["type"] != "attack-pattern" {
			object.Marked(level)
		}
	}
	return objects
}
