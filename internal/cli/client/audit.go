package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tmaxmax/go-sse"

	"github.com/custody/custody/internal/platform/sleep"
)

const (
	largestEvent = 64 << 20
	resumePause  = time.Second
)

// Event is one item of the history.
type Event struct {
	Sequence int64     `json:"sequence"`
	Time     time.Time `json:"time"`
	Type     string    `json:"type"`
	Stream   string    `json:"stream"`
	Actor    struct {
		Kind string `json:"kind"`
		ID   string `json:"id"`
		Name string `json:"name"`
	} `json:"actor"`
	// Rest holds the item's other members.
	Rest jsontext.Value `json:",embed"` //nolint:staticcheck // it does not know this option
}

// History visits the events after a sequence that pass the filter, oldest first, to the end.
func (c Client) History(ctx context.Context, filter url.Values, after int64, visit func(Event) error) error {
	for {
		var page struct {
			Items []Event `json:"items"`
			Next  *int64  `json:"next"`
		}
		if err := c.Call(ctx, http.MethodGet, "/api/audit/events?limit=1000&"+selection(filter, after), nil, &page); err != nil {
			return err
		}
		for _, event := range page.Items {
			if err := visit(event); err != nil {
				return err
			}
		}
		if page.Next == nil {
			return nil
		}
		after = *page.Next
	}
}

// FollowHistory is [Client.History] without an end. It resumes a stream that breaks, for as long as the server answers.
func (c Client) FollowHistory(ctx context.Context, filter url.Values, after int64, visit func(Event) error) error {
	for {
		err := c.readStream(ctx, "/api/audit/events/stream?"+selection(filter, after), func(event Event) error {
			after = event.Sequence
			return visit(event)
		})
		if err != nil && !isBusy(err) {
			return err
		}
		if err := sleep.For(ctx, resumePause); err != nil {
			return err
		}
	}
}

// readStream returns nil when the stream ends or breaks.
func (c Client) readStream(ctx context.Context, path string, visit func(Event) error) error {
	answer, err := c.Open(ctx, http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	for message, broken := range sse.Read(answer.Body, &sse.ReadConfig{MaxEventSize: largestEvent}) {
		if broken != nil {
			break
		}
		var event Event
		if err := json.Unmarshal([]byte(message.Data), &event); err != nil {
			return fmt.Errorf("the stream holds something other than an event: %w", err)
		}
		if err := visit(event); err != nil {
			return err
		}
	}
	return nil
}

func selection(filter url.Values, after int64) string {
	query := url.Values{"after": {strconv.FormatInt(after, 10)}}
	maps.Copy(query, filter)
	return query.Encode()
}

// ExportPack downloads an audit pack or an extract, and returns its size. One that is cut short is an error.
func (c Client) ExportPack(ctx context.Context, to io.Writer, query url.Values) (int64, error) {
	answer, err := c.Open(ctx, http.MethodGet, "/api/audit/export?"+query.Encode(), nil)
	if err != nil {
		return 0, err
	}
	defer answer.Body.Close()
	var end zipEnd
	size, err := io.Copy(io.MultiWriter(to, &end), answer.Body)
	// A proxy may pass a broken answer on as a whole one.
	if errors.Is(err, io.ErrUnexpectedEOF) || (err == nil && !end.isComplete()) {
		err = fmt.Errorf("the download was cut short after %d bytes", size)
	}
	return size, err
}

// zipEnd keeps the last bytes written, which in a zip without a comment are its end record.
type zipEnd [22]byte

func (z *zipEnd) Write(p []byte) (int, error) {
	last := p[max(0, len(p)-len(z)):]
	copy(z[copy(z[:], z[len(last):]):], last)
	return len(p), nil
}

func (z *zipEnd) isComplete() bool { return bytes.HasPrefix(z[:], []byte("PK\x05\x06")) }
