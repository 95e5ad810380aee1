package commands

import (
	"context"
	"sync"

	"github.com/google/uuid"
)

type requestKey struct{}

// InRequest gives every append under the returned context one correlation id.
func InRequest(ctx context.Context) context.Context {
	return context.WithValue(ctx, requestKey{}, sync.OnceValue(uuid.NewString))
}

func correlationID(ctx context.Context) string {
	if id, ok := ctx.Value(requestKey{}).(func() string); ok {
		return id()
	}
	return uuid.NewString()
}

// NewID returns a random UUID, which is the same again if the request is resumed. See [Remember].
func NewID(ctx context.Context) string { return Remember(ctx, uuid.NewString()) }
