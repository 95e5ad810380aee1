package auth

import (
	"strconv"

	"github.com/custody/custody/internal/platform/etag"
)

// UserETag is made of content, since a user's access and password are on two streams and share no revision.
func UserETag(role Role, active bool, passwordChanges int) string {
	return etag.Digest(string(role), strconv.FormatBool(active), strconv.Itoa(passwordChanges))
}
