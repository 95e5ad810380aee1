package detonate

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math"
	"mime/multipart"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/custody/custody/internal/platform/sleep"
	"github.com/custody/custody/internal/platform/truncate"
)

// maxAttempts is how often a read is tried while CAPE is down.
const maxAttempts = 5

var (
	errNotCAPE         = errors.New("CAPE's answer was not the JSON of its API")
	errUnreadable      = errors.New("the sample could not be read")
	errTruncatedAnswer = transientError("CAPE's answer broke off")
)

// transientError is a failure that may pass.
type transientError string

func (o transientError) Error() string { return string(o) }

// refusalError is the reason that CAPE gave inside a 200, as it gave it.
type refusalError string

func (r refusalError) Error() string { return string(r) }

// get reads a resource, and outlasts a short outage.
func (c *cape) get(ctx context.Context, resource string, read func(io.Reader) error) error {
	request := func() (*http.Request, error) {
		return http.NewRequestWithContext(ctx, http.MethodGet, c.api.JoinPath(resource).String(), nil)
	}
	for attempt := 1; ; attempt++ {
		err := c.call(ctx, request, read)
		if _, transient := errors.AsType[transientError](err); !transient || attempt == maxAttempts {
			return err
		}
		if err := sleep.For(ctx, c.pollInterval()); err != nil {
			return err
		}
	}
}

// call sends a request until the quota lets it through. Its errors hold neither the token nor the server's address.
func (c *cape) call(ctx context.Context, build func() (*http.Request, error), read func(io.Reader) error) error {
	for {
		request, err := build()
		if err != nil {
			return err
		}
		if c.token != "" {
			request.Header.Set("Authorization", "Token "+c.token)
		}
		response, err := c.client.Do(request)
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
			return errors.New("CAPE's TLS certificate is not trusted")
		} else if err != nil {
			return transientError("CAPE could not be reached")
		}
		if response.StatusCode != http.StatusTooManyRequests {
			err := c.receive(response, read)
			response.Body.Close()
			return err
		}
		response.Body.Close()
		wait := c.pollInterval()
		if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31); err == nil {
			wait = max(time.Duration(seconds)*time.Second, c.schedule.first[0])
		}
		if deadline, _ := ctx.Deadline(); wait > time.Until(deadline) {
			return errors.New("CAPE's request quota is used up")
		}
		if err := sleep.For(ctx, wait); err != nil {
			return err
		}
	}
}

func (c *cape) receive(response *http.Response, read func(io.Reader) error) error {
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return errors.New("CAPE refused the API token")
	case status >= http.StatusInternalServerError:
		return transientError(fmt.Sprintf("CAPE answered with status %d", status))
	case status != http.StatusOK:
		return fmt.Errorf("CAPE answered with status %d", status)
	}
	err := read(response.Body)
	if reason, refused := errors.AsType[refusalError](err); refused {
		if reason == "" {
			return errors.New("CAPE refused without a reason")
		}
		return errors.New("CAPE refused: " + c.quote(string(reason)))
	}
	return err
}

// quote makes the server's words fit for an error: one short line without the token.
func (c *cape) quote(text string) string {
	if c.token != "" {
		text = strings.ReplaceAll(text, c.token, "[token]")
	}
	return truncate.BytesWithEllipsis(strings.Join(strings.Fields(storable(text)), " "), 200)
}

// upload builds a request that streams the sample from its file. It states its length, as CAPE's web server reads a
// chunked body as an empty one.
func upload(ctx context.Context, address string, s Sample) (*http.Request, error) {
	var frame bytes.Buffer
	form := multipart.NewWriter(&frame)
	err := errors.Join(
		// Only "drop" is promised to isolate the guest. With "none" CAPE leaves the host's routing as it is.
		form.WriteField("route", "drop"),
		form.WriteField("priority", strconv.Itoa(capePriority(s.Priority))),
		form.WriteField("timeout", strconv.Itoa(int(math.Ceil(s.timeout().Seconds())))),
	)
	_, partErr := form.CreateFormFile("file", s.fileName())
	head := frame.Len()
	if err := errors.Join(err, partErr, form.Close()); err != nil {
		return nil, err
	}

	info, err := os.Stat(s.Path)
	if err != nil {
		return nil, errUnreadable
	}
	file, err := os.Open(s.Path)
	if err != nil {
		return nil, errUnreadable
	}
	body := struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(frame.Bytes()[:head]), file, bytes.NewReader(frame.Bytes()[head:])), file}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, body)
	if err != nil {
		file.Close()
		return nil, err
	}
	request.ContentLength = int64(frame.Len()) + info.Size()
	request.Header.Set("Content-Type", form.FormDataContentType())
	return request, nil
}

// capePriority turns ours into CAPE's, which runs the other way: from 1 to 3, the most urgent.
func capePriority(priority int) int {
	switch {
	case priority <= 2:
		return 3
	case priority <= 6:
		return 2
	}
	return 1
}
