package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// cost is what one piece of work took. Its memory is a peak, in bytes.
type cost struct {
	elapsed, processor time.Duration
	memory             int64
}

func (c cost) String() string {
	text := fmt.Sprintf("%.1f MiB, %.2f s", float64(c.memory)/mebibyte, c.elapsed.Seconds())
	if c.processor > 0 {
		text += fmt.Sprintf(" (CPU %.2f s)", c.processor.Seconds())
	}
	return text
}

// runChild runs a program to its end, which must be a success. It needs Linux.
// The peak is read from /proc while the child lives, since the one that wait reports is never below this process's own.
func runChild(ctx context.Context, program string, args ...string) (c cost, err error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stderr = []string{}, &stderr // no setting of the caller's may point it at another installation
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return c, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		c.memory = max(c.memory, peakMemory(cmd.Process.Pid))
		select {
		case <-time.After(10 * time.Millisecond):
		case err := <-ended:
			if err != nil {
				return c, fmt.Errorf("%s %s: %w\n%s", program, args[0], err, &stderr)
			}
			c.elapsed, c.processor = time.Since(start), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
			return c, nil
		}
	}
}

// peakMemory is 0 for a process that has ended.
func peakMemory(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kib int64
	_, _ = fmt.Sscan(rest, &kib)
	return kib << 10
}
