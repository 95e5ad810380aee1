package detonate

import (
	"regexp"
	"strings"
)

// longSleep is the number of seconds from which a sleep is taken for an attempt to outlast the sandbox.
const longSleep = 300

var (
	// machineFile matches what tells a virtual machine or a container from a real computer, and serves little else.
	// /proc/cpuinfo is left out: ordinary programs read it.
	machineFile = regexp.MustCompile(`^(/sys/(class|devices/virtual|firmware)/dmi|/sys/hypervisor|/proc/(xen|vz)` +
		`|/dev/(vboxguest|vboxuser|vmci)|/\.dockerenv|/run/\.containerenv)(/|$)`)
	// sleepFor matches a sleep for a length of time, as opposed to one until a moment.
	sleepFor = regexp.MustCompile(`^(?:\w+, 0x0, )?0x[0-9a-f]+ \{sec=(\d+) `)
)

func (t *trace) lookForEvasion(p *task, c call) {
	probe := func(trailing int, relative bool) {
		args, _ := cutLast(c.args, trailing)
		if machineFile.MatchString(t.resolvePath(p, args, relative)) {
			t.recordEvasion("looks_for_virtual_machine", "T1497.001")
		}
	}
	switch c.name {
	case "access", "stat":
		probe(1, false)
	case "open":
		probe(2, false)
	case "openat", "newfstatat", "faccessat":
		probe(2, true)
	case "statx":
		probe(3, true)
	case "ptrace":
		if strings.HasPrefix(c.args, "PTRACE_TRACEME,") {
			t.recordEvasion("looks_for_debugger", "T1622")
		}
	case "nanosleep", "clock_nanosleep":
		if length := sleepFor.FindStringSubmatch(c.args); length != nil && number(length[1]) >= longSleep {
			t.recordEvasion("sleeps_for_long", "T1497.003")
		}
	}
}

func (t *trace) recordEvasion(signature, technique string) {
	t.found.EvasionObserved = true
	t.found.signature(signature)
	t.found.technique(technique)
}
