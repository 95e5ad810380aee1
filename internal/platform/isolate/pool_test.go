package isolate_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/custody/custody/internal/platform/isolate"
)

func TestMain(m *testing.M) {
	isolate.Main(map[string]isolate.Handler{
		"act": func(setup []byte) (isolate.Serve, error) {
			return func(r isolate.Request) ([]byte, error) { return act(setup, r) }, nil
		},
		"try":        func([]byte) (isolate.Serve, error) { return try, nil },
		"unprepared": func([]byte) (isolate.Serve, error) { return nil, errors.New("no rules") },
	})
	os.Exit(m.Run())
}

// act does what the request's first word says.
func act(setup []byte, r isolate.Request) ([]byte, error) {
	verb, argument, _ := strings.Cut(string(r.Body), " ")
	switch verb {
	case "echo":
		return append(bytes.Clone(setup), argument...), nil
	case "pid":
		return strconv.AppendInt(nil, int64(os.Getpid()), 10), nil
	case "environment":
		return []byte(strings.Join(os.Environ(), "\n")), nil
	case "read":
		return io.ReadAll(r.File)
	case "stream":
		_, err := r.Out.Write(make([]byte, 2<<20))
		return []byte("sent"), err
	case "flood":
		return make([]byte, 2<<20), nil
	case "panic":
		panic("a bug")
	case "recurse":
		return []byte{recurse(0)}, nil
	case "hoard":
		var hoard [][]byte
		for len(hoard) < 32 {
			hoard = append(hoard, make([]byte, 64<<20))
		}
		return hoard[0][:1], nil
	case "loop":
		for n := 1; n != 0; n++ {
			_ = strconv.Itoa(n)
		}
	}
	return nil, fmt.Errorf("unknown verb %q", verb)
}

func recurse(depth int) byte {
	if depth < 0 {
		return 0
	}
	var frame [256]byte
	frame[depth%len(frame)] = recurse(depth + 1)
	return frame[0]
}

func newPool(t *testing.T, o isolate.Options) *isolate.Pool {
	t.Helper()
	if o.Limits.Time == 0 {
		o.Limits.Time = 30 * time.Second
	}
	o.Limits.Memory, o.Limits.Output = 512<<20, 1<<20
	pool, err := isolate.NewPool(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return pool
}

func do(t *testing.T, pool *isolate.Pool, body string) (string, error) {
	answer, err := pool.Do(t.Context(), isolate.Request{Body: []byte(body)})
	return string(answer), err
}

func pidOf(t *testing.T, pool *isolate.Pool) int {
	t.Helper()
	answer, err := do(t, pool, "pid")
	if err != nil {
		t.Fatal(err)
	}
	pid, err := strconv.Atoi(answer)
	if err != nil {
		t.Fatal(err)
	}
	return pid
}

func exists(pid int) bool { return syscall.Kill(pid, 0) == nil }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

func TestEachCallerGetsItsOwnAnswerFromAFewChildren(t *testing.T) {
	pool := newPool(t, isolate.Options{Task: "act", Setup: []byte("setup:"), Slots: 2})
	var children sync.Map
	var callers sync.WaitGroup
	for i := range 40 {
		callers.Go(func() {
			words := strings.Repeat(strconv.Itoa(i), i*10_000)
			if got, err := do(t, pool, "echo "+words); err != nil || got != "setup:"+words {
				t.Errorf("caller %d got %d bytes, %v", i, len(got), err)
			}
			pid, _ := do(t, pool, "pid")
			children.Store(pid, true)
		})
	}
	callers.Wait()
	count := 0
	for range children.Range {
		count++
	}
	if count > 2 {
		t.Errorf("%d children served 2 slots", count)
	}
}

func TestAnErrorOfTheWorkKeepsTheChild(t *testing.T) {
	pool := newPool(t, isolate.Options{Task: "act"})
	before := pidOf(t, pool)
	if _, err := do(t, pool, "dance"); err == nil || err.Error() != `unknown verb "dance"` || isolate.IsFault(err) {
		t.Errorf("got %v", err)
	}
	if pidOf(t, pool) != before {
		t.Error("the child was replaced")
	}
}

func TestAFaultIsNamedAndFailsOneRequest(t *testing.T) {
	for verb, want := range map[string]error{
		"loop": isolate.ErrTime, "hoard": isolate.ErrMemory, "recurse": isolate.ErrMemory,
		"flood": isolate.ErrOutput, "panic": isolate.ErrCrashed,
	} {
		t.Run(verb, func(t *testing.T) {
			o := isolate.Options{Task: "act"}
			switch verb {
			case "loop":
				o.Limits.Time = time.Second
			case "hoard":
				needConfined(t, "memory")
			}
			pool := newPool(t, o)
			child := pidOf(t, pool)
			if _, err := do(t, pool, verb); !errors.Is(err, want) || !isolate.IsFault(err) {
				t.Errorf("got %v, want %v", err, want)
			}
			if exists(child) || pidOf(t, pool) == child {
				t.Error("the child was not replaced")
			}
		})
	}
}

func TestAChildReadsTheFileItIsPassed(t *testing.T) {
	file, err := os.Open(writeFile(t, "passed"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	got, err := newPool(t, isolate.Options{Task: "act"}).Do(t.Context(), isolate.Request{Body: []byte("read"), File: file})
	if err != nil || string(got) != "passed" {
		t.Errorf("got %q, %v", got, err)
	}
}

func writeFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAChildInheritsNoEnvironment(t *testing.T) {
	t.Setenv("CUSTODY_TEST_SECRET", "value")
	got, err := do(t, newPool(t, isolate.Options{Task: "act"}), "environment")
	if err != nil || strings.Contains(got, "SECRET") || strings.Contains(got, "PATH") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAChildEnds(t *testing.T) {
	t.Run("when idle", func(t *testing.T) {
		pool := newPool(t, isolate.Options{Task: "act", Idle: 20 * time.Millisecond})
		child := pidOf(t, pool)
		eventually(t, "the child ended", func() bool { return !exists(child) })
		pidOf(t, pool)
	})
	t.Run("when its caller leaves", func(t *testing.T) {
		pool := newPool(t, isolate.Options{Task: "act"})
		child := pidOf(t, pool)
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		_, err := pool.Do(ctx, isolate.Request{Body: []byte("loop")})
		if !errors.Is(err, context.DeadlineExceeded) || isolate.IsFault(err) || exists(child) {
			t.Errorf("got %v, and the child exists: %t", err, exists(child))
		}
	})
	t.Run("when the pool closes", func(t *testing.T) {
		pool := newPool(t, isolate.Options{Task: "act"})
		child := pidOf(t, pool)
		time.AfterFunc(50*time.Millisecond, pool.Close)
		for _, verb := range []string{"loop", "pid"} {
			if _, err := do(t, pool, verb); !errors.Is(err, isolate.ErrClosed) {
				t.Errorf("%s: got %v", verb, err)
			}
		}
		pool.Close()
		if exists(child) {
			t.Error("the child outlived Close")
		}
	})
}

func TestAFailedStartIsNoFaultOfTheRequest(t *testing.T) {
	for want, o := range map[string]isolate.Options{
		"no such task": {Task: "absent"},
		"no rules":     {Task: "unprepared"},
		"no such file": {Task: "act", Binary: filepath.Join(t.TempDir(), "absent")},
	} {
		if _, err := do(t, newPool(t, o), "pid"); err == nil || !strings.Contains(err.Error(), want) || isolate.IsFault(err) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOutputIsStreamedPastTheLimitOfAnAnswer(t *testing.T) {
	pool := newPool(t, isolate.Options{Task: "act"})
	var out bytes.Buffer
	answer, err := pool.Do(t.Context(), isolate.Request{Body: []byte("stream"), Out: &out})
	if err != nil || string(answer) != "sent" || out.Len() != 2<<20 {
		t.Fatalf("answered %q after %d bytes: %v", answer, out.Len(), err)
	}
	if _, err := do(t, pool, "stream"); !errors.Is(err, isolate.ErrOutput) {
		t.Errorf("output that nobody asked for: %v", err)
	}

	full := errors.New("the disk is full")
	reader, writer := io.Pipe()
	reader.CloseWithError(full)
	if _, err := pool.Do(t.Context(), isolate.Request{Body: []byte("stream"), Out: writer}); !errors.Is(err, full) || isolate.IsFault(err) {
		t.Errorf("output that cannot be kept: %v", err)
	}
	if answer, err := do(t, pool, "echo next"); answer != "next" {
		t.Errorf("the next request got %q: %v", answer, err)
	}
}
