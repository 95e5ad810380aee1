package detonate

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/internal/platform/input"
)

const (
	bundlePrefix = "custody-detonation-"
	sampleFolder = "/sample"
	sampleUser   = 1000
	maxTasks     = 256 // processes and threads at one time
	scratchSize  = 64 * input.MiB
)

// supervisor is the sandbox's first process, whose end is the end of all. It runs the sample and then waits for what
// the sample left running, or a daemon would be killed unseen. It starts nothing else, and paces its checks by its input.
const supervisor = `"$0" </dev/null; status=$?; while kill -0 -1 2>/dev/null; do read -r _; done; exit $status`

// bundle is the private folder of one run: the sandbox's root, its OCI configuration and runsc's state.
// It is locked for as long as it is in use.
type bundle struct {
	folder string
	lock   *os.File
}

type mount struct {
	Destination string   `json:"destination"`
	Type        string   `json:"type"`
	Source      string   `json:"source"`
	Options     []string `json:"options"`
}

func (g *gvisor) newBundle(name string, content io.Reader) (*bundle, error) {
	folder, err := os.MkdirTemp("", bundlePrefix)
	if err != nil {
		return nil, err
	}
	b := &bundle{folder: folder}
	if b.lock, err = lockFolder(folder); err == nil {
		err = b.fill(filepath.Join(sampleFolder, name), content, g.hidden)
	}
	if err != nil {
		b.remove()
		return nil, err
	}
	return b, nil
}

func (b *bundle) path(parts ...string) string {
	return filepath.Join(b.folder, filepath.Join(parts...))
}

// remove is retried by the next start's sweep if it fails.
func (b *bundle) remove() {
	_ = os.RemoveAll(b.folder)
	b.lock.Close()
}

func lockFolder(name string) (*os.File, error) {
	folder, err := os.OpenFile(name, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		folder.Close()
		return nil, err
	}
	return folder, nil
}

// sweepBundles removes the bundles of servers that were killed. An empty one is left: it may be about to be locked.
func sweepBundles() {
	roots, _ := filepath.Glob(filepath.Join(os.TempDir(), bundlePrefix+"*", "root"))
	for _, root := range roots {
		folder := filepath.Dir(root)
		if lock, err := lockFolder(folder); err == nil {
			(&bundle{folder, lock}).remove()
		}
	}
}

func (b *bundle) fill(program string, content io.Reader, hidden []string) error {
	for _, folder := range []string{"/", "/etc", "/dev", "/proc", "/sys", scratchFolder, sampleFolder} {
		if err := b.makeFolder(folder); err != nil {
			return err
		}
	}
	for name, text := range map[string]string{
		"/etc/passwd":      fmt.Sprintf("root:x:0:0::/:/bin/sh\nuser:x:%d:%[1]d::%s:/bin/sh\n", sampleUser, scratchFolder),
		"/etc/group":       fmt.Sprintf("root:x:0:\nuser:x:%d:\n", sampleUser),
		"/etc/hosts":       "127.0.0.1 localhost\n::1 localhost\n",
		"/etc/resolv.conf": "nameserver 127.0.0.1\n",
	} {
		if err := b.write(name, strings.NewReader(text), 0o444); err != nil {
			return err
		}
	}
	if cache, err := os.Open("/etc/ld.so.cache"); err == nil {
		defer cache.Close()
		if err := b.write(cache.Name(), cache, 0o444); err != nil {
			return err
		}
	}
	if err := b.write(program, content, 0o555); err != nil {
		return err
	}
	mounts, err := b.shareSystem()
	if err != nil {
		return err
	}
	masks, err := mask(mounts, slices.Concat(hidden, []string{os.TempDir(), "/usr/local/etc", "/usr/local/var", "/usr/etc"}))
	if err != nil {
		return err
	}
	return b.configure(program, append(mounts, masks...))
}

// makeFolder and write set modes in a second step, so that the server's umask does not lock the sample out.
func (b *bundle) makeFolder(name string) error {
	return errors.Join(os.Mkdir(b.path("root", name), 0o700), os.Chmod(b.path("root", name), 0o755))
}

func (b *bundle) write(name string, content io.Reader, mode fs.FileMode) error {
	file, err := os.OpenFile(b.path("root", name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Chmod(mode), file.Close())
}

// shareSystem lends the host's programs and libraries, read-only. /etc/alternatives holds only links, through which
// Debian finds awk and the like.
func (b *bundle) shareSystem() ([]mount, error) {
	var mounts []mount
	for _, name := range []string{"/usr", "/bin", "/lib", "/lib64", "/etc/alternatives"} {
		var err error
		if target, notLink := os.Readlink(name); notLink == nil {
			err = os.Symlink(target, b.path("root", name))
		} else if !errors.Is(notLink, fs.ErrNotExist) {
			err = b.makeFolder(name)
			mounts = append(mounts, mount{name, "bind", name, []string{"rbind", "ro", "nosuid", "nodev"}})
		}
		if err != nil {
			return nil, err
		}
	}
	return mounts, nil
}

// mask covers with an empty folder each hidden one that really lies within a shared one.
func mask(shared []mount, hidden []string) ([]mount, error) {
	var folders []string
	for _, name := range hidden {
		folder, err := filepath.Abs(name)
		if err == nil {
			folder, err = filepath.EvalSymlinks(folder)
		}
		// What the server cannot reach, neither can a sandbox that it starts.
		if name == "" || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			continue
		} else if err != nil {
			return nil, err
		}
		folders = append(folders, folder)
	}
	slices.Sort(folders)
	var masks []mount
	for _, folder := range folders {
		holds := func(m mount) bool { return strings.HasPrefix(folder+"/", m.Destination+"/") }
		if slices.ContainsFunc(shared, holds) && !slices.ContainsFunc(masks, holds) {
			masks = append(masks, mount{folder, "tmpfs", "tmpfs", []string{"ro", "mode=0555"}})
		}
	}
	return masks, nil
}

func (b *bundle) configure(program string, mounts []mount) error {
	for _, folder := range []string{scratchFolder, "/dev/shm"} {
		mounts = append(mounts, mount{folder, "tmpfs", "tmpfs", []string{"mode=1777", fmt.Sprintf("size=%d", scratchSize)}})
	}
	type object = map[string]any
	limit := func(kind string, n int) object { return object{"type": kind, "soft": n, "hard": n} }
	config, err := json.Marshal(object{
		"ociVersion": "1.0.2",
		"hostname":   "localhost",
		"root":       object{"path": "root", "readonly": true},
		"mounts":     mounts,
		"process": object{
			"args":            []string{"/bin/sh", "-c", supervisor, program},
			"cwd":             scratchFolder,
			"env":             []string{"PATH=/usr/local/bin:/usr/bin:/bin", "HOME=" + scratchFolder},
			"user":            object{"uid": sampleUser, "gid": sampleUser},
			"capabilities":    object{},
			"noNewPrivileges": true,
			"rlimits":         []object{limit("RLIMIT_NPROC", maxTasks), limit("RLIMIT_NOFILE", 1024), limit("RLIMIT_CORE", 0)},
		},
		"linux": object{"namespaces": []object{
			{"type": "pid"}, {"type": "network"}, {"type": "ipc"}, {"type": "uts"}, {"type": "mount"},
		}},
	})
	if err != nil {
		return err
	}
	return os.WriteFile(b.path("config.json"), config, 0o600)
}
