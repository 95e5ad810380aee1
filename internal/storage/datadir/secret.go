package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/custody/custody/internal/storage/atomicfile"
)

// SecretPath returns the file that holds the named secret, to tell a person where to look.
func (d Dir) SecretPath(name string) string { return filepath.Join(d.secrets(), name) }

func (d Dir) secrets() string { return filepath.Join(d.path, "secrets") }

// Secret returns the named secret, first generating and durably storing it if
// there is none. Of any number of racing processes exactly one generates it and
// is told that it created it, and all get the same value.
func (d Dir) Secret(name string, generate func() (string, error)) (value string, created bool, err error) {
	// A secret that exists needs no lock, so the folder may be read-only.
	if value, found, err := d.ReadSecret(name); found || err != nil {
		return value, false, err
	}
	folder, err := d.lockSecrets()
	if err != nil {
		return "", false, fmt.Errorf("store the secret %s: %w", name, err)
	}
	defer folder.Close()
	if value, found, err := d.ReadSecret(name); found || err != nil {
		return value, false, err
	}

	if value, err = generate(); err != nil {
		return "", false, fmt.Errorf("generate the secret %s: %w", name, err)
	}
	if value == "" || value != strings.TrimSpace(value) {
		return "", false, fmt.Errorf("the secret %s is empty or has space around it, and would not read back", name)
	}
	if err := writeAtomically(folder, name, value+"\n"); err != nil {
		return "", false, fmt.Errorf("store the secret %s: %w", name, err)
	}
	return value, true, nil
}

// ReadSecret returns the named secret and whether there is one. Space around
// the value, such as an editor's line end, is no part of it.
func (d Dir) ReadSecret(name string) (string, bool, error) {
	if err := checkName(name); err != nil {
		return "", false, err
	}
	text, err := os.ReadFile(d.SecretPath(name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	if err != nil {
		return "", false, fmt.Errorf("read a secret: %w", err)
	}
	value := strings.TrimSpace(string(text))
	if value == "" {
		return "", false, fmt.Errorf("%s is empty: put the secret back, or remove the file", d.SecretPath(name))
	}
	return value, true, nil
}

// Secrets returns every secret by its name.
func (d Dir) Secrets() (map[string]string, error) {
	entries, err := os.ReadDir(d.secrets())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list the secrets: %w", err)
	}
	secrets := map[string]string{}
	for _, entry := range entries {
		if checkName(entry.Name()) == nil {
			if secrets[entry.Name()], _, err = d.ReadSecret(entry.Name()); err != nil {
				return nil, err
			}
		}
	}
	return secrets, nil
}

// SetSecret durably stores a secret, in place of any other of that name.
func (d Dir) SetSecret(name, value string) error {
	if err := checkName(name); err != nil {
		return err
	}
	folder, err := d.lockSecrets()
	if err != nil {
		return fmt.Errorf("store the secret %s: %w", name, err)
	}
	defer folder.Close()
	return writeAtomically(folder, name, value+"\n")
}

// checkName keeps secrets inside their folder, and apart from its half-written file.
func checkName(name string) error {
	if name == "" || name[0] == '.' || strings.Contains(name, "/") {
		return fmt.Errorf("%q cannot name a secret", name)
	}
	return nil
}

// lockSecrets returns the secrets' folder, made if missing and locked until it is closed.
func (d Dir) lockSecrets() (*os.File, error) {
	if err := os.MkdirAll(d.secrets(), 0o700); err != nil {
		return nil, err
	}
	if err := atomicfile.SyncDir(d.path); err != nil {
		return nil, err
	}
	folder, err := os.Open(d.secrets())
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		folder.Close()
		return nil, err
	}
	return folder, nil
}

// writeAtomically needs the folder locked: every writer uses the same temporary
// name, so that what a crash leaves there does not pile up.
func writeAtomically(folder *os.File, name, text string) error {
	file, err := os.OpenFile(filepath.Join(folder.Name(), ".new"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), filepath.Join(folder.Name(), name)); err != nil {
		return err
	}
	return folder.Sync()
}
