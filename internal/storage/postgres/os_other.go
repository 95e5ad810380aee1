//go:build !linux

package postgres

import "syscall"

// stopWithParent needs Linux. Here the server outlives a killed owner, until the next one evicts it.
func stopWithParent(*syscall.SysProcAttr) {}

// inheritedHome needs Linux. Here the account must be able to pass through every folder above the home.
func inheritedHome(h home) string { return string(h) }

// isStalePID needs Linux. Here Postgres judges its pid file alone.
func isStalePID(int) bool { return false }
