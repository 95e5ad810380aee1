package rule

import (
	"context"
	"io"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Import asks for the Sigma and YARA rules in a zip or a tar.gz to be saved, and returns the job's id.
// An archive that is damaged or past a limit is refused whole.
func (c *Commands) Import(ctx context.Context, by auth.Principal, body io.Reader, promote bool) (string, error) {
	need := auth.RuleCreate
	if promote {
		need = auth.RulePublish
	}
	if err := by.Need(need); err != nil {
		return "", err
	}
	spool, err := c.blobs.Create(ctx)
	if err != nil {
		return "", err
	}
	defer spool.Discard()
	if _, err := io.Copy(spool, body); err != nil {
		return "", err
	}
	packed, err := spool.Section()
	if err != nil {
		return "", err
	}
	request := events.RuleImportRequested{JobID: commands.NewID(ctx), Promote: promote, OnlyOwn: !by.Can(auth.RuleUpdateAny)}
	if request.Files, err = countRuleFiles(packed); err != nil {
		return "", err
	}
	if request.Archive, err = spool.Commit(ctx); err != nil {
		return "", err
	}
	_, err = c.store.Append(ctx, by, events.JobStream(request.JobID), eventlog.NoStream, request)
	return request.JobID, err
}

func countRuleFiles(packed *io.SectionReader) (files int, _ error) {
	err := walkRules(packed, func(string, io.Reader) error {
		files++
		return nil
	})
	if err == nil && files == 0 {
		return 0, fault.Invalid("the archive holds no file whose name ends in .yml or .yaml, or in .yar, .yara, .rule or .rules")
	}
	return files, err
}
