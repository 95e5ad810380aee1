package ingest

import (
	"cmp"
	"context"
	"io"
	"iter"
	"math"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/edition"
	"github.com/custody/custody/internal/intel/feed"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/storage/blob"
)

// MaxDepth is the most that the limit on nesting may be set to.
const MaxDepth = 512

// received is a body that has been read to its end and checked. It is not stored until it is kept.
type received struct {
	*Commands
	terms  Terms
	tenant string
	spool  *blob.Writer
	// base is its request as far as the body alone decides it.
	base    events.IngestRequested
	inParts bool
	stored  bool
}

// receive writes a body to a blob while it checks it, in constant memory. Defer discard unless it fails.
func (c *Commands) receive(ctx context.Context, by auth.Principal, t Terms, body io.Reader) (_ *received, err error) {
	spool, err := c.blobs.CreateCompressed(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			spool.Discard()
		}
	}()
	layout, err := feed.Survey(io.TeeReader(body, spool), t.Options, c.limits)
	if err != nil {
		return nil, err
	}
	r := &received{Commands: c, terms: t, tenant: by.Tenant, spool: spool, base: events.IngestRequested{
		Body: spool.Sum(), Bytes: spool.Size(), Form: string(layout.Form), Entries: layout.Count, ObjectLimit: int64(c.limits.ObjectBytes),
		InvestigationID: t.InvestigationID, Producer: string(cmp.Or(by.Producer, auth.Addon)), OnlyOwnOf: by.OnlyOwn(), Typed: t.typed,
		SourceID: t.SourceID, Edition: t.Edition, Force: t.Force,
		Column: layout.Column, Indicators: t.Indicators, TLP: t.TLP, Sender: t.Sender,
	}}
	r.inParts = feed.HasParts(layout.Form)
	return r, r.refuseNoise(ctx)
}

func (c *Commands) checkAndReceive(ctx context.Context, by auth.Principal, t Terms, body io.Reader) (*received, error) {
	t, err := c.check(ctx, by, t)
	if err != nil {
		return nil, err
	}
	return c.receive(ctx, by, t, body)
}

// refuseNoise refuses a body that begins with too many rejections.
func (r *received) refuseNoise(ctx context.Context) error {
	if r.base.Entries < stix.MaxLeadingRejections {
		return nil
	}
	var counter stix.Counter
	for entry, err := range r.entries(ctx) {
		if err == nil {
			err = counter.Add(entry.Rejection)
		}
		if err != nil || counter.Usable {
			return err
		}
	}
	return nil
}

func (r *received) entries(ctx context.Context) iter.Seq2[stix.Entry, error] {
	if r.stored {
		return r.storedEntries(ctx, r.base, 0)
	}
	return entries(r.spool.Open, r.base, 0)
}

func (r *received) discard() { r.spool.Discard() }

// keep compares the body and stores what its request names. Only the ids are left to be set.
func (r *received) keep(ctx context.Context) (events.IngestRequested, error) {
	request, plan, err := r.compare(ctx)
	if err != nil {
		return request, err
	}
	if request.Body != "" && !r.stored {
		if _, err := r.spool.Commit(ctx); err != nil {
			return request, err
		}
		r.stored = true
	}
	if !plan.IsZero() {
		request.Plan, err = r.putPlan(ctx, plan)
	}
	return request, err
}

func (c *Commands) putPlan(ctx context.Context, plan edition.Plan) (string, error) {
	w, err := c.blobs.CreateCompressed(ctx)
	if err != nil {
		return "", err
	}
	defer w.Discard()
	if err := json.MarshalWrite(w, plan, json.Deterministic(true)); err != nil {
		return "", err
	}
	return w.Commit(ctx)
}

func (c *Commands) plan(ctx context.Context, request events.IngestRequested) (plan edition.Plan, err error) {
	if request.Plan == "" {
		return plan, nil
	}
	text, err := c.blobs.Get(ctx, request.Plan)
	if err == nil {
		err = json.Unmarshal(text, &plan)
	}
	return plan, err
}

func (c *Commands) storedEntries(ctx context.Context, request events.IngestRequested, from int) iter.Seq2[stix.Entry, error] {
	return entries(func() (io.ReadCloser, error) { return c.blobs.Open(ctx, request.Body) }, request, from)
}

// entries skims an accepted body. It passed the limits then, and this process's settings must not refuse it now.
func entries(open func() (io.ReadCloser, error), request events.IngestRequested, from int) iter.Seq2[stix.Entry, error] {
	limits := stix.Limits{
		BodyBytes: math.MaxInt64 / 2, Objects: math.MaxInt32, ObjectBytes: input.Size(request.ObjectLimit), Depth: MaxDepth,
	}
	layout := stix.Layout{Form: stix.Form(request.Form), Column: request.Column}
	options := feed.Options{Indicators: request.Indicators, TLP: request.TLP, Sender: request.Sender}
	return func(yield func(stix.Entry, error) bool) {
		if request.Body == "" {
			return
		}
		body, err := open()
		if err != nil {
			yield(stix.Entry{}, err)
			return
		}
		defer body.Close()
		feed.Skim(body, layout, options, limits, from)(yield)
	}
}
