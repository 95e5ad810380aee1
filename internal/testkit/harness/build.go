// Package harness runs the real custody binary and talks to it as a user would.
//
// It knows the program's flags, log and routes, and nothing of its insides, so what passes
// here passes for a user. It signals only the processes that it started.
package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Build returns the binary that CUSTODY_BINARY names, or else builds one into dir.
// The working directory must be inside the module.
func Build(ctx context.Context, dir string) (string, error) {
	if binary := os.Getenv("CUSTODY_BINARY"); binary != "" {
		return filepath.Abs(binary)
	}
	binary := filepath.Join(dir, "custody")
	build := exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/custody/custody/cmd/custody")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build custody: %w\n%s", err, output)
	}
	return binary, nil
}

// InModule returns the full path of a file of the module, in which the working directory must be.
func InModule(ctx context.Context, path string) (string, error) {
	goMod, err := runIn(ctx, "", nil, "go", "env", "GOMOD")
	return filepath.Join(filepath.Dir(string(goMod)), path), err
}
