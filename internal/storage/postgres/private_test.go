package postgres

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

const ownerVariable = "CUSTODY_TEST_OWN_POSTGRES_IN"

// TestMain lets the test binary play an owner that can be killed.
func TestMain(m *testing.M) {
	dir := os.Getenv(ownerVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	p, err := Start(context.Background(), Options{Dir: dir})
	if err == nil {
		fmt.Println(p.URL())
		_, err = io.Copy(io.Discard, os.Stdin)
		err = errors.Join(err, p.Stop())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// startOwner runs a server in another process, and returns that and the URL.
func startOwner(t *testing.T, dir string) (*exec.Cmd, string) {
	t.Helper()
	owner := exec.Command(os.Args[0])
	owner.Env = append(os.Environ(), ownerVariable+"="+dir)
	owner.Stderr = os.Stderr
	stdin, inErr := owner.StdinPipe()
	stdout, outErr := owner.StdoutPipe()
	check(t, errors.Join(inErr, outErr, owner.Start()))
	t.Cleanup(func() {
		stdin.Close()
		_ = owner.Wait() // the test may have killed it
	})
	url, err := bufio.NewReader(stdout).ReadString('\n')
	check(t, err)
	return owner, strings.TrimSpace(url)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustStart(t *testing.T, dir string) *Private {
	t.Helper()
	p, err := Start(t.Context(), Options{Dir: dir})
	check(t, err)
	t.Cleanup(func() { check(t, p.Stop()) })
	return p
}

// ask runs one statement on a new connection and returns its first value, if any.
func ask(t *testing.T, url, statement string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	check(t, err)
	defer conn.Close(t.Context())
	var answer string
	if err := conn.QueryRow(t.Context(), statement).Scan(&answer); !errors.Is(err, pgx.ErrNoRows) {
		check(t, err)
	}
	return answer
}

func remember(t *testing.T, url string) {
	t.Helper()
	ask(t, url, "CREATE TABLE memory AS SELECT 'kept' AS word")
}

func wantRemembered(t *testing.T, url string) {
	t.Helper()
	if got := ask(t, url, "SELECT word FROM memory"); got != "kept" {
		t.Errorf("got %q", got)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func serverPid(dir string) int {
	pid, _ := (&cluster{home: home(dir)}).readPidFile()
	return pid
}

func TestDataOutlivesARestartInAnyFolder(t *testing.T) {
	for name, folder := range map[string]string{
		"space": "a b+é",
		"signs": `a,"b'$c%`,
		"long":  strings.Repeat("long", 60),
	} {
		t.Run(name, func(t *testing.T) {
			// Its path is short enough to hold the socket, which that of t.TempDir is not always.
			closed, err := os.MkdirTemp("", "")
			check(t, err)
			t.Cleanup(func() { check(t, os.RemoveAll(closed)) })
			dir := filepath.Join(closed, folder, "postgres")

			first := mustStart(t, dir)
			remember(t, first.URL())
			check(t, first.Stop())
			wantRemembered(t, mustStart(t, dir).URL())

			if info, err := os.Stat(closed); err != nil || info.Mode().Perm() != 0o700 {
				t.Errorf("the folder above was opened: %v, %v", info, err)
			}
		})
	}
}

func TestTheServerIsPrivateAndDurable(t *testing.T) {
	dir := t.TempDir()
	url := mustStart(t, dir).URL()
	for setting, want := range map[string]string{"listen_addresses": "", "fsync": "on", "server_encoding": "UTF8"} {
		if got := ask(t, url, "SHOW "+setting); got != want {
			t.Errorf("%s is %q", setting, got)
		}
	}
	config, err := pgx.ParseConfig(url)
	check(t, err)
	if info, err := os.Stat(config.Host); err != nil || info.Mode().Perm() != 0o700 || ownerOf(info).uid == 0 {
		t.Errorf("the socket's folder: %v, %v", info, err)
	}
	if group, err := syscall.Getpgid(serverPid(dir)); err != nil || group == syscall.Getpgrp() {
		t.Errorf("Ctrl-C would reach the server: group %d, %v", group, err)
	}
}

func TestASecondProcessAttachesAndStopsNothing(t *testing.T) {
	dir := t.TempDir()
	_, url := startOwner(t, dir)
	remember(t, url)
	guest := mustStart(t, dir)
	if guest.Owned() || guest.URL() != url {
		t.Errorf("owned %v, at %s", guest.Owned(), guest.URL())
	}
	check(t, guest.Stop())
	wantRemembered(t, url)
}

func TestAStartRightAfterTheOwnerWasKilled(t *testing.T) {
	dir := t.TempDir()
	owner, url := startOwner(t, dir)
	remember(t, url)
	check(t, owner.Process.Kill())
	heir := mustStart(t, dir)
	if !heir.Owned() {
		t.Error("attached to the server of a dead owner")
	}
	wantRemembered(t, heir.URL())
}

func TestTheServerStopsCleanlyWhenItsOwnerIsKilled(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux")
	}
	dir := t.TempDir()
	owner, _ := startOwner(t, dir)
	check(t, owner.Process.Kill())
	eventually(t, "the server has removed its pid file", func() bool { return serverPid(dir) == 0 })
}

func TestAKilledServerIsRestarted(t *testing.T) {
	dir := t.TempDir()
	url := mustStart(t, dir).URL()
	remember(t, url)
	pool, err := Connect(t.Context(), url, nil, 1)
	check(t, err)
	defer pool.Close()

	victim := serverPid(dir)
	check(t, syscall.Kill(victim, syscall.SIGKILL))
	eventually(t, "a new server answers the old pool", func() bool {
		_, err := pool.Exec(t.Context(), "SELECT 1")
		if err != nil && !Transient(err) {
			t.Errorf("not taken for transient: %v", err)
		}
		return err == nil && serverPid(dir) != victim
	})
	wantRemembered(t, url)
}

func TestAPidTakenByAnotherProgramDoesNotBlockTheStart(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux")
	}
	dir := t.TempDir()
	check(t, mustStart(t, dir).Stop())
	as, err := accountFor(filepath.Join(dir, clusterName))
	check(t, err)
	bystander := exec.CommandContext(t.Context(), "sleep", "600")
	bystander.SysProcAttr = &syscall.SysProcAttr{Credential: as.credential()}
	check(t, bystander.Start())
	t.Cleanup(func() { _ = bystander.Wait() }) // killed as the test ends
	pid := bystander.Process.Pid
	check(t, os.WriteFile(filepath.Join(dir, clusterName, "postmaster.pid"), []byte(strconv.Itoa(pid)+"\n"), 0o644))

	mustStart(t, dir)
	if ended, err := syscall.Wait4(pid, nil, syscall.WNOHANG, nil); ended != 0 || err != nil {
		t.Errorf("the other program was ended: %v", err)
	}
}

func TestAFailedStartSaysWhy(t *testing.T) {
	dir := t.TempDir()
	check(t, mustStart(t, dir).Stop())
	wantRefusal := func(binDir, cause string) {
		t.Helper()
		if _, err := Start(t.Context(), Options{Dir: dir, BinDir: binDir}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
	wantRefusal(t.TempDir(), "holds no working initdb")

	check(t, os.WriteFile(filepath.Join(dir, clusterName, "postgresql.conf"), []byte("no_such_setting = 1\n"), 0o600))
	wantRefusal("", `unrecognized configuration parameter "no_such_setting"`)

	check(t, os.WriteFile(filepath.Join(dir, clusterName, "PG_VERSION"), []byte("99\n"), 0o600))
	wantRefusal("", "needs PostgreSQL 99")
}
