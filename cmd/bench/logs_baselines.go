package main

import (
	"context"
	"os"
	"path/filepath"
	"time"
)

// logBaselines is what other programs take for the same files.
type logBaselines struct {
	// These are processor times.
	jq, jqOfWindows, ripgrep time.Duration
	// decompress is by the clock.
	decompress time.Duration
	compressed int64
}

func (b *logBench) runBaselines(ctx context.Context) error {
	values := filepath.Join(b.dir, "values")
	err := os.WriteFile(values, valueList(liveValue, 0, b.scaled(ripgrepValues)), 0o600)
	run := func(program string, args ...string) (c cost) {
		if err == nil {
			c, err = runChild(ctx, program, args...)
		}
		return c
	}
	var plain, packed []string
	for _, file := range b.mixed {
		plain, packed = append(plain, file.path), append(packed, file.path+".zst")
	}
	run("zstd", append([]string{"-3", "-q"}, plain...)...)
	b.baselines = logBaselines{
		jq:          run("jq", append([]string{"-c", "."}, plain...)...).processor,
		jqOfWindows: run("jq", "-c", ".", b.windows.path).processor,
		ripgrep:     run("rg", append([]string{"-F", "-f", values, "--count"}, plain...)...).processor,
		decompress:  run("zstd", append([]string{"-d", "--stdout"}, packed...)...).elapsed,
	}
	if err != nil {
		return err
	}
	for _, path := range packed {
		file, err := os.Stat(path)
		if err != nil {
			return err
		}
		b.baselines.compressed += file.Size()
	}
	return nil
}
