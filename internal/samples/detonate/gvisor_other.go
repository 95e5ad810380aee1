//go:build !linux

package detonate

import (
	"context"
	"errors"
)

// NewGVisor fails: gVisor runs only on Linux.
func NewGVisor(context.Context, GVisorOptions) (Sandbox, error) {
	return nil, errors.New("the gvisor detonator needs Linux")
}
