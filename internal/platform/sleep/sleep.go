// Package sleep waits for a time, but never past the end of a context.
package sleep

import (
	"context"
	"time"
)

// For returns nil after d, or the context's error if that ends first.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
