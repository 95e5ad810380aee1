package api

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/internal/access/session"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

const (
	keyHeader      = "Idempotency-Key"
	replayedHeader = "Idempotent-Replayed"
	maxKeyBytes    = 255
	// framingBytes is how much longer than the first a repeat's body can be, since a form's boundaries are not compared.
	framingBytes = input.MiB
)

func (r Route) takesKey() bool {
	return r.Method == http.MethodPost && !r.Open && !r.OnlyReads && !r.Urgent && !r.IgnoresKey
}

// keyed is the part of a call that has an Idempotency-Key.
type keyed struct {
	key     string
	body    *digestedBody
	request *session.Request
	journal *commands.Journal
	// held is the answer, which is stored before it is sent.
	held    *heldAnswer
	secrets []string
}

// readKey comes before the body is read, so that all of it is digested.
func (c *Call) readKey() error {
	if !c.route.takesKey() || c.api.Requests == nil {
		return nil
	}
	key := strings.TrimSpace(c.Request.Header.Get(keyHeader))
	if len(key) > maxKeyBytes {
		return fault.Invalid("%s must be at most %d bytes long", keyHeader, maxKeyBytes)
	}
	if key != "" {
		c.keyed = &keyed{key: key}
	}
	return nil
}

// claimKey waits for any other attempt with the same key. Then it either answers as that did, or begins this one.
func (c *Call) claimKey() (err error) {
	k := c.keyed
	if k == nil {
		return nil
	}
	id := sha256.Sum256(fmt.Appendf(nil, "%q", []string{c.By.Tenant, c.By.Kind, c.By.ID, c.Request.URL.Path, k.key}))
	wait, cancel := context.WithTimeout(c.Context, timeLimit)
	defer cancel()
	request, err := c.api.Requests.Claim(wait, id[:])
	if err != nil {
		return err
	}
	k.request = request
	if request.Answer.Status != 0 {
		return c.replay()
	}
	ctx, journal, err := commands.WithJournal(c.Context, request.Journal, c.saveJournal)
	if err != nil {
		return cmp.Or(request.Release(c, true), err)
	}
	k.journal, k.held = journal, &heldAnswer{ResponseWriter: c.Writer, header: http.Header{}}
	c.Context, c.Writer = ctx, k.held
	return nil
}

func (c *Call) replay() error {
	first := c.keyed.request
	if c.keyed.body == nil {
		c.Body(input.Size(first.Sent.BodyBytes)+framingBytes, keyHeader)
	}
	if _, err := c.sent(); err != nil {
		return err
	}
	c.Writer.Header().Set(replayedHeader, "true")
	c.sendAnswer(first.Answer)
	c.answered = true
	return nil
}

// sent reads what is left of the body, and refuses a request that differs from an earlier attempt.
func (c *Call) sent() (sent session.Sent, err error) {
	k := c.keyed
	if k.body == nil {
		c.Body(c.api.JSONBytes, "--max-json-size")
	}
	if _, err = io.Copy(io.Discard, k.body); err == nil {
		// Only a hash of the key is stored, so the fingerprint is of no use for guessing a password in the body.
		mac := hmac.New(sha256.New, []byte(k.key))
		fmt.Fprintf(mac, "%s %x", c.Request.URL.Query().Encode(), k.body.digest.sum())
		sent = session.Sent{Fingerprint: mac.Sum(nil), BodyBytes: k.body.size}
	} else if fault.KindOf(err) != fault.KindTooLarge {
		return sent, err
	}
	if first := k.request.Sent.Fingerprint; first != nil && !bytes.Equal(first, sent.Fingerprint) {
		return sent, fault.Invalid("this %s was used with another body or query; a new request needs a new key", keyHeader)
	}
	return sent, err
}

func (c *Call) saveJournal(ctx context.Context, journal []byte) error {
	k := c.keyed
	broken := k.body != nil && k.body.end != nil
	sent, err := c.sent()
	switch {
	case err == nil:
		return k.request.Save(ctx, sent, journal)
	case k.request.Journal == nil && c.route.Consumes != nil && (broken || fault.KindOf(err) == fault.KindTooLarge):
		// What is appended is the refusal of an upload that did not arrive whole. The key stays free for one that does.
		return nil
	}
	return err
}

// ShownOnce keeps a secret in the answer from being stored, or shown to a repeat. It must need no escaping in JSON.
func (c *Call) ShownOnce(secret string) {
	if c.keyed != nil && secret != "" {
		c.keyed.secrets = append(c.keyed.secrets, secret)
	}
}

// settleKey stores the answer if it is final, and sends it.
func (c *Call) settleKey() {
	k := c.keyed
	if k == nil {
		return
	}
	if k.body != nil {
		defer k.body.digest.sum()
	}
	if k.held == nil {
		return
	}
	c.Writer = k.held.ResponseWriter
	answer := session.Answer{Status: k.held.status, Header: k.held.header, Body: k.held.body.Bytes()}
	public := answer
	public.Header = k.held.header.Clone()
	delete(public.Header, "Connection")
	for _, secret := range k.secrets {
		public.Body = bytes.ReplaceAll(public.Body, []byte(secret), nil)
	}
	progress := k.journal.Progress()
	if refusal := c.storeAnswer(public, progress); refusal != nil {
		c.fail(refusal)
		return
	}
	if progress.Resumed {
		answer = public // the secret that this attempt made is not the one that was recorded
		c.Writer.Header().Set(replayedHeader, "true")
	}
	c.sendAnswer(answer)
}

// storeAnswer ends the attempt. Its error is a refusal to send in the answer's place.
func (c *Call) storeAnswer(answer session.Answer, progress commands.Progress) (refusal error) {
	request := c.keyed.request
	transient := answer.Status == 0 || answer.Status >= http.StatusInternalServerError || answer.Status == http.StatusTooManyRequests
	final := !transient && (answer.Status < http.StatusBadRequest || progress.Appended || progress.Resumed)
	keep := progress.Tried

	var sent session.Sent
	if final || (request.Journal != nil && c.keyed.body != nil) {
		var err error
		if sent, err = c.sent(); err != nil {
			final, keep = false, request.Journal != nil
		}
		if request.Journal != nil {
			refusal = err
		}
	}
	var err error
	if final {
		err = request.Finish(c, sent, answer)
	} else {
		err = request.Release(c, keep)
	}
	if err != nil { // the journal still keeps a repeat from doing anything twice
		c.api.Logger.Warn("the end of a request with an Idempotency-Key could not be stored", "error", err)
	}
	return refusal
}

func (c *Call) sendAnswer(answer session.Answer) {
	if answer.Status == 0 { // the handler broke the connection
		return
	}
	maps.Copy(c.Writer.Header(), answer.Header)
	c.Writer.WriteHeader(answer.Status)
	out := bufferedWriter{call: c, pace: c.api.Capacity.pace}
	_, _ = out.send(answer.Body) // a client that has left needs no answer
}

// heldAnswer keeps what a handler writes.
type heldAnswer struct {
	http.ResponseWriter
	header http.Header
	status int
	body   bytes.Buffer
}

func (h *heldAnswer) Header() http.Header { return h.header }

func (h *heldAnswer) WriteHeader(status int) { h.status = cmp.Or(h.status, status) }

func (h *heldAnswer) Write(p []byte) (int, error) {
	h.WriteHeader(http.StatusOK)
	return h.body.Write(p)
}

// Unwrap lets the connection's deadlines be set.
func (h *heldAnswer) Unwrap() http.ResponseWriter { return h.ResponseWriter }
