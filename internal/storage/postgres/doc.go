// Package postgres connects to Postgres, and runs a private server for
// installations that bring none.
//
// The private server listens on a Unix socket that no other local user can
// reach, never runs as root, and keeps fsync on. One process owns it at a time
// and restarts it if it dies. On Linux it shuts down cleanly even when its
// owner is killed; elsewhere the next owner shuts it down. An existing cluster
// is never deleted, upgraded or opened by another major version.
package postgres
