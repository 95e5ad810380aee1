package emulate

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Names in the step's folder.
const (
	decoyFolder     = "decoys"
	decoyArchive    = "decoys.tar"
	encodedDecoy    = "marker.b64"
	plainDecoy      = "decoy.txt"
	renamedDecoy    = "sshd"
	downloadedDecoy = "download.txt"
)

const decoyText = "password=" + marker + "\n"

func (t *stepRun) path(name string) string { return filepath.Join(t.folder, name) }

func (t *stepRun) writeDecoy(name, content string) error {
	path := t.path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return setupError(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		return setupError(err)
	}
	t.recordFile(path, []byte(content))
	return nil
}

// runOnDecoys makes the decoys and runs the command. It then counts those that the command really affected.
func (t *stepRun) runOnDecoys(ctx context.Context, verb string, affected func(name string) bool) error {
	names := make([]string, t.Settings[paramDecoys])
	for i := range names {
		names[i] = fmt.Sprintf("%s/decoy-%02d.txt", decoyFolder, i+1)
		if err := t.writeDecoy(names[i], decoyText); err != nil {
			return err
		}
	}
	err := t.execute(ctx)
	if len(t.finding) == 0 {
		return err
	}
	count := 0
	for _, name := range names {
		if affected(name) {
			count++
		}
	}
	t.finding["decoys"], t.finding[verb] = len(names), count
	if err == nil && count < len(names) {
		err = fmt.Errorf("%d of %d decoys were %s", count, len(names), verb)
	}
	t.partial = err != nil && count > 0
	return err
}

func (t *stepRun) archive(ctx context.Context) error {
	return t.runOnDecoys(ctx, "archived", func(name string) bool {
		// An uncompressed archive has its members' names in the clear.
		content, err := t.readCreatedFile(decoyArchive)
		return err == nil && bytes.Contains(content, []byte(name))
	})
}

func (t *stepRun) delete(ctx context.Context) error {
	return t.runOnDecoys(ctx, "deleted", func(name string) bool {
		_, err := os.Lstat(t.path(name))
		return errors.Is(err, fs.ErrNotExist)
	})
}

func (t *stepRun) search(ctx context.Context) error {
	return t.runOnDecoys(ctx, "matched", func(name string) bool { return bytes.Contains(t.output, []byte(name)) })
}

func (t *stepRun) changeMode(ctx context.Context) error {
	const groupMayRead = 0o040
	return t.runOnDecoys(ctx, "changed", func(name string) bool {
		info, err := os.Lstat(t.path(name))
		return err == nil && info.Mode()&groupMayRead != 0
	})
}

func (t *stepRun) decode(ctx context.Context) error {
	if err := t.writeDecoy(encodedDecoy, base64.StdEncoding.EncodeToString([]byte(marker))); err != nil {
		return err
	}
	if err := t.execute(ctx); err != nil {
		return err
	}
	if !bytes.Contains(t.output, []byte(marker)) {
		return errors.New("the decoy was not decoded")
	}
	return nil
}

func (t *stepRun) rename(ctx context.Context) error {
	if err := t.writeDecoy(plainDecoy, marker); err != nil {
		return err
	}
	if err := t.execute(ctx); err != nil {
		return err
	}
	if _, err := t.readCreatedFile(renamedDecoy); err != nil {
		return fmt.Errorf("the decoy was not renamed: %w", err)
	}
	t.finding["renamed"] = 1
	return nil
}

// readCreatedFile reads a file that the command should have made, and records it.
func (t *stepRun) readCreatedFile(name string) ([]byte, error) {
	content, err := os.ReadFile(t.path(name))
	if err == nil {
		t.recordFile(t.path(name), content)
	}
	return content, err
}
