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

// saw adds to the evidence the objects that it lacks.
func (t *trial) saw(objects ...author.Object) {
	for _, object := range objects {
		if !slices.ContainsFunc(t.evidence, func(seen author.Object) bool { return seen.ID() == object.ID() }) {
			t.evidence = append(t.evidence, object)
		}
	}
}

// sawProcess records the step's command. A step runs one at most, so its id identifies the process.
func (t *trial) sawProcess(cmd *exec.Cmd, started time.Time) {
	image, account := author.File(cmd.Path, ""), ownAccount()
	t.saw(author.Object{
		"type": "process", "spec_version": "2.1", "id": author.ID("process", t.ID),
		"command_line": command(cmd.Args).String(), "pid": cmd.Process.Pid, "cwd": cmd.Dir,
		"created_time": author.Timestamp(started), "image_ref": image[0].ID(), "creator_user_ref": account.ID(),
	}, account)
	t.saw(image...)
}

func ownAccount() author.Object {
	uid := strconv.Itoa(os.Geteuid())
	account := author.Object{"account_type": "unix", "user_id": uid}
	if known, err := user.LookupId(uid); err == nil {
		account.With("account_login", known.Username)
	}
	return author.Observable("user-account", account)
}

func (t *trial) sawFile(path string, content []byte) {
	digest := sha256.Sum256(content)
	t.saw(author.File(path, hex.EncodeToString(digest[:]))...)
}

// sawConnection records a TCP connection, and the protocols that it carries.
func (t *trial) sawConnection(conn net.Conn, carried []string) {
	address := author.Observable("ipv4-addr", author.Object{"value": loopback})
	t.saw(author.Observable("network-traffic", author.Object{
		"start": author.Timestamp(time.Now()), "protocols": append([]string{"ipv4", "tcp"}, carried...),
		"src_ref": address.ID(), "src_port": conn.LocalAddr().(*net.TCPAddr).Port,
		"dst_ref": address.ID(), "dst_port": conn.RemoteAddr().(*net.TCPAddr).Port,
	}), address)
}

// sawLink records a link as text. A STIX url must be absolute, and only the operator knows the server's public name.
func (t *trial) sawLink(path string) {
	payload := base64.StdEncoding.EncodeToString([]byte(path))
	t.saw(author.Observable("artifact", author.Object{"payload_bin": payload}).With("mime_type", "text/plain"))
}
