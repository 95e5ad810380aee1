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
	opened, notes, err := u.open(ctx, Ref{a.AnalysisID, a.SHA256}, a.Name, passwords, 1)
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

// open reads one file, and accepts its children.
func (u *unpacker) open(
	ctx context.Context, ref Ref, name string, passwords []string, depth int,
) (opened events.SampleOpened, notes string, err error) {
	// It is never committed: a private file, which is swept even if this process is killed.
	scratch, err := u.blobs.Create(ctx)
	if err != nil {
		return opened, "", err
	}
	defer scratch.Discard()
	result, err := u.read(ctx, ref.SHA256, name, passwords, depth, scratch)
	if err != nil {
		return opened, "", err
	}
	if opened, err = u.record(ctx, ref.ID, result); err != nil {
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
	for i, child := range result.Children {
		if child.LeftOut != "" {
			continue
		}
		s, err := u.keep(ctx, ref.ID, i+1, child.Name, io.NewSectionReader(unpacked, child.Offset, child.Size))
		if err != nil {
			return opened, "", err
		}
		encrypted, err := u.openAndAccept(ctx, s, passwords, depth+1)
		if err != nil {
			return opened, "", err
		}
		opened.Encrypted = opened.Encrypted || encrypted
	}
	return opened, describeUnpacking(result), nil
}

func (u *unpacker) read(
	ctx context.Context, sha256, name string, passwords []string, depth int, out io.Writer,
) (result document.Result, err error) {
	request := u.request
	request.Name, request.Passwords, request.Depth = name, passwords, depth
	if u.spent > readingTime {
		request.Skip = outOfTime
	}
	err = u.blobs.WithFile(ctx, sha256, func(path string) error {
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

// keep stores a child's bytes. It is always a new analysis, even of known content, so that it can be found by its parent.
func (u *unpacker) keep(ctx context.Context, parentID string, number int, name string, content io.Reader) (submission, error) {
	root, err := u.Load(ctx, u.by.Tenant, Ref{u.upload.AnalysisID, u.upload.SHA256})
	if err != nil {
		return submission{}, err
	} else if root.Held {
		return submission{}, ErrHeld
	}
	upload, err := u.Spool(ctx, name, content)
	if err != nil {
		return submission{}, err
	}
	defer upload.Discard()
	_, err = upload.writer.Commit(ctx)
	// The hash is part of the id, so that one id never names two contents if a repeat finds other children.
	id := commands.DerivedID(parentID, strconv.Itoa(number)+" "+upload.file.SHA256)
	return submission{tags: root.Tags, force: true, SampleAccepted: events.SampleAccepted{
		AnalysisID: id, ParentID: parentID, File: upload.file,
		Priority: root.Priority, Submitter: root.Submitter, Password: root.Password, TLP: u.tlp,
	}}, err
}

// openAndAccept reports whether the child holds anything that stayed encrypted.
func (u *unpacker) openAndAccept(ctx context.Context, s submission, passwords []string, depth int) (encrypted bool, err error) {
	opened, notes, err := u.open(ctx, Ref{s.AnalysisID, s.SHA256}, s.Name, passwords, depth)
	if err != nil {
		return false, err
	}
	s.Notes, s.opened = notes, &opened
	_, err = u.screenAndAccept(ctx, u.by, s)
	return opened.Encrypted, err
}
