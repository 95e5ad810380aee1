package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	clients  = 32
	loadTime = 5 * time.Second
	// loadRounds alternate between the work and its baseline, so that a slow spell of the machine hits both.
	loadRounds = 3
)

// rawRequest is written once and sent many times. Like pgbench, the client should leave the cores to the server.
func rawRequest(method, path, header, body string) []byte {
	return fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: bench\r\n%s\r\nContent-Length: %d\r\n\r\n%s", method, path, header, len(body), body)
}

// measureRate has each client send its next request as soon as it has an answer, and returns the answers a second.
func measureRate(
	ctx context.Context, r installation, length time.Duration, status int, request func(client, n int) []byte,
) (float64, error) {
	var answered atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for client := range clients {
		group.Go(func() error {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(r.URL(), "http://"))
			if err != nil {
				return err
			}
			defer conn.Close()
			for n, replies := 0, bufio.NewReader(conn); time.Since(start) < length && ctx.Err() == nil; n++ {
				if _, err := conn.Write(request(client, n)); err != nil {
					return err
				}
				if err := discardAnswer(replies, status); err != nil {
					return err
				}
				answered.Add(1)
			}
			return nil
		})
	}
	err := group.Wait()
	return float64(answered.Load()) / time.Since(start).Seconds(), err
}

func discardAnswer(replies *bufio.Reader, status int) error {
	answer, err := http.ReadResponse(replies, nil)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if answer.StatusCode != status {
		return fmt.Errorf("want %d, but the server answered %s", status, answer.Status)
	}
	_, err = io.Copy(io.Discard, answer.Body)
	return err
}

// pgbench runs the one that lies beside the server's programs, on the rig's own Postgres.
func pgbench(ctx context.Context, r installation, args ...string) (string, error) {
	program, err := exec.LookPath("pgbench")
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/pgbench"); len(found) > 0 {
		program, err = found[len(found)-1], nil
	}
	if err != nil {
		return "", err
	}
	output, err := exec.CommandContext(ctx, program, append(args, r.PostgresURL)...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("pgbench: %w\n%s", err, output)
	}
	return string(output), nil
}

func pgbenchRate(ctx context.Context, r installation, length time.Duration, script ...string) (float64, error) {
	output, err := pgbench(ctx, r,
		append(script, "-n", "-M", "prepared", "-c", strconv.Itoa(clients), "-j", "2", "-T", fmt.Sprint(length.Seconds()))...)
	rate := regexp.MustCompile(`tps = ([\d.]+)`).FindStringSubmatch(output)
	if err != nil || rate == nil {
		return 0, fmt.Errorf("pgbench gave no rate: %w", err)
	}
	return strconv.ParseFloat(rate[1], 64)
}
