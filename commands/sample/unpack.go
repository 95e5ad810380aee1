package sample

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/samples/analysis"
	"github.com/custody/custody/internal/samples/document"
)

const (
	// readingTime bounds the readers of one upload together, since each of its thousand files could use up its own limit.
	readingTime = 5 * time.Minute

	outOfTime document.Cause = "the limit is 5 minutes for reading all the files of an upload"
)

// Unpack reads an upload, starts an analysis for each file that it holds at any depth, and says in words what was left
// out. Children's ids are derived, so doing it again starts nothing twice. isArchive is set if there are notes.
func (c *Commands) Unpack(ctx context.Context, by auth.Principal, a Analysis) (notes string, isArchive bool, err error) {
	if c.engines.Opener == nil {
		return "", false, errors.New("there is no engine to open files with")
	}
	limits := document.Limits{
		FileBytes: c.limits.SampleBytes, Bytes: c.limits.ArchiveBytes, Members: c.limits.ArchiveMembers, Depth: c.limits.ArchiveDepth,
	}
	u := unpacker{Commands: c, by: by, upload: a, tlp: a.TLP, request: document.Request{Limits: limits, Budget: limits.Budget()}}
	if c.engines.Static == nil {
		u.request.SkipDocuments = staticIsOff
	}
	passwords := []string{conventionalPassword}
	if a.Password != "" {
		password, err := c.blobs.GetSecret(ctx, a.Password)
		if err != nil {
			return "", false, err
		}
		passwords = slices.Insert(passwords, 0, string(password))
	}
	stored := func(use func(path string) error) error { return c.blobs.WithFile(ctx, a.SHA256, use) }
	opened, notes, err := u.open(ctx, a.AnalysisID, a.Name, stored, passwords, 1)
	if err != nil {
		return "", false, err
	}
	_, err = c.decideOnAnalysis(ctx, auth.System(by.Tenant), Ref{a.AnalysisID, a.SHA256}, func(a Analysis) ([]events.Event, error) {
		if a.opened {
			return nil, nil
		}
		return []events.Event{opened}, nil
	})
	notes = withLimit(notes, u.limit)
	return notes, notes != "", err
}

// unpacker walks the tree of one upload, depth first. A file is accepted after all that it holds.
// Its bytes and findings are stored only then, so a walk that is stopped leaves no blob that an erasure could not find.
type unpacker struct {
	*Commands
	by     auth.Principal
	upload Analysis
	// request holds what the files share, such as the budget that is left.
	request document.Request
	spent   time.Duration
	// limit is the one that was met, at whatever depth. The upload's own notes repeat it.
	limit document.Cause
	// tlp marks the files being accepted. Each can be filed before what holds it is on record, so it cannot look that up.
	tlp string
}

// withFile calls use with the path of a file's bytes.
type withFile func(use func(path string) error) error

// open reads one file, and accepts its children.
func (u *unpacker) open(
	ctx context.Context, id, name string, file withFile, passwords []string, depth int,
) (opened events.SampleOpened, notes string, err error) {
	// It is never committed: a private file, which is swept even if this process is killed.
	scratch, err := u.blobs.Create(ctx)
	if err != nil {
		return opened, "", err
	}
	defer scratch.Discard()
	result, err := u.read(ctx, name, file, passwords, depth, scratch)
	if err != nil {
		return opened, "", err
	}
	unpacked, err := scratch.Written()
	if err != nil {
		return opened, "", err
	}
	if u.tlp == "" && result.Content != nil && result.Content.Mail != nil {
		u.tlp = stix.Amber.String()
		defer func() { u.tlp = "" }()
	}
	passwords = slices.Concat(passwords, result.Passwords)
	holdsEncrypted := false
	for i, child := range result.Children {
		if child.LeftOut != "" {
			continue
		}
		spooled, err := u.Spool(ctx, child.Name, io.NewSectionReader(unpacked, child.Offset, child.Size))
		if err != nil {
			return opened, "", err
		}
		encrypted, err := u.acceptChild(ctx, id, i+1, spooled, passwords, depth+1)
		spooled.Discard()
		if err != nil {
			return opened, "", err
		}
		holdsEncrypted = holdsEncrypted || encrypted
	}
	opened, err = u.record(ctx, id, result)
	opened.Encrypted = opened.Encrypted || holdsEncrypted
	return opened, describeUnpacking(result), err
}

func (u *unpacker) read(
	ctx context.Context, name string, file withFile, passwords []string, depth int, out io.Writer,
) (result document.Result, err error) {
	request := u.request
	request.Name, request.Passwords, request.Depth = name, passwords, depth
	if u.spent > readingTime {
		request.Skip = outOfTime
	}
	err = file(func(path string) error {
		began := time.Now()
		result, err = u.engines.Opener.Open(ctx, path, request, out)
		u.spent += time.Since(began)
		return err
	})
	u.request.Budget = result.Budget
	if result.Limit != "" {
		u.limit = result.Limit
	}
	return result, err
}

// record stores what a reader found, and returns the little of it that may go into the log.
func (u *unpacker) record(ctx context.Context, id string, result document.Result) (opened events.SampleOpened, err error) {
	opened.AnalysisID = id
	content := result.Content
	if content == nil {
		return opened, nil
	}
	opened.Format, opened.Links = content.Format, content.Links
	for _, finding := range content.Findings {
		if !slices.Contains(opened.Findings, string(finding.Code)) {
			opened.Findings = append(opened.Findings, string(finding.Code))
		}
	}
	for _, cause := range result.Causes {
		opened.NotOpened = append(opened.NotOpened, string(cause))
	}
	opened.Encrypted = slices.Contains(result.Causes, document.Encrypted)
	if content.Mail != nil {
		opened.Sender = content.Mail.From
	}
	opened.Content, err = u.storeFindings(ctx, content)
	return opened, err
}

// acceptChild reads a child, and starts its analysis. That is always a new one, even of known content, so that it can be
// found by its parent. It reports whether the child holds anything that stayed encrypted.
func (u *unpacker) acceptChild(
	ctx context.Context, parentID string, number int, child *Upload, passwords []string, depth int,
) (encrypted bool, err error) {
	root, err := u.Load(ctx, u.by.Tenant, Ref{u.upload.AnalysisID, u.upload.SHA256})
	if err != nil {
		return false, err
	}
	// The hash is part of the id, so that one id never names two contents if a repeat finds other children.
	id := commands.DerivedID(parentID, strconv.Itoa(number)+" "+child.file.SHA256)
	switch erased, err := u.erasedAmong(ctx, root.AnalysisID, id); {
	case err != nil:
		return false, err
	case slices.Contains(erased, root.AnalysisID):
		return false, analysis.ErrErased
	case root.Held:
		return false, ErrHeld
	case len(erased) > 0:
		return false, nil // an earlier attempt accepted it, and this one must not bring its bytes back
	}
	s := submission{tags: root.Tags, force: true, SampleAccepted: events.SampleAccepted{
		AnalysisID: id, ParentID: parentID, UploadID: root.AnalysisID, File: child.file,
		Priority: root.Priority, Submitter: root.Submitter, Password: root.Password, TLP: u.tlp,
	}}
	opened, notes, err := u.open(ctx, id, s.Name, child.writer.WithFile, passwords, depth)
	if err != nil {
		return false, err
	}
	if _, err := child.writer.Commit(ctx); err != nil {
		return false, err
	}
	s.Notes, s.opened = notes, &opened
	_, err = u.screenAndAccept(ctx, u.by, s)
	return opened.Encrypted, explainJustErased(err)
}
