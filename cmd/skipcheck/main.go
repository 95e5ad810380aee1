// Command skipcheck runs go test, and fails if a test skips that is not on its short list.
// A machine that has everything installed has no reason to skip, and a skip looks like a pass.
//
//	go run ./cmd/skipcheck [go test's flags and packages]
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "skipcheck:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	test := exec.Command("go", append([]string{"test", "-json"}, args...)...)
	test.Stderr = os.Stderr
	events, err := test.StdoutPipe()
	if err != nil {
		return err
	}
	if err := test.Start(); err != nil {
		return err
	}
	verdict := filter(events, os.Stdout, slices.Contains(args, "-v"))
	return errors.Join(verdict, test.Wait())
}
