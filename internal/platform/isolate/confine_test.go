package isolate_test

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/custody/custody/internal/platform/isolate"
)

// try attempts one thing, on what the test has set up, and returns the system's refusal.
func try(r isolate.Request) ([]byte, error) {
	verb, target, _ := strings.Cut(string(r.Body), " ")
	var err error
	switch verb {
	case "read":
		_, err = os.ReadFile(target)
	case "list":
		_, err = os.ReadDir(target)
	case "write":
		err = os.WriteFile(target, nil, 0o600)
	case "remove":
		err = os.Remove(target)
	case "chmod":
		err = os.Chmod(target, 0o644)
	case "dial":
		_, err = net.Dial("tcp", target)
	case "fork":
		_, err = syscall.ForkExec(target, []string{target, "-test.list=none"}, nil)
	case "exec":
		err = syscall.Exec(target, []string{target, "-test.list=none"}, nil)
	case "signal":
		err = syscall.Kill(os.Getppid(), 0) // asks only whether it would be allowed
	case "relax":
		err = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{})
	}
	return nil, err
}

func needConfined(t *testing.T, what string) {
	t.Helper()
	if slices.Contains(isolate.Unconfined(), what) {
		t.Skipf("this system cannot confine %s", what)
	}
}

func TestAChildIsRefused(t *testing.T) {
	allowed, private := writeFile(t, "allowed"), writeFile(t, "private")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	reader := newPool(t, isolate.Options{Task: "try", Readable: []string{filepath.Dir(allowed)}})
	bare := newPool(t, isolate.Options{Task: "try"})

	for _, attempt := range []struct{ needs, verb, target string }{
		{"files", "read", private},
		{"files", "list", filepath.Dir(private)},
		{"files", "write", allowed},
		{"files", "write", allowed + ".new"},
		{"files", "remove", allowed},
		{"other processes", "chmod", private},
		{"network", "dial", listener.Addr().String()},
		{"other processes", "fork", self},
		{"other processes", "exec", self},
		{"other processes", "signal", ""},
		{"other processes", "relax", ""},
	} {
		t.Run(attempt.verb, func(t *testing.T) {
			needConfined(t, attempt.needs)
			for _, pool := range []*isolate.Pool{reader, bare} {
				_, err := do(t, pool, attempt.verb+" "+attempt.target)
				if said := fmt.Sprint(err); !strings.HasSuffix(said, syscall.EPERM.Error()) &&
					!strings.HasSuffix(said, syscall.EACCES.Error()) {
					t.Errorf("got %v, want a refusal", err)
				}
			}
		})
	}
	for _, request := range []string{"read " + allowed, "list " + filepath.Dir(allowed)} {
		if _, err := do(t, reader, request); err != nil {
			t.Errorf("%s: %v", request, err)
		}
	}
}

func TestAChildEndsWithItsParent(t *testing.T) {
	const role = "CUSTODY_TEST_PARENT"
	if os.Getenv(role) != "" {
		pool := newPool(t, isolate.Options{Task: "act"})
		fmt.Println(pidOf(t, pool))
		_, err := do(t, pool, "loop")
		t.Fatalf("the parent was not killed: %v", err)
	}
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), role+"=1")
	output, err := parent.StdoutPipe()
	if err == nil {
		err = parent.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(output).ReadString('\n')
	_ = parent.Process.Kill()
	_ = parent.Wait()
	child, err := strconv.Atoi(strings.TrimSpace(line))
	if err != nil {
		t.Fatalf("the parent said %q", line)
	}
	eventually(t, "the child ended", func() bool {
		// In a container, nothing may collect an orphan that has ended.
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", child))
		return !exists(child) || strings.Contains(string(stat), ") Z ")
	})
}
