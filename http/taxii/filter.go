package taxii

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/queries"
)

const (
	// pageLimit is the most that a page holds. The standard lets a server give less than was asked for.
	pageLimit = 1000
	// typeLimit bounds match[type], since each type is a scan of its own.
	typeLimit = 100
)

// Paging is embedded in the input of every list.
type Paging struct {
	InCollection
	AddedAfter  time.Time `query:"added_after" doc:"Exclusive"`
	Limit       int       `query:"limit" default:"1000" minimum:"1" doc:"A page holds at most 1,000"`
	Next        string    `query:"next" doc:"From the page before"`
	SpecVersion string    `query:"match[spec_version]" doc:"2.0, 2.1 or both, with a comma between"`
}

// Versioned adds the choice among an object's versions.
type Versioned struct {
	Paging
	Version string `query:"match[version]" doc:"last (the default), first, all or timestamps, with commas between"`
}

// Matching adds the choice among objects.
type Matching struct {
	Versioned
	ID   string `query:"match[id]" doc:"Ids, with commas between"`
	Type string `query:"match[type]" doc:"Types, with commas between"`
}

func (in Paging) poll(c *api.Call) (poll queries.Poll, err error) {
	poll = queries.Poll{After: in.AddedAfter, Limit: min(in.Limit, pageLimit)}
	query := c.Request.URL.Query()
	if len(query["added_after"]) > 1 {
		return poll, fault.Invalid("added_after may be given only once")
	}
	for _, field := range []string{"id", "type", "version", "spec_version"} {
		if len(query["match["+field+"]"]) > 1 {
			return poll, fault.Invalid("match[%s] may be given only once; put commas between its values", field)
		}
	}
	if in.Next != "" {
		date, tie, _ := strings.Cut(strings.TrimSpace(in.Next), "-")
		micros, dateErr := strconv.ParseUint(date, 10, 62)
		afterTie, tieErr := strconv.ParseUint(cmp.Or(tie, "0"), 10, 62)
		if dateErr != nil || tieErr != nil {
			return poll, fault.Invalid("next must be the value that the page before gave")
		}
		if next := time.UnixMicro(int64(micros)); !next.Before(poll.After) {
			poll.After, poll.AfterTie = next, int64(afterTie)
		}
	}
	poll.SpecVersions = splitValues(in.SpecVersion)
	poll.Investigation, err = in.investigation(c.By)
	return poll, err
}

// nextOf is the date added that ends a page, and the place among the versions that share it.
// It needs no state and never expires.
func nextOf(page queries.Polled) string {
	if !page.More {
		return ""
	}
	last := page.Items[len(page.Items)-1]
	if last.Tie != 0 {
		return fmt.Sprintf("%d-%d", last.At.UnixMicro(), last.Tie)
	}
	return strconv.FormatInt(last.At.UnixMicro(), 10)
}

func (in Versioned) poll(c *api.Call) (queries.Poll, error) {
	poll, err := in.Paging.poll(c)
	if err != nil {
		return poll, err
	}
	for _, text := range splitValues(in.Version) {
		version := strings.ToLower(text)
		if !slices.Contains([]string{queries.FirstVersion, queries.LastVersion, queries.AllVersions}, version) {
			version = asModified(text)
		}
		if version == "" {
			return poll, fault.Invalid("match[version] must be first, last, all or a time such as 2026-01-31T09:30:00.000Z")
		}
		poll.Versions = append(poll.Versions, version)
	}
	if slices.Contains(poll.Versions, queries.AllVersions) && len(slices.Compact(slices.Clone(poll.Versions))) > 1 {
		return poll, fault.Invalid("match[version] takes no other value beside all")
	}
	return poll, nil
}

// asModified reads a time exactly as an object's modified is read, with every decimal. It is "" for any other text.
func asModified(text string) string {
	raw, _ := json.Marshal(map[string]string{"type": "version", "id": "version", "modified": text}) // a failure leaves nothing to parse
	object, err := stix.Parse(raw)
	if err != nil {
		return ""
	}
	return object.Modified()
}

func (in Matching) poll(c *api.Call) (queries.Poll, error) {
	poll, err := in.Versioned.poll(c)
	if len(splitValues(in.Type)) > typeLimit {
		return poll, fault.Invalid("match[type] may name at most %d types", typeLimit)
	}
	poll.IDs, poll.Types = inEitherCase(in.ID), inEitherCase(in.Type)
	return poll, err
}

// inEitherCase keeps each value as typed too: a feed's own types and ids may really have capitals.
func inEitherCase(list string) []string { return splitValues(list + "," + strings.ToLower(list)) }

// splitValues returns the distinct values of a list with commas.
func splitValues(list string) (all []string) {
	for value := range strings.SplitSeq(list, ",") {
		if value = strings.TrimSpace(value); value != "" {
			all = append(all, value)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
