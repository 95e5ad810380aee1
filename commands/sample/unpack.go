package sample

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/samples/archive"
)

// maxMemberNotes is how many members' problems are listed one by one.
const maxMemberNotes = 10

// Unpack starts an analysis for each member of an archive, with its parent's tags, and says in words what was
// left out. Members' ids are derived, so doing it again starts nothing twice.
func (c *Commands) Unpack(ctx context.Context, by auth.Principal, a Analysis) (notes string, isArchive bool, err error) {
	u := unpacker{
		Commands: c, by: by, upload: a, passwords: []string{conventionalPassword},
		budget: &archive.Budget{Members: c.limits.ArchiveMembers, Bytes: int64(c.limits.ArchiveBytes)},
	}
	if a.Password != "" {
		password, err := c.blobs.GetSecret(ctx, a.Password)
		if err != nil {
			return "", false, err
		}
		u.passwords = slices.Insert(u.passwords, 0, string(password))
	}
	notes, isArchive, err = u.unpackIfArchive(ctx, a.AnalysisID, a.File, 1)
	if u.limitNote != "" && !strings.Contains(notes, u.limitNote) {
		notes += " " + u.limitNote
	}
	return notes, isArchive, err
}

type unpacker struct {
	*Commands
	by        auth.Principal
	upload    Analysis
	passwords []string
	budget    *archive.Budget
	// limitNote is the limit that was met, at whatever depth. The upload's own notes repeat it.
	limitNote string
}

func (u *unpacker) unpackIfArchive(
	ctx context.Context, id string, file events.File, depth int,
) (notes string, isArchive bool, err error) {
	err = u.blobs.WithFile(ctx, file.SHA256, func(path string) error {
		content, err := os.Open(path)
		if err != nil {
			return err
		}
		defer content.Close()
		var format archive.Format
		if format, isArchive = archive.Detect(content, file.Size); !isArchive {
			return nil
		}
		if depth > u.limits.ArchiveDepth {
			u.limitNote = fmt.Sprintf("An archive was not unpacked: the limit is %d deep (--max-archive-depth).",
				u.limits.ArchiveDepth)
			notes = u.limitNote
			return nil
		}
		notes, err = u.unpackMembers(ctx, id, format.Members(content, file.Size, u.passwords, u.budget), depth)
		return err
	})
	return notes, isArchive, err
}

func (u *unpacker) unpackMembers(
	ctx context.Context, parentID string, members iter.Seq2[archive.Member, error], depth int,
) (notes string, err error) {
	var problems []string
	var index, analysed int
	var limitNote string
	var anyEncrypted bool
	for member, err := range members {
		index++
		if err == nil {
			err = u.submitMember(ctx, parentID, index, member, depth)
		}
		switch {
		case err == nil:
			analysed++
		case errors.Is(err, archive.ErrMembers):
			limitNote = fmt.Sprintf("The rest was not unpacked: the limit is %d members (--max-archive-members).",
				u.limits.ArchiveMembers)
		case errors.Is(err, archive.ErrBytes):
			limitNote = fmt.Sprintf("The rest was not unpacked: the limit is %s (--max-archive-size).", u.limits.ArchiveBytes)
		default:
			problem, ok := describeMemberError(err)
			if !ok {
				return "", err
			}
			anyEncrypted = anyEncrypted || errors.Is(err, archive.ErrEncrypted)
			problems = append(problems, strings.TrimPrefix(cleanName(member.Name)+": "+problem+", not analysed.", ": "))
		}
	}
	sentences := append([]string{fmt.Sprintf("Members unpacked: %d.", analysed)},
		problems[:min(len(problems), maxMemberNotes)]...)
	if len(problems) > maxMemberNotes {
		sentences = append(sentences, fmt.Sprintf("%d more were not analysed.", len(problems)-maxMemberNotes))
	}
	if anyEncrypted {
		sentences = append(sentences, "To try another password, submit it again with force.")
	}
	if limitNote != "" {
		u.limitNote, sentences = limitNote, append(sentences, limitNote)
	}
	return strings.Join(sentences, " "), nil
}

// describeMemberError describes an error that is the member's own fault, and reports whether it is one.
func describeMemberError(err error) (string, bool) {
	switch kind := fault.KindOf(err); {
	case errors.Is(err, archive.ErrEncrypted):
		return "encrypted", true
	case errors.Is(err, archive.ErrDamaged):
		return "damaged", true
	case errors.Is(err, archive.ErrMethod):
		return archive.ErrMethod.Error(), true
	case kind == fault.KindInvalid || kind == fault.KindTooLarge:
		return fault.Message(err), true
	}
	return "", false
}

// submitMember is always a new analysis, even of known content, so that every member can be found by its parent.
func (u *unpacker) submitMember(ctx context.Context, parentID string, index int, member archive.Member, depth int) error {
	if a, err := u.Load(ctx, u.by.Tenant, Ref{u.upload.AnalysisID, u.upload.SHA256}); err != nil {
		return err
	} else if a.Held {
		return ErrHeld
	}
	content, err := member.Open()
	if err != nil {
		return err
	}
	upload, err := u.Spool(ctx, member.Name, content)
	if err != nil {
		return err
	}
	defer upload.Discard()
	if upload.file.Size == 0 {
		return fault.Invalid("empty")
	}
	s := submission{tags: u.upload.Tags, force: true, SampleAccepted: events.SampleAccepted{
		AnalysisID: commands.DerivedID(parentID, strconv.Itoa(index)), ParentID: parentID, File: upload.file,
		Priority: u.upload.Priority, Submitter: u.upload.Submitter,
	}}
	if _, err := upload.writer.Commit(ctx); err != nil {
		return err
	}
	if s.Notes, _, err = u.unpackIfArchive(ctx, s.AnalysisID, s.File, depth+1); err != nil {
		return err
	}
	_, err = u.screenAndAccept(ctx, u.by, s)
	return err
}
