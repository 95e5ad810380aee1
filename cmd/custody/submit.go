package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/custody/custody/internal/cli/client"
	"github.com/custody/custody/internal/intel/value"
)

type submitCommand struct {
	Paths         []string        `arg:"" name:"path" help:"Samples, or folders of them."`
	Investigation investigationID `env:"-" placeholder:"ID" help:"File the results into this investigation."`
	Password      string          `env:"CUSTODY_SAMPLE_PASSWORD" placeholder:"TEXT" help:"Try this password on encrypted archives and documents."`
	TLP           string          `name:"tlp" env:"-" placeholder:"LEVEL" help:"Mark the results (default: amber for a mail)."`
	Wait          bool            `env:"-" help:"Wait for each verdict, and print it."`
	Server        clientFlags     `embed:""`
}

// submitted is what became of one file.
type submitted struct {
	File string `json:"file"`
	// Status is the decision, until there is an analysis to take it from.
	Status   string           `json:"status"`
	Analysis *client.Analysis `json:"analysis,omitempty"`
	client.Submission
}

// Run sends every sample before it waits for any, so that the server analyses them side by side.
func (c *submitCommand) Run(ctx context.Context) error {
	server, err := c.Server.asService("INTAKE_API_KEY", intakeKeySecret)
	if err != nil {
		return err
	}
	b := &batch{connection: server, json: c.Server.JSON}
	var pending []submitted
	for path, err := range samplesIn(c.Paths) {
		var s submitted
		if err == nil {
			s, err = c.send(ctx, b, path)
		}
		switch {
		case err != nil:
			err = b.fail(path, err)
		case c.Wait && !s.Rejected():
			pending = append(pending, s)
		default:
			err = s.report(b)
		}
		if err != nil {
			return err
		}
	}
	if err := awaitAnalyses(ctx, b, pending); err != nil {
		return err
	}
	return b.status()
}

func (c *submitCommand) send(ctx context.Context, b *batch, path string) (submitted, error) {
	file, err := os.Open(path)
	if err != nil {
		return submitted{}, err
	}
	defer file.Close()
	answer, err := upload(ctx, file, func(sample io.Reader) (client.Submission, error) {
		return b.Submit(ctx, filepath.Base(path), sample, client.SampleOptions{
			Investigation: string(c.Investigation), Password: c.Password, TLP: c.TLP,
		})
	})
	return submitted{File: path, Status: answer.Decision, Submission: answer}, err
}

func awaitAnalyses(ctx context.Context, b *batch, pending []submitted) error {
	for i, s := range pending {
		bar := newProgress("analysing", "samples") // anew each time, as a line is printed in between
		bar.set(int64(i), int64(len(pending)))
		analysis, err := b.AwaitAnalysis(ctx, s.AnalysisID)
		bar.finish()
		if err != nil {
			err = b.fail(s.File, err)
		} else {
			s.Status, s.Analysis = analysis.Status, &analysis
			err = s.report(b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s submitted) report(b *batch) error {
	b.rejected = b.rejected || s.Rejected()
	b.failed = b.failed || (s.Analysis != nil && s.Status != "completed")
	switch {
	case b.json:
		return printJSON(s)
	case s.RejectionReason != nil:
		return printLine("%s: rejected: %s", s.File, *s.RejectionReason)
	case s.Analysis != nil:
		return errors.Join(printLine("%s: %s, now %s (analysis %s)", s.File, s.Decision, s.Status, s.AnalysisID), printVerdict(*s.Analysis))
	}
	return printLine("%s: %s (analysis %s)", s.File, s.Decision, s.AnalysisID)
}

func printVerdict(a client.Analysis) error {
	verdict, found := a.Verdict()
	if !found {
		return nil
	}
	err := printLine("  verdict: %s", verdict.Level)
	for _, reason := range verdict.Reasons {
		message := strings.TrimSuffix(reason.Message, ".")
		if reason.Value != "" {
			message = value.Defang(message) // so that a terminal makes no link of it
		}
		err = errors.Join(err, printLine("    %s: %s", reason.Code, message))
	}
	return err
}

// samplesIn yields each path, or for a folder the files under it.
func samplesIn(paths []string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				if !walkSamples(path, yield) {
					return
				}
			} else if !yield(path, err) {
				return
			}
		}
	}
}

// walkSamples follows no link inside the folder: one in an unpacked sample could point at the analyst's own files.
func walkSamples(folder string, yield func(string, error) bool) (more bool) {
	empty := true
	// The final separator has the folder entered even if it is itself a link.
	err := filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.Type().IsRegular():
			empty = false
			if !yield(path, err) {
				return context.Canceled
			}
		case !entry.IsDir():
			warn("%s: skipped: it is not a regular file", path)
		}
		return nil
	})
	return err == nil && (!empty || yield(folder, errors.New("the folder holds no file")))
}
