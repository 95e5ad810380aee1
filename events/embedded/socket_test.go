package embedded

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSocketIsPrivateAndLeavesNothing(t *testing.T) {
	s, err := listen()
	check(t, err)
	info, err := os.Stat(s.folder.Name())
	check(t, err)
	if mode := info.Mode().Perm(); mode != 0o700 {
		t.Errorf("the folder's mode is %o, want 700", mode)
	}
	check(t, s.listener.Close())
	check(t, s.remove())
	if _, err := os.Stat(s.folder.Name()); !os.IsNotExist(err) {
		t.Errorf("the folder is still there: %v", err)
	}
}

func TestSweepRemovesOnlyTheFoldersOfDeadServers(t *testing.T) {
	parent := t.TempDir()
	folder := func(name string, files ...string) string {
		path := filepath.Join(parent, name)
		check(t, os.Mkdir(path, 0o700))
		for _, file := range files {
			check(t, os.WriteFile(filepath.Join(path, file), nil, 0o600))
		}
		return path
	}
	dead, alive := folder(folderPrefix+"dead", socketName), folder(folderPrefix+"alive", socketName)
	starting, unrelated := folder(folderPrefix+"starting"), folder("unrelated", socketName)
	lock, err := lockFolder(alive)
	check(t, err)
	defer lock.Close()

	removeStaleFolders(parent)

	for path, want := range map[string]bool{dead: false, alive: true, starting: true, unrelated: true} {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: exists %t, want %t", filepath.Base(path), err == nil, want)
		}
	}
}
