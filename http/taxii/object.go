package taxii

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/queries"
)

// The standard forbids an empty list, so an empty page has none.
type (
	envelopeJSON struct {
		More    bool       `json:"more"`
		Next    string     `json:"next,omitempty"`
		Objects []api.Lazy `json:"objects,omitempty"`
	}
	manifestJSON struct {
		More    bool                 `json:"more"`
		Next    string               `json:"next,omitempty"`
		Objects []manifestRecordJSON `json:"objects,omitempty"`
	}
	objectVersionsJSON struct {
		More     bool     `json:"more"`
		Next     string   `json:"next,omitempty"`
		Versions []string `json:"versions,omitempty"`
	}
)

type manifestRecordJSON struct {
	ID        string `json:"id"`
	DateAdded string `json:"date_added"`
	Version   string `json:"version"`
	MediaType string `json:"media_type"`
}

func (t *TAXII) manifest(c *api.Call, in Matching) (manifestJSON, error) {
	poll, err := in.poll(c)
	if err != nil {
		return manifestJSON{}, err
	}
	page, err := t.page(c, poll)
	return manifestJSON{More: page.More, Next: nextOf(page), Objects: api.Map(page.Items, func(a queries.Added) manifestRecordJSON {
		return manifestRecordJSON{
			ID: a.ID, DateAdded: timestamp(a.At), Version: versionStamp(a.Version), MediaType: stixType + a.SpecVersion,
		}
	})}, err
}

func (t *TAXII) objects(c *api.Call, in Matching) (envelopeJSON, error) {
	poll, err := in.poll(c)
	if err != nil {
		return envelopeJSON{}, err
	}
	poll.Bodies = true
	page, err := t.page(c, poll)
	return t.envelope(c, page), err
}

func (t *TAXII) object(c *api.Call, in struct {
	Versioned
	ID string `path:"id"`
},
) (envelopeJSON, error) {
	poll, err := in.poll(c)
	if err != nil {
		return envelopeJSON{}, err
	}
	poll.Bodies = true
	page, err := t.pageOf(c, poll, in.ID)
	return t.envelope(c, page), err
}

func (t *TAXII) versions(c *api.Call, in struct {
	Paging
	ID string `path:"id"`
},
) (objectVersionsJSON, error) {
	poll, err := in.poll(c)
	if err != nil {
		return objectVersionsJSON{}, err
	}
	poll.Versions = []string{queries.AllVersions}
	page, err := t.pageOf(c, poll, in.ID)
	return objectVersionsJSON{More: page.More, Next: nextOf(page), Versions: api.Map(page.Items, func(a queries.Added) string {
		return versionStamp(a.Version)
	})}, err
}

// refuseDeletion is a route because the standard has 403 for this, and no 405. Whether the object exists stays unsaid.
func (t *TAXII) refuseDeletion(c *api.Call, in struct {
	InCollection
	ID string `path:"id"`
},
) (api.None, error) {
	if _, err := t.collection(c, in.InCollection); err != nil {
		return api.None{}, err
	}
	return api.None{}, fault.Forbidden("objects cannot be deleted; retract the ingest that brought them")
}

// page reads one page, and names its first and last date added in the headers.
func (t *TAXII) page(c *api.Call, poll queries.Poll) (queries.Polled, error) {
	page, err := t.Queries.Poll(c, c.By, poll)
	// Of one object, the count would say that it exists.
	if page.Withheld > 0 && len(poll.IDs) == 0 {
		c.Writer.Header().Set("X-Withheld-Count", strconv.Itoa(page.Withheld))
	}
	if err != nil || len(page.Items) == 0 {
		return queries.Polled{}, err
	}
	// Set would change the letter case, which some clients depend on.
	c.Writer.Header()["X-TAXII-Date-Added-First"] = []string{timestamp(page.Items[0].At)}
	c.Writer.Header()["X-TAXII-Date-Added-Last"] = []string{timestamp(dateAddedLast(page, c.Request.URL.Query().Get("added_after")))}
	return page, nil
}

// dateAddedLast is the date of a page's last item, unless the poller keeps too few decimals to tell that from its added_after,
// and would get the same page for ever. It is then given the next date that it can keep, if that passes over nothing.
func dateAddedLast(page queries.Polled, addedAfter string) time.Time {
	last := page.Items[len(page.Items)-1].At
	after, err := input.Time("added_after", addedAfter)
	if err != nil || page.More {
		return last
	}
	precision := time.Second
	for range strings.TrimPrefix(fraction.FindString(addedAfter), ".") {
		precision /= 10
	}
	if next := after.Add(precision); next.After(last) && !next.After(page.Through) {
		return next
	}
	return last
}

var fraction = regexp.MustCompile(`\.\d+`)

// pageOf is page for one object. One that is hidden is refused just as one that never arrived.
func (t *TAXII) pageOf(c *api.Call, poll queries.Poll, typed string) (queries.Polled, error) {
	id, err := t.Queries.ObjectID(c, c.By.Tenant, typed)
	if err != nil {
		return queries.Polled{}, err
	}
	poll.IDs = []string{id}
	page, err := t.page(c, poll)
	if err != nil || len(page.Items) > 0 {
		return page, err
	}
	unfiltered, err := t.Queries.Poll(c, c.By, queries.Poll{
		Investigation: poll.Investigation, Limit: 1, Selection: queries.Selection{IDs: poll.IDs, Versions: []string{queries.AllVersions}},
	})
	if err == nil && len(unfiltered.Items) == 0 {
		err = fault.NotFound("no such object in this collection")
	}
	return page, err
}

func (t *TAXII) envelope(c *api.Call, page queries.Polled) envelopeJSON {
	return envelopeJSON{More: page.More, Next: nextOf(page), Objects: api.Map(page.Items, func(a queries.Added) api.Lazy {
		return func() ([]byte, error) { return t.Queries.PolledBody(c, page, a) }
	})}
}

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000000Z") }

// versionStamp writes a version as STIX does, with three decimals or more.
func versionStamp(version string) string {
	whole, decimals, _ := strings.Cut(version, ".")
	return whole + "." + decimals + strings.Repeat("0", max(0, 3-len(decimals))) + "Z"
}
