package isolate

import (
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// limitProcess sets the limits that every system has. A core dump would put what was worked on in a file.
func limitProcess(cpu time.Duration) error {
	return errors.Join(lowerLimit(unix.RLIMIT_CORE, 0), lowerLimit(unix.RLIMIT_CPU, uint64(cpu/time.Second)+1))
}

// lowerLimit sets a limit for good. One that the operator has set lower stays.
func lowerLimit(resource int, value uint64) error {
	var limit unix.Rlimit
	err := unix.Getrlimit(resource, &limit)
	if err == nil {
		value = min(value, limit.Cur)
		err = unix.Setrlimit(resource, &unix.Rlimit{Cur: value, Max: value})
	}
	if err != nil {
		return fmt.Errorf("limiting resource %d: %w", resource, err)
	}
	return nil
}
