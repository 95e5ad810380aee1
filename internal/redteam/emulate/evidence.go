package emulate

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"strconv"
	"time"

	"github.com/custody/custody/internal/intel/stix/author"
)

// record adds to the evidence the objects that it lacks.
func (t *stepRun) record(objects ...author.Object) {
	for _, object := range objects {
		if !slices.ContainsFunc(t.evidence, func(seen author.Object) bool { return seen.ID() == object.ID() }) {
			t.evidence = append(t.evidence, object)
		}
	}
}

// recordProcess records the step's command. A step runs one at most, so its id identifies the process.
func (t *stepRun) recordProcess(cmd *exec.Cmd, started time.Time) {
	image, account := author.File(cmd.Path, ""), ownAccount()
	t.record(author.Object{
		"type": "process", "spec_version": "2.1", "id": author.ID("process", t.ID),
		"command_line": command(cmd.Args).String(), "pid": cmd.Process.Pid, "cwd": cmd.Dir,
		"created_time": author.Timestamp(started), "image_ref": image[0].ID(), "creator_user_ref": account.ID(),
	}, account)
	t.record(image...)
}

func ownAccount() author.Object {
	uid := strconv.Itoa(os.Geteuid())
	account := author.Object{"account_type": "unix", "user_id": uid}
	if known, err := user.LookupId(uid); err == nil {
		account.With("account_login", known.Username)
	}
	return author.Observable("user-account", account)
}

func (t *stepRun) recordFile(path string, content []byte) {
	digest := sha256.Sum256(content)
	t.record(author.File(path, hex.EncodeToString(digest[:]))...)
}

// recordConnection records a TCP connection, and the protocols that it carries.
func (t *stepRun) recordConnection(conn net.Conn, carried []string) {
	address := author.Observable("ipv4-addr", author.Object{"value": loopback})
	t.record(author.Observable("network-traffic", author.Object{
		"start": author.Timestamp(time.Now()), "protocols": append([]string{"ipv4", "tcp"}, carried...),
		"src_ref": address.ID(), "src_port": conn.LocalAddr().(*net.TCPAddr).Port,
		"dst_ref": address.ID(), "dst_port": conn.RemoteAddr().(*net.TCPAddr).Port,
	}), address)
}

// recordLink records a link as text. A STIX url must be absolute, and only the operator knows the server's public name.
func (t *stepRun) recordLink(path string) {
	payload := base64.StdEncoding.EncodeToString([]byte(path))
	t.record(author.Observable("artifact", author.Object{"payload_bin": payload}).With("mime_type", "text/plain"))
}
