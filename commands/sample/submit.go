package sample

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/job"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/samples/yara"
)

// The decisions on a submission.
const (
	Queued      = "queued"
	Prioritized = "prioritized"
	Duplicate   = "duplicate"
	Rejected    = "rejected"
)

const (
	defaultPriority = 5
	urgentPriority  = 2
)

// Form is a submission as it was typed.
type Form struct {
	Upload *Upload
	// Flaw is why the form could not be read whole, if it could not.
	Flaw error

	Name, Priority, Force, Submitter, Password, TLP string
	Tag                                             TypedTag
}

// Outcome is the answer to a submission.
type Outcome struct {
	// AnalysisID is the new analysis, the one that is duplicated, or the record of the rejection.
	AnalysisID, Decision, Reason string
	events.File
	Priority   int
	Reputation events.Reputation
	Matches    []yara.Match
}

// submission is a form that has passed validation.
type submission struct {
	events.SampleAccepted
	tags  []events.Tag
	force bool
	// password is set if this request typed one, and so stored the blob that Password names.
	password string
	// opened is set for a child, which is read before it is accepted.
	opened *events.SampleOpened
}

// Submit decides on an upload. A failed validation is a decision too, and is recorded.
func (c *Commands) Submit(ctx context.Context, by auth.Principal, form Form) (Outcome, error) {
	s, err := readForm(by, form)
	if kind := fault.KindOf(err); kind == fault.KindInvalid || kind == fault.KindTooLarge {
		rejected := events.SampleRejected{
			SubmissionID: commands.NewID(ctx), File: s.File, Reason: fault.Message(err), Submitter: s.Submitter,
		}
		_, err := c.store.Append(context.WithoutCancel(ctx), by, events.SubmissionStream(rejected.SubmissionID),
			eventlog.NoStream, rejected)
		return Outcome{
			AnalysisID: rejected.SubmissionID, Decision: Rejected, Reason: rejected.Reason, File: s.File,
			Priority: s.Priority, Reputation: events.Reputation{Verdict: unknown},
		}, err
	} else if err != nil {
		return Outcome{}, err
	}
	if s.password = form.Password; s.password != "" {
		if s.Password, err = c.blobs.PutSecret(ctx, []byte(s.password)); err != nil {
			return Outcome{}, err
		}
	}
	if _, err := form.Upload.writer.Commit(ctx); err != nil {
		return Outcome{}, err
	}
	s.AnalysisID = commands.NewID(ctx)
	out, err := c.screenAndAccept(ctx, by, s)
	return out, explainJustErased(err)
}

// readForm returns what it has read so far also with an error.
func readForm(by auth.Principal, form Form) (s submission, err error) {
	s.Priority = defaultPriority
	if form.Upload != nil {
		s.File = form.Upload.file
	}
	s.Name = cmp.Or(cleanName(form.Name), s.Name)
	s.force = slices.Contains([]string{"1", "true", "yes"}, strings.ToLower(strings.TrimSpace(form.Force)))
	if s.Submitter, err = readLabel("submitter", form.Submitter); err != nil {
		return s, err
	}
	switch {
	case form.Flaw != nil:
		return s, form.Flaw
	case form.Upload == nil:
		return s, fault.Invalid("file is required")
	case s.Size == 0:
		return s, fault.Invalid("file is empty")
	}
	if typed := strings.TrimSpace(form.Priority); typed != "" {
		priority, err := strconv.Atoi(typed)
		if err != nil || priority < 0 || priority > 9 {
			return s, fault.Invalid("priority must be a whole number from 0 to 9")
		}
		s.Priority = priority
	}
	if strings.TrimSpace(form.TLP) != "" {
		level, err := stix.ParseTLP("tlp", form.TLP)
		if err != nil {
			return s, err
		}
		s.TLP = level.String()
	}
	tag, err := form.Tag.read(by, "investigation_link_type", stix.Confirmed)
	if tag.InvestigationID != "" {
		s.tags = []events.Tag{tag}
	}
	return s, err
}

// screenAndAccept screens bytes that are in the blob store, and starts an analysis unless an earlier one answers for them.
func (c *Commands) screenAndAccept(ctx context.Context, by auth.Principal, s submission) (out Outcome, err error) {
	var lookup sync.WaitGroup
	lookup.Go(func() { s.Reputation = c.engines.lookUpReputation(ctx, s.SHA256) })
	err = c.blobs.WithFile(ctx, s.SHA256, func(path string) error {
		out.Matches = c.engines.scanAtIntake(ctx, by.Tenant, path, &s.SampleAccepted)
		return ctx.Err()
	})
	lookup.Wait()
	if err != nil {
		c.dropPassword(ctx, s)
		return out, err
	}
	s.Decision, s.TimeoutSeconds = Queued, int(c.limits.Detonation.Seconds())
	if s.Signatures.Alarming || s.Reputation.Verdict == malicious {
		s.Decision, s.Priority = Prioritized, min(s.Priority, urgentPriority)
	}

	var prior *Analysis
	filingJobID := commands.NewID(ctx)
	decided, err := c.folds.Decide(ctx, by, events.SampleStream(by.Tenant, s.SHA256), func(sample Sample) (_ []events.Event, err error) {
		if prior, err = c.priorAnalysis(ctx, sample, s); err != nil {
			return nil, err
		} else if prior == nil {
			return sample.accept(s), nil
		} else if len(s.tags) > 0 {
			return prior.Tag(s.tags[0], filingJobID)
		}
		return nil, nil
	})
	// A duplicate has no analysis of its own, and that of a repeated request names the first attempt's copy.
	if accepted, _ := decided.Analysis(s.AnalysisID); err == nil && accepted.Password != s.Password {
		c.dropPassword(ctx, s)
	}
	out.AnalysisID, out.Decision, out.File, out.Priority, out.Reputation = s.AnalysisID, s.Decision, s.File, s.Priority, s.Reputation
	if err != nil || prior == nil {
		return out, err
	}
	out.AnalysisID, out.Decision, out.Priority = prior.AnalysisID, Duplicate, prior.Priority
	_, err = c.store.Append(ctx, by, events.SubmissionStream(commands.NewID(ctx)), eventlog.NoStream,
		events.SampleDuplicate{AnalysisID: prior.AnalysisID, File: s.File, Submitter: s.Submitter})
	return out, err
}

// dropPassword deletes the copy of a typed password that no event names, since no erasure would find it.
func (c *Commands) dropPassword(ctx context.Context, s submission) {
	if s.password == "" {
		return
	}
	if err := c.blobs.Delete(context.WithoutCancel(ctx), s.Password); err != nil {
		c.engines.Logger.Warn("a password that no analysis uses could not be deleted", "blob", s.Password, "error", err)
	}
}

// priorAnalysis returns the newest analysis that has not failed or been erased, and to which the submission's password could add nothing.
// If the submission gives a TLP, that analysis was given the same.
func (c *Commands) priorAnalysis(ctx context.Context, sample Sample, s submission) (*Analysis, error) {
	if s.force {
		return nil, nil
	}
	ids := make([]string, len(sample.analyses))
	for i, a := range sample.analyses {
		ids[i] = a.AnalysisID
	}
	erased, err := c.erasedAmong(ctx, ids...)
	if err != nil {
		return nil, err
	}
	for _, a := range slices.Backward(sample.analyses) {
		if slices.Contains(erased, a.AnalysisID) {
			continue
		}
		if helps, err := c.mayOpenMore(ctx, a, s.password); err != nil {
			return nil, err
		} else if helps || (s.TLP != "" && s.TLP != a.TLP) {
			continue
		}
		if state, err := job.Load(ctx, c.store.Log, a.JobID); err != nil || state.Status != events.JobFailed {
			return &a, err
		}
	}
	return nil, nil
}

// mayOpenMore reports whether a password is new to an analysis that is not known to have done without it.
func (c *Commands) mayOpenMore(ctx context.Context, a Analysis, password string) (bool, error) {
	switch {
	case password == "", password == conventionalPassword, a.opened && !a.encrypted:
		return false, nil
	case a.Password == "":
		return true, nil
	}
	tried, err := c.blobs.GetSecret(ctx, a.Password)
	return string(tried) != password, err
}

// accept starts an analysis. An archive's member has a derived id, so unpacking it again starts nothing.
func (s Sample) accept(sub submission) []events.Event {
	if _, err := s.Analysis(sub.AnalysisID); err == nil {
		return nil
	}
	batch := []events.Event{sub.SampleAccepted}
	if sub.opened != nil {
		batch = append(batch, *sub.opened)
	}
	for _, tag := range sub.tags {
		batch = append(batch, events.SampleTagged{AnalysisID: sub.AnalysisID, Tag: tag})
	}
	return append(batch, Analysis{SampleAccepted: sub.SampleAccepted}.requestJob(commands.DerivedID(sub.AnalysisID, "analysis")))
}
