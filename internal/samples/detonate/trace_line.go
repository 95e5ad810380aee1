package detonate

import (
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// runsc logs each system call twice, on entry and on exit, each as the message of one JSON line:
//
//	[   2:   2] cp E openat(AT_FDCWD /tmp, 0x7f4e51d4ef97 copy, O_WRONLY|O_CREAT, 0o644)
//	[   2:   2] cp X openat(AT_FDCWD /tmp, 0x7f4e51d4ef97 copy, O_WRONLY|O_CREAT, 0o644) = 4 (0x4) (17µs)
//
// JSON keeps a sample from starting a line of its own. Within a line it chooses its name and the paths, and neither is
// quoted, so every pattern is anchored at an end of the line, where the text is runsc's.
var (
	// A name has at most 15 bytes, so the last marker within that reach is the true one.
	callStart = regexp.MustCompile(`^(?:\S+\.go:\d+\] )?\[ *(\d{1,9})(?:\( *\d+\))?: *\d+(?:\( *\d+\))?\] (?s:.{0,15}) ([EX]) ([a-z0-9_]+)\(`)
	callEnd   = regexp.MustCompile(`^\) = (\d+) \(0x[0-9a-f]+\)(?: errno=(\d+))?`)
)

// tracedCalls lists the calls that a trace reads. runsc refuses a name that the architecture lacks.
func tracedCalls() string {
	calls := "execve,execveat,clone,clone3,chdir,fchdir,openat,renameat,renameat2,faccessat," +
		"socket,connect,sendto,sendmsg,ptrace,nanosleep,clock_nanosleep,statx"
	if runtime.GOARCH == "amd64" {
		return calls + ",fork,vfork,open,creat,rename,access,stat,newfstatat"
	}
	return calls
}

// call is one line of the trace.
type call struct {
	pid      int
	name     string
	args     string
	returned bool // false on entry, when result and errno are not known
	result   int
	errno    int
}

// parseCall reads a line of runsc's log, most of which are not calls.
func parseCall(line []byte) (call, bool) {
	var entry struct {
		Message string `json:"msg"`
	}
	if json.Unmarshal(line, &entry, jsontext.AllowInvalidUTF8(true)) != nil {
		return call{}, false
	}
	start := callStart.FindStringSubmatch(entry.Message)
	if start == nil {
		return call{}, false
	}
	c := call{pid: number(start[1]), returned: start[2] == "X", name: start[3]}
	rest := entry.Message[len(start[0]):]
	if !c.returned {
		c.args = strings.TrimSuffix(rest, ")")
		return c, true
	}
	at := max(0, strings.LastIndex(rest, ") = "))
	end := callEnd.FindStringSubmatch(rest[at:])
	if end == nil {
		return call{}, false
	}
	c.args, c.result, c.errno = rest[:at], number(end[1]), number(end[2])
	return c, true
}

// number reads digits that a pattern matched. None are 0, and too many are the largest int.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// cutLast removes the last n arguments, which must be of runsc's own making, and returns the first of them too.
func cutLast(args string, n int) (rest, first string) {
	for range n {
		at := strings.LastIndex(args, ", ")
		if at < 0 {
			return "", args
		}
		args, first = args[:at], args[at+len(", "):]
	}
	return args, first
}
