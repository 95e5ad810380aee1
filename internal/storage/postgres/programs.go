package postgres

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// oldestMajor is the first version that compresses with lz4.
const oldestMajor = 14

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// findPrograms returns the folder that holds initdb and postgres. A major of
// zero accepts any supported version. A setting is never second-guessed.
func findPrograms(ctx context.Context, setting string, major int) (string, error) {
	candidates := []string{setting}
	if setting == "" {
		candidates = usualFolders(ctx)
	}
	var unsuitable []string
	for _, candidate := range candidates {
		dir, err := filepath.Abs(candidate)
		if err != nil {
			return "", err
		}
		switch found := majorIn(ctx, dir); {
		case found == 0:
		case found == major, major == 0 && found >= oldestMajor:
			return dir, nil
		default:
			unsuitable = append(unsuitable, fmt.Sprintf("version %d in %s", found, dir))
		}
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}

	found := "none was found"
	if len(unsuitable) > 0 {
		found = "found only " + strings.Join(unsuitable, ", ")
	} else if setting != "" {
		found = setting + " holds no working initdb and postgres"
	}
	if major != 0 {
		return "", fmt.Errorf("the existing data needs PostgreSQL %[1]d, but %[2]s: "+
			"install version %[1]d, or convert the data with pg_upgrade", major, found)
	}
	return "", fmt.Errorf("a PostgreSQL server of version %d or later is needed, but %s: "+
		"install one (Debian and Ubuntu: apt-get install postgresql), or give --postgres-url", oldestMajor, found)
}

// usualFolders lists where the programs may be, best first.
func usualFolders(ctx context.Context) []string {
	var dirs []string
	if path, err := exec.LookPath("postgres"); err == nil {
		dirs = append(dirs, filepath.Dir(path))
	}
	if out, err := exec.CommandContext(ctx, "pg_config", "--bindir").Output(); err == nil {
		dirs = append(dirs, strings.TrimSpace(string(out)))
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin",
		"/usr/pgsql-*/bin",
		"/usr/libexec/postgresql*",
		"/usr/local/pgsql/bin",
		"/opt/homebrew/opt/postgresql*/bin",
		"/usr/local/opt/postgresql*/bin",
		"/Applications/Postgres.app/Contents/Versions/*/bin",
	} {
		matches, _ := filepath.Glob(pattern) // fails only on a malformed pattern
		slices.Reverse(matches)              // newest first
		for _, dir := range matches {
			if !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// majorIn returns the major version of the server in dir, or zero if there is none.
func majorIn(ctx context.Context, dir string) int {
	if _, err := exec.LookPath(filepath.Join(dir, "initdb")); err != nil {
		return 0
	}
	out, err := exec.CommandContext(ctx, filepath.Join(dir, "postgres"), "--version").Output()
	match := versionPattern.FindSubmatch(out)
	if err != nil || match == nil {
		return 0
	}
	major, _ := strconv.Atoi(string(match[1])) // the pattern admits only digits
	return major
}
