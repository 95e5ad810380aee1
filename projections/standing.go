package projections

import (
	"slices"
	"time"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/rowkey"
)

// content is what an object's standing takes from one of its versions.
type content struct {
	// version is the sequence of the first arrival with this content.
	version        int64
	kind, modified string
	origin         *string
	revokes        bool
	restriction    stix.Restriction[rowkey.Key]
}

// provenance is what an object's standing takes from an ingest.
type provenance struct {
	source             rowkey.Key
	carrier            string
	edition, retracted bool
	// derived is set if Custody or a user wrote the objects, and typed if a user did.
	derived, typed bool
}

// step is one event in the history of an object: an arrival, or a withdrawal, which has no content.
type step struct {
	*content
	*provenance
	sequence int64
	time     time.Time
	part     string
}

// carrier is one way in which an object is carried; see lists in object.sql.
type carrier struct {
	list, source rowkey.Key
	seen         time.Time
}

// standing is the fold of an object's history. The table object describes its fields.
type standing struct {
	version int64
	// restriction is the one that counts, and ever that of all versions together.
	restriction, ever stix.Restriction[rowkey.Key]
	kind, modified    string
	undated           bool
	origin            *string
	stix.Standing
	typed, doubted, held bool
	carriers             []carrier
}

// follow takes in one step that is not retracted, and reports whether that may have changed anything.
func (s *standing) follow(next step) (changed bool) {
	if next.content == nil {
		return s.withdraw(next)
	}
	if s.version == 0 {
		s.typed = next.typed
	}
	changed = s.carry(next)
	if next.version != s.version {
		s.take(next)
		return true
	}
	// Whoever sends what Custody wrote makes it their own word.
	if s.Derived && !next.derived {
		s.Derived, changed = false, true
	}
	return changed
}

// take makes a version current unless it is older, and keeps the marking from falling unless it is newer.
// On a tie, or where either lacks modified, the later arrival is current.
func (s *standing) take(next step) {
	s.ever, s.Revoked = s.ever.With(next.restriction), s.Revoked || next.revokes
	switch {
	case next.modified == "":
		s.restriction = s.ever
	case next.modified > s.modified:
		s.restriction = next.restriction
	case next.modified == s.modified:
		s.restriction = s.restriction.With(next.restriction)
	case s.undated:
		s.restriction = s.ever
		return
	default:
		return
	}
	s.version, s.kind, s.Derived, s.origin = next.version, next.kind, next.derived, next.origin
	s.modified, s.undated = max(s.modified, next.modified), next.modified == ""
}

func (s step) list() rowkey.Key { return rowkey.Of(s.carrier, s.part) }

func (s *standing) carry(next step) (changed bool) {
	if changed = s.Withdrawn; changed {
		s.Withdrawn, s.carriers = false, nil
	}
	by := carrier{source: next.source, seen: next.time}
	if next.edition || next.part != "" {
		by.list = next.list()
	} else if by.source == (rowkey.Key{}) {
		changed, s.held = changed || !s.held, true
		return changed
	}
	switch i := slices.IndexFunc(s.carriers, func(c carrier) bool { return c.list == by.list && c.source == by.source }); {
	case i < 0:
		s.carriers = append(s.carriers, by)
	case by.source == (rowkey.Key{}): // a sender's list never expires
		return changed
	default:
		s.carriers[i] = by
	}
	return true
}

// withdraw ends a listing. An edition is all that its source lists, so it also ends what that was sent outside any list.
func (s *standing) withdraw(by step) (changed bool) {
	list := by.list()
	others := slices.DeleteFunc(slices.Clone(s.carriers), func(c carrier) bool {
		return c.list == list || (by.part == "" && c.list == rowkey.Key{} && c.source == by.source)
	})
	switch {
	case len(others) == len(s.carriers) || s.Withdrawn:
		return false
	case len(others) == 0 && !s.held:
		s.Withdrawn = true
	default:
		s.carriers = others
	}
	return true
}

// standingOf folds a whole history as if the retracted steps had not come, but for their markings.
// An object that only they brought is as they left it, so that it still opens.
func standingOf(history []step) (s standing) {
	var whole standing
	var hasUndated bool
	for _, next := range history {
		if !next.retracted {
			s.follow(next)
		}
		if next.content != nil {
			whole.follow(next)
			s.doubted, hasUndated = s.doubted || next.retracted, hasUndated || next.modified == ""
		}
	}
	switch {
	case !s.doubted:
		return s
	case s.version == 0:
		whole.restriction, whole.doubted, whole.Retracted, whole.held, whole.carriers = whole.ever, true, true, false, nil
		return whole
	}
	// Each further retraction can only add to the versions that count here, so none lowers the marking.
	s.ever = whole.ever
	for _, next := range history {
		if next.content != nil && (hasUndated || next.modified >= s.modified) {
			s.restriction = s.restriction.With(next.restriction)
		}
	}
	return s
}
