// Package etag names the state of a thing, and refuses a write that was meant for another state.
//
// A request's If-Match travels in its context. A command checks it inside its decision, so no write
// can come between the check and the append.
package etag

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/custody/custody/internal/platform/fault"
)

// Of returns the tag, with its quotes, of a thing whose changes are counted.
func Of[N int | int64](revision N) string { return `"` + strconv.FormatInt(int64(revision), 10) + `"` }

// Digest returns the tag, with its quotes, of a thing that is known by its content.
func Digest(content ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", content))
	return fmt.Sprintf(`"%x"`, sum[:8])
}

type expectedKey struct{}

// Expect makes the text of an If-Match header the precondition of every [Check] under the returned context.
// It also takes a tag without its quotes, which shells eat, or one that a compressing proxy made weak.
func Expect(ctx context.Context, ifMatch string) context.Context {
	var tags []string
	if ifMatch = strings.TrimSpace(ifMatch); ifMatch != "" && ifMatch != "*" {
		for tag := range strings.SplitSeq(ifMatch, ",") {
			tag = strings.TrimPrefix(strings.TrimSpace(tag), "W/")
			tags = append(tags, `"`+strings.Trim(tag, `"`)+`"`)
		}
	}
	return context.WithValue(ctx, expectedKey{}, tags)
}

// Check refuses unless the caller expects nothing, or one of the present tags. Call it after checking
// the caller's rights, so that a stale tag tells nothing to one who has no right to know.
func Check(ctx context.Context, noun string, present ...string) error {
	expected, _ := ctx.Value(expectedKey{}).([]string)
	if expected == nil || slices.ContainsFunc(present, func(tag string) bool { return slices.Contains(expected, tag) }) {
		return nil
	}
	return fault.Stale("If-Match: the %s has changed since it was read", noun)
}
