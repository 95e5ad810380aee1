package postgres

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// account is the system user that Postgres runs as.
type account struct{ uid, gid int }

// accountFor chooses the account for the cluster at path. Postgres refuses to
// run as root, and runs only as the owner of its data.
func accountFor(path string) (account, error) {
	if os.Geteuid() != 0 {
		return account{os.Geteuid(), os.Getegid()}, nil
	}
	if info, err := os.Stat(path); err == nil {
		owner := ownerOf(info)
		if owner.uid == 0 {
			return account{}, fmt.Errorf("%s belongs to root, and Postgres does not run as root: "+
				"give it and all that it holds to another user, such as postgres", path)
		}
		return owner, nil
	}
	for _, name := range []string{"postgres", "nobody"} {
		found, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.Atoi(found.Uid)
		gid, gidErr := strconv.Atoi(found.Gid)
		return account{uid, gid}, errors.Join(uidErr, gidErr)
	}
	return account{}, errors.New("the server cannot run as root, and there is no user postgres or nobody to run it as")
}

func ownerOf(info fs.FileInfo) account {
	stat := info.Sys().(*syscall.Stat_t)
	return account{int(stat.Uid), int(stat.Gid)}
}

// isOtherUser reports whether the account is another than this process's.
func (a account) isOtherUser() bool { return a.uid != os.Geteuid() }

// credential returns what a child needs to run as the account, or nil if it does so anyway.
func (a account) credential() *syscall.Credential {
	if !a.isOtherUser() {
		return nil
	}
	return &syscall.Credential{Uid: uint32(a.uid), Gid: uint32(a.gid)}
}

// makePrivateDir makes path a folder that only the account can enter. It refuses a link
// or a stranger's folder, since path may lie where anyone can write.
func (a account) makePrivateDir(path string) error {
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if uid := ownerOf(info).uid; !info.IsDir() || (uid != a.uid && uid != os.Geteuid()) {
		return fmt.Errorf("%s is in the way: it is not a folder of user %d", path, a.uid)
	}
	if err := os.Chmod(path, 0o700); err != nil {
		return err
	}
	if a.isOtherUser() {
		return os.Lchown(path, a.uid, a.gid)
	}
	return nil
}
