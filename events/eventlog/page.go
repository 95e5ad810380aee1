package eventlog

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Reads go a page at a time, so that each request has a deadline and can be
// repeated, and no request stays open while a slow caller works.
const (
	pageEvents   = 1024
	pageBytes    = 4 << 20
	readPatience = 5 * time.Second
)

type page struct {
	records []Record
	last    bool // nothing follows in this direction
}

func (c *connection) streamPage(ctx context.Context, stream string, options esdb.ReadStreamOptions, count int) (page, error) {
	return c.page(ctx, func(ctx context.Context, client *esdb.Client) (*esdb.ReadStream, error) {
		return client.ReadStream(ctx, stream, options, uint64(count))
	}, count)
}

func (c *connection) allPage(ctx context.Context, options esdb.ReadAllOptions, count int) (page, error) {
	return c.page(ctx, func(ctx context.Context, client *esdb.Client) (*esdb.ReadStream, error) {
		return client.ReadAll(ctx, options, uint64(count))
	}, count)
}

func (c *connection) page(
	ctx context.Context, open func(context.Context, *esdb.Client) (*esdb.ReadStream, error), count int,
) (page, error) {
	return retry(ctx, c, readPatience, isTransient, func(ctx context.Context, client *esdb.Client) (page, error) {
		read, err := open(ctx, client)
		if err != nil {
			if status.Code(err) == codes.Unavailable {
				rediscover(ctx, client)
			}
			return page{}, err
		}
		defer read.Close()
		return collect(read, count)
	})
}

// collect reads on to the end of the reply, as leaving early costs the server a reset.
func collect(read *esdb.ReadStream, count int) (page, error) {
	var records []Record
	for size := 0; size < pageBytes; {
		event, err := read.Recv()
		switch {
		case errors.Is(err, io.EOF), hasCode(err, esdb.ErrorCodeResourceNotFound):
			return page{records: records, last: len(records) < count}, nil
		case err != nil:
			return page{}, err
		}
		record := recordOf(event)
		records = append(records, record)
		size += Size(record.Stored)
	}
	return page{records: records}, nil
}

// rediscover makes the client look for a server again. It does so when a subscription
// cannot be opened but not when a read cannot, so reads alone would stay with a dead node.
func rediscover(ctx context.Context, client *esdb.Client) {
	if subscription, err := client.SubscribeToAll(ctx, esdb.SubscribeToAllOptions{}); err == nil {
		_ = subscription.Close() // It cannot fail.
	}
}
