package s3test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// ErrMissing is the reason to skip a test.
var ErrMissing = errors.New("SeaweedFS is not installed: put weed on PATH, or run .ci/install-seaweedfs, which needs micromamba")

const (
	loopback   = "127.0.0.1"
	startLimit = time.Minute
	identities = `{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin", "Read", "Write", "List"]}]}`
)

// weed is one process of SeaweedFS, with a temporary folder.
type weed struct {
	cmd          *exec.Cmd
	dir, address string
}

// findWeed looks on PATH, then in the .tools folder of the checkout.
func findWeed() (string, error) {
	if program, err := exec.LookPath("weed"); err == nil {
		return program, nil
	}
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if found, _ := filepath.Glob(filepath.Join(dir, ".tools/seaweedfs-*/bin/weed")); len(found) > 0 {
			return found[len(found)-1], nil
		}
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return "", ErrMissing
}

func startWeed(keyID, secret string) (*weed, error) {
	program, err := findWeed()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "custody-s3test-")
	if err != nil {
		return nil, err
	}
	w := &weed{dir: dir}
	if err := w.launch(program, fmt.Appendf(nil, identities, keyID, secret)); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return w, nil
}

func (w *weed) launch(program string, config []byte) error {
	if err := os.WriteFile(filepath.Join(w.dir, "s3.json"), config, 0o600); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(w.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	flags := []string{
		"s3.port", "s3.port.grpc", "master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc",
	}
	ports, err := freePorts(len(flags))
	if err != nil {
		return err
	}
	args := []string{
		"-logtostderr", "server", "-dir=" + w.dir, "-ip=" + loopback, "-ip.bind=" + loopback, "-master.telemetry=false",
		"-master.peers=none", "-master.volumeSizeLimitMB=256", "-volume.max=32", "-volume.minFreeSpace=0",
		"-filer.localSocket=filer.sock",
		"-s3", "-s3.ip.bind=" + loopback, "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock",
	}
	for i, flag := range flags {
		args = append(args, fmt.Sprintf("-%s=%d", flag, ports[i]))
	}
	w.address, w.cmd = fmt.Sprintf("%s:%d", loopback, ports[0]), exec.CommandContext(context.Background(), program, args...)
	// It must not take settings or keys from the caller.
	w.cmd.Env = []string{"HOME=" + w.dir, "TMPDIR=" + w.dir}
	w.cmd.Dir, w.cmd.Stdout, w.cmd.Stderr = w.dir, log, log
	return w.cmd.Start()
}

func freePorts(count int) (ports []int, err error) {
	for range count {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(loopback)})
		if err != nil {
			return nil, err
		}
		defer listener.Close() // held to the end, so that the ports differ
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}

// await repeats try until it succeeds.
func (w *weed) await(ctx context.Context, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for {
		err := try(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			log, _ := os.ReadFile(filepath.Join(w.dir, "log"))
			return fmt.Errorf("SeaweedFS did not become ready: %w\n%s", err, log[max(0, len(log)-4096):])
		}
	}
}

func (w *weed) stop() {
	// Nothing that it holds is wanted, so it need not end in order.
	_ = w.cmd.Process.Kill()
	_ = w.cmd.Wait()
	_ = os.RemoveAll(w.dir)
}
