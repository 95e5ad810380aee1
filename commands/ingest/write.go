package ingest

import (
	"bytes"
	"context"
	"regexp"
	"strconv"
	"time"

	"github.com/custody/custody/internal/platform/input"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/platform/fault"
)

// Workspace says which objects there are. The race is harmless: none ever leaves.
type Workspace interface {
	Missing(ctx context.Context, tenant string, ids []string) ([]string, error)
}

var typeForm = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)

// Write ingests one object that a user wrote by hand, and returns the id that it was given.
func (c *Commands) Write(
	ctx context.Context, by auth.Principal, target string, properties []byte, workspace Workspace,
) (objectID string, _ Accepted, _ error) {
	object, err := complete(properties, commands.NewID(ctx), commands.Remember(ctx, commands.Now()))
	if err != nil {
		return "", Accepted{}, err
	}
	_, named := object.Marking()
	for _, ref := range object.Refs() {
		named = append(named, ref.Target)
	}
	if author := object.Text("created_by_ref"); author != "" {
		named = append(named, author)
	}
	missing, err := workspace.Missing(ctx, by.Tenant, named)
	if err != nil {
		return "", Accepted{}, err
	}
	if len(missing) > 0 {
		return "", Accepted{}, fault.Invalid("the object refers to %.300q, which is not in the workspace", missing[0])
	}
	accepted, err := c.Send(ctx, by, Terms{InvestigationID: target, typed: true}, bytes.NewReader(object.Raw()))
	return object.ID(), accepted, err
}

// complete adds what STIX asks for and a person would not type. Unlike a feed's, a person's mistakes are refused: they can be mended.
func complete(properties []byte, random string, now time.Time) (*stix.Object, error) {
	object, err := stix.ParseWithoutID(properties)
	if err != nil {
		return nil, err
	}
	kind := object.Type()
	if !typeForm.MatchString(kind) || len(kind) > 250 || kind == "bundle" {
		return nil, fault.Invalid("type must be that of one STIX object, such as indicator, malware or relationship")
	}
	set := func(name, text string) { object = object.With(name, []byte(strconv.Quote(text))) }
	set("type", kind)
	set("id", kind+"--"+random)
	set("spec_version", "2.1")
	if !stix.IsObservable(kind) {
		set("created", author.Timestamp(now))
		set("modified", author.Timestamp(now))
	}
	if kind == "indicator" && object.Text("pattern_type") == "" {
		set("pattern_type", "stix")
	}
	if kind == "indicator" && object.Text("valid_from") == "" {
		set("valid_from", author.Timestamp(now))
	}
	if kind == "malware" && !object.Get("is_family").Exists() {
		object = object.With("is_family", []byte("true"))
	}
	return object, check(object)
}

func check(object *stix.Object) error {
	for _, property := range requiredOf(object.Type()) {
		if raw := string(object.Get(property).Raw()); raw == "" || raw == `""` || raw == "[]" || raw == "null" {
			return fault.Invalid("%s is required in an object of the type %s", property, object.Type())
		}
	}
	for _, property := range []string{"valid_from", "valid_until"} {
		if object.Get(property).Exists() {
			if _, err := input.Time(property, object.Text(property)); err != nil {
				return err
			}
		}
	}
	if object.HasInvalidMarking() {
		return fault.Invalid("object_marking_refs must be a list of ids, and granular_markings a list of objects")
	}
	if err := object.PatternError(); err != nil {
		return fault.Invalid("%v", err)
	}
	return nil
}

func requiredOf(kind string) []string {
	switch kind {
	case "indicator":
		return []string{"pattern"}
	case "relationship":
		return []string{"relationship_type", "source_ref", "target_ref"}
	case "sighting":
		return []string{"sighting_of_ref"}
	case "note":
		return []string{"content", "object_refs"}
	case "domain-name", "ipv4-addr", "ipv6-addr", "url", "email-addr":
		return []string{"value"}
	case "attack-pattern", "campaign", "course-of-action", "identity", "incident", "infrastructure", "intrusion-set", "malware",
		"report", "threat-actor", "tool", "vulnerability":
		return []string{"name"}
	}
	return nil
}
