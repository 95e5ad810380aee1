package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/uuid"
)

// exitStatus ends a command that has already said what went wrong.
type exitStatus int

const (
	statusFailed exitStatus = 1
	// statusRejected is not 2, which is how a Go program crashes.
	statusRejected exitStatus = 3
)

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// investigationID is a flag that refuses an empty value, which is most often a script's unset variable.
type investigationID string

func (id *investigationID) UnmarshalText(text []byte) error {
	return parseID("an investigation", text, (*string)(id))
}

// sourceID is such a flag too.
type sourceID string

func (id *sourceID) UnmarshalText(text []byte) error { return parseID("a source", text, (*string)(id)) }

func parseID(of string, text []byte, into *string) error {
	parsed, err := uuid.Parse(strings.TrimSpace(string(text)))
	if err != nil {
		return fmt.Errorf("%q is not the id of %s, which is a UUID", text, of)
	}
	*into = parsed.String()
	return nil
}

// batch sends files one by one, and remembers the worst that happened.
type batch struct {
	*connection
	json             bool
	failed, rejected bool
}

// fail reports a file's error. It returns one only if the files that follow would fare no better.
func (b *batch) fail(file string, err error) error {
	outcome, cause := "failed", b.explain(err)
	if onFile, ok := errors.AsType[*fs.PathError](err); ok {
		cause = onFile.Err
	}
	if refusedWith(err, http.StatusBadRequest, http.StatusRequestEntityTooLarge) {
		outcome, b.rejected = "rejected", true
	} else {
		b.failed = true
	}
	warn("%s: %s: %v", file, outcome, cause)
	if b.json {
		report := struct {
			File   string `json:"file"`
			Status string `json:"status"`
			Error  string `json:"error"`
		}{file, outcome, cause.Error()}
		if err := printJSON(report); err != nil {
			return err
		}
	}
	if failedDial(err) != nil || errors.Is(err, context.Canceled) || refusedWith(err, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound) {
		return statusFailed
	}
	return nil
}

// status puts a failure before a rejection, so that statusRejected means that the server judged every file.
func (b *batch) status() error {
	switch {
	case b.failed:
		return statusFailed
	case b.rejected:
		return statusRejected
	}
	return nil
}

// upload passes a file to send behind a progress bar.
func upload[T any](ctx context.Context, file *os.File, send func(io.Reader) (T, error)) (answer T, err error) {
	info, err := file.Stat()
	if err != nil {
		return answer, err
	}
	if info.IsDir() {
		return answer, errors.New("it is a folder; name the files in it")
	}
	// Nothing interrupts a read of a terminal or an idle pipe, so the request reads a pipe that can be closed.
	content, feed := io.Pipe()
	defer content.Close()
	defer context.AfterFunc(ctx, func() { feed.CloseWithError(ctx.Err()) })()
	bar := newByteProgress("sending "+escape(filepath.Base(file.Name())), info.Size())
	defer bar.finish()
	go func() {
		_, err := io.Copy(io.MultiWriter(feed, bar), file)
		feed.CloseWithError(err)
	}()
	return send(content)
}
