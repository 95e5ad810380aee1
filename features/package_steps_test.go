package features

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/testkit/harness"
)

const (
	packaging = "../cmd/custody/package/"
	// nobodyID is the user and the group that Linux keeps for nobody.
	nobodyID = 65534
)

type packageSteps struct {
	*world
	// root is where deb is unpacked, with its control files under DEBIAN.
	version, deb, root string
}

func (w *world) StepsPackage(sc scenarioContext) {
	s := &packageSteps{world: w}
	sc.Step(`^the Debian package, unpacked$`, s.unpack)
	sc.Step(`^it has the checkout's version, which dpkg accepts$`, func() {
		w.require(s.field("Version") == s.version, "the version is %s, want %s", s.field("Version"), s.version)
		s.output("dpkg", "--validate-version", s.version)
	})
	sc.Step(`^its control file says:$`, func(table *godog.Table) {
		for _, row := range rows(table) {
			got := s.field(row["field"])
			w.require(strings.Contains(got, row["holds"]), "%s is %q, without %q", row["field"], got, row["holds"])
		}
	})
	sc.Step(`^its unit runs its binary as `+quoted+`, with the state in `+quoted+`$`, func(user, state string) {
		w.expectList("the unit",
			[]string{s.setting("ExecStart"), s.setting("User"), "/var/lib/" + s.setting("StateDirectory"), s.setting("Environment")},
			[]string{"/usr/bin/custody serve", user, state, "CUSTODY_DATA=" + state})
	})
	sc.Step(`^the unit's settings are a configuration file that only root reads$`, func() {
		path := strings.TrimPrefix(s.setting("EnvironmentFile"), "-")
		w.expectList("the configuration files", strings.Fields(s.read("DEBIAN/conffiles")), []string{path})
		file, err := os.Stat(filepath.Join(s.root, path))
		w.must(err)
		w.require(file.Mode().Perm() == 0o600, "%s has mode %s", path, file.Mode())
	})
	sc.Step(`^it holds the documentation$`, func() {
		for _, page := range []string{"usr/share/doc/custody/README.md", strings.TrimPrefix(s.setting("Documentation"), "file:")} {
			w.require(strings.HasPrefix(s.read(page), "# "), "%s has no title", page)
		}
	})
	sc.Step(`^a plain user serves with the package's binary$`, s.serveAsPlainUser)
}

func (s *packageSteps) unpack() {
	if _, err := exec.LookPath("dpkg-deb"); err != nil || runtime.GOOS != "linux" {
		s.t.Skip("making a .deb needs Linux and dpkg-deb")
	}
	dir := s.tempDir()
	s.must(os.Chmod(dir, 0o755))
	s.version, s.root = s.output(packaging+"version"), filepath.Join(dir, "root")
	s.deb = s.output("env", "DEB_COMPRESSION=none", packaging+"pack", "deb", s.server.Binary, dir, s.version)
	s.output("dpkg-deb", "--raw-extract", s.deb, s.root)
}

// serveAsPlainUser uses the private Postgres, as the service does.
func (s *packageSteps) serveAsPlainUser() {
	server := &harness.Server{Binary: filepath.Join(s.root, "usr/bin/custody"), Data: s.tempDir()}
	if os.Geteuid() == 0 {
		s.must(os.Chown(server.Data, nobodyID, nobodyID))
		script := fmt.Sprintf("#!/bin/sh\ncd / && exec setpriv --reuid %d --regid %[1]d --clear-groups '%s' \"$@\"\n", nobodyID, server.Binary)
		server.Binary = filepath.Join(s.tempDir(), "as-nobody")
		// Written by a child: a file that this process has open while another scenario forks could not be run.
		s.output("sh", "-c", `printf %s "$1" >"$0" && chmod +x "$0"`, server.Binary, script)
	}
	s.serve(server)
	secret, err := os.Stat(server.SecretPath(harness.AdminPassword))
	s.must(err)
	s.require(secret.Sys().(*syscall.Stat_t).Uid != 0, "the server runs as root")
}

func (s *packageSteps) field(name string) string { return s.output("dpkg-deb", "--field", s.deb, name) }

func (s *packageSteps) setting(name string) string {
	_, rest, found := strings.Cut(s.read("usr/lib/systemd/system/custody.service"), "\n"+name+"=")
	s.require(found, "the unit does not set %s", name)
	setting, _, _ := strings.Cut(rest, "\n")
	return setting
}

func (s *packageSteps) read(path string) string {
	content, err := os.ReadFile(filepath.Join(s.root, path))
	s.must(err)
	return string(content)
}

func (s *packageSteps) output(program string, args ...string) string {
	var complaint strings.Builder
	cmd := exec.CommandContext(s.ctx, program, args...)
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	s.require(err == nil, "%s: %v\n%s", cmd, err, &complaint)
	return strings.TrimSpace(string(out))
}
