package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// Release is a published commit. What it offered and what it stored are promised for ever.
type Release struct{ Name, Commit string }

// FirstRelease is the commit of the first release.
const FirstRelease = "6ec0593096dd932d99ff0101de242e5890b733bd"

// Releases lists every release, oldest first.
func Releases() []Release { return []Release{{"first", FirstRelease}} }

// BuildRelease returns the binary of a commit in the repository's history, without the web UI.
// It is built once, however many processes ask, and kept in .tools/releases.
// The working directory must be inside the repository.
func BuildRelease(ctx context.Context, commit string) (string, error) {
	root, commit, err := findCommit(ctx, commit)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, ".tools", "releases", fmt.Sprint(commit, "-", runtime.GOOS, "-", runtime.GOARCH))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock, err := lockFolder(ctx, dir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	binary := filepath.Join(dir, "custody")
	if _, err := os.Stat(binary); !errors.Is(err, os.ErrNotExist) {
		return binary, err
	}
	// Only a whole binary gets the name, and the source is there only for the build.
	source := filepath.Join(dir, "source")
	if err := errors.Join(os.RemoveAll(source), os.Mkdir(source, 0o755)); err != nil {
		return "", err
	}
	if err := Unpack(ctx, commit, source); err != nil {
		return "", err
	}
	if _, err := runIn(ctx, source, nil, "go", "build", "-buildvcs=false", "-o", "custody", "./cmd/custody"); err != nil {
		return "", fmt.Errorf("build the commit %s: %w", commit, err)
	}
	return binary, errors.Join(os.Rename(filepath.Join(source, "custody"), binary), os.RemoveAll(source))
}

// Unpack writes the files of a commit into a folder. The working directory must be inside the repository.
func Unpack(ctx context.Context, commit, dir string) error {
	root, commit, err := findCommit(ctx, commit)
	if err != nil {
		return err
	}
	archive, err := runIn(ctx, root, nil, "git", "archive", "--format=tar", commit)
	if err != nil {
		return err
	}
	_, err = runIn(ctx, dir, archive, "tar", "-xf", "-")
	return err
}

// findCommit returns the top of the repository and the commit's full id, since a branch or a tag may move.
func findCommit(ctx context.Context, commit string) (root, id string, err error) {
	top, err := runIn(ctx, "", nil, "git", "rev-parse", "--show-toplevel")
	if err != nil {
		return "", "", fmt.Errorf("the commit %s is taken from git, so this needs a clone of the repository: %w", commit, err)
	}
	full, err := runIn(ctx, "", nil, "git", "rev-parse", "--verify", "--end-of-options", commit+"^{commit}")
	if err != nil {
		return "", "", fmt.Errorf("the history lacks the commit %s (in a shallow clone, run `git fetch --unshallow`): %w", commit, err)
	}
	return strings.TrimSpace(string(top)), strings.TrimSpace(string(full)), nil
}

// lockFolder waits to be the only user of a folder. The lock ends when it is closed, or with the process.
func lockFolder(ctx context.Context, dir string) (*os.File, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	for {
		err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return folder, nil
		}
		if errors.Is(err, syscall.EWOULDBLOCK) {
			err = ctx.Err()
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("lock %s: %w", dir, err), folder.Close())
		}
		time.Sleep(10 * pollEvery)
	}
}

func runIn(ctx context.Context, dir string, input []byte, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, bytes.NewReader(input), &stderr
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0")
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return output, nil
}
