package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Family is a process, by its id, and all its descendants. Measuring one needs Linux.
type Family int

// members returns the folders in /proc of those that are alive.
func (f Family) members() []string {
	members := []string{fmt.Sprint("/proc/", int(f))}
	for i := 0; i < len(members); i++ {
		threads, _ := filepath.Glob(members[i] + "/task/*/children")
		for _, thread := range threads {
			children, _ := os.ReadFile(thread) // one that has just ended has none
			for _, child := range strings.Fields(string(children)) {
				members = append(members, "/proc/"+child)
			}
		}
	}
	return members
}

// PSS is their memory in bytes, with each shared page counted once.
func (f Family) PSS() (total int64) {
	for _, member := range f.members() {
		own, _ := kibField(member+"/smaps_rollup", "\nPss:") // one that has just ended holds nothing
		total += own
	}
	return total
}

// CPU is the processor time that they have used, those that have ended included.
func (f Family) CPU() (total time.Duration) {
	const tick = 10 * time.Millisecond
	for _, member := range f.members() {
		// User and system time, its own and then that of the children that it has waited for.
		for _, field := range statFields(member, 14, 17) {
			total += time.Duration(field) * tick
		}
	}
	return total
}

// ParentOf returns the family of a process's parent.
func ParentOf(pid int) (Family, error) {
	parent := statFields(fmt.Sprint("/proc/", pid), 4, 4)
	if parent == nil {
		return 0, fmt.Errorf("the process %d is not in /proc", pid)
	}
	return Family(parent[0]), nil
}

// statFields returns the fields of a process's stat by their numbers in proc(5), or nil if it has ended.
func statFields(folder string, from, to int) (numbers []int) {
	stat, err := os.ReadFile(folder + "/stat")
	if err != nil {
		return nil
	}
	// The second field is a name in brackets, which may hold spaces.
	fromThird := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	for _, field := range fromThird[from-3 : to-2] {
		number, _ := strconv.Atoi(field)
		numbers = append(numbers, number)
	}
	return numbers
}
