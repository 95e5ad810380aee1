package detonate

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/custody/custody/internal/platform/input"
)

const (
	maxTrace = 32 * input.MiB
	// supervisorPID is the shell that starts the sample. It is not part of the sample's behaviour.
	supervisorPID = 1
	// scratchFolder is where a sample starts, and where it may write.
	scratchFolder = "/tmp"
)

// trace folds runsc's log into findings.
type trace struct {
	found      *findings
	started    bool // the sample's own execve succeeded
	startErrno int  // or why it did not

	tasks   map[int]*task
	order   []*task
	parents map[int]int // of threads too, as clone3 does not show which it made
	forking task        // the last to enter a fork; its child may be heard from before the fork returns
	sockets sockets
}

// task is a process as the trace has shown it so far.
type task struct {
	Process
	folder string // its working directory
}

func newTrace() *trace {
	t := &trace{
		found: newFindings("gvisor"), tasks: map[int]*task{}, parents: map[int]int{},
		forking: task{folder: scratchFolder}, sockets: sockets{protocols: map[descriptor]string{}},
	}
	t.found.NetworkIsolation = true
	return t
}

// read follows the log until it ends, or until the sample must be stopped, and then says why.
func (t *trace) read(log io.Reader) (stop string) {
	limited := &io.LimitedReader{R: log, N: int64(maxTrace)}
	lines := bufio.NewScanner(limited)
	lines.Buffer(make([]byte, 64<<10), int(maxTrace)+1)
	for lines.Scan() {
		if c, ok := parseCall(lines.Bytes()); ok {
			t.apply(c)
		}
		switch {
		case t.startErrno != 0:
			return "it could not start"
		case len(t.order) > maxItems:
			return fmt.Sprintf("it started more than %d processes", maxItems)
		}
	}
	if limited.N == 0 {
		return fmt.Sprintf("its trace passed the limit of %s", maxTrace)
	}
	return ""
}

// finish returns all that was seen.
func (t *trace) finish() *findings {
	for _, p := range t.order {
		p.ParentPID = t.parents[p.PID]
		t.found.process(p.Process)
	}
	return t.found
}

func (t *trace) apply(c call) {
	if !t.started && c.name != "execve" {
		return
	}
	p := t.task(c.pid)
	switch {
	case !c.returned:
		t.onEntry(p, c)
	case c.errno == 0:
		t.started = true
		t.onSuccess(p, c)
	case !t.started:
		t.startErrno = c.errno
	}
}

// onEntry records attempts, which count whatever comes of them, and even if they never return.
func (t *trace) onEntry(p *task, c call) {
	switch c.name {
	case "clone", "clone3", "fork", "vfork":
		if !strings.Contains(c.args, "CLONE_THREAD") {
			t.forking = *p
		}
	case "connect", "sendto", "sendmsg":
		t.recordConnection(p, c)
	default:
		t.lookForEvasion(p, c)
	}
}

func (t *trace) onSuccess(p *task, c call) {
	switch c.name {
	case "clone", "clone3", "fork", "vfork":
		t.forked(p, c)
	case "execve", "execveat":
		t.executed(p, c)
	case "chdir":
		p.folder = t.resolvePath(p, c.args, false)
	case "fchdir":
		_, folder, _ := strings.Cut(c.args, " ")
		p.folder = storable(folder)
	case "open", "openat", "creat":
		t.opened(p, c)
	case "rename", "renameat", "renameat2":
		t.renamed(p, c)
	case "socket":
		t.sockets.made(p.PID, c)
	}
}

// task returns a process, which at first sight is a copy of the one that forked last.
func (t *trace) task(pid int) *task {
	p, known := t.tasks[pid]
	if !known {
		p = new(t.forking)
		p.PID = pid
		t.tasks[pid] = p
		if pid != supervisorPID {
			t.order = append(t.order, p)
		}
	}
	return p
}

func (t *trace) forked(parent *task, c call) {
	// A parent is older than its child. Any other result is a number from a PID namespace of the sample's own.
	if _, known := t.parents[c.result]; known || c.result <= parent.PID || strings.Contains(c.args, "CLONE_THREAD") {
		return
	}
	if parent.PID != supervisorPID {
		t.parents[c.result] = parent.PID
	}
	if c.name != "clone3" {
		t.forking = *parent
		t.task(c.result)
	}
}

const (
	quoted = `"(?:[^"\\]|\\.)*"`
	vector = `(?:null|0x[0-9a-f]+ (?:\(error[^"]*\)|\[((?:` + quoted + `(?:, )?)*)\]))`
)

var (
	// The arguments and the environment are quoted, so read from the right they can be split in only one way.
	execArgs   = regexp.MustCompile(`(?s)^(.*), ` + vector + `, ` + vector + `$`)
	quotedWord = regexp.MustCompile(quoted)
	plainWord  = regexp.MustCompile(`^[\pL\pN_@%+=:,./-]+$`)
)

func (t *trace) executed(p *task, c call) {
	args, relative := c.args, c.name == "execveat"
	if relative {
		args, _ = cutLast(args, 1)
	}
	parts := execArgs.FindStringSubmatch(args)
	if parts == nil {
		t.found.warn("a process ran a program that the trace does not name")
		return
	}
	words := quotedWord.FindAllString(parts[2], maxText)
	for i, word := range words {
		if text, err := strconv.Unquote(word); err == nil {
			words[i] = shellWord(text)
		}
	}
	p.Image, p.CommandLine = t.resolvePath(p, parts[1], relative), storable(strings.Join(words, " "))
}

// shellWord quotes an argument as a shell would need it, so that a command line shows where each one ends.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
