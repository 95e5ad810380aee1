package isolate

import (
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/landlock-lsm/go-landlock/landlock"
	landlocksys "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// confineProgram must run on the thread that then starts the program.
func confineProgram(t childConfig) error {
	// The parent asked this for our first thread only.
	if err := unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0); err != nil {
		return err
	}
	if err := limitProcess(t.CPU); err != nil {
		return err
	}
	if err := limitProgramFiles(t.Program[0], t.Readable); err != nil {
		return fmt.Errorf("applying Landlock: %w", err)
	}
	if err := limitSyscalls(t); err != nil {
		return fmt.Errorf("applying seccomp: %w", err)
	}
	return nil
}

// limitProgramFiles lets only the program and its loader be executed.
func limitProgramFiles(program string, readable []string) error {
	loaders, libraries, err := linkage(program)
	if err != nil {
		return err
	}
	const read = landlocksys.AccessFSReadFile
	rules := []landlock.Rule{
		landlock.PathAccess(read|landlocksys.AccessFSExecute, append(loaders, program)...),
		landlock.PathAccess(read, libraries...).IgnoreIfMissing(),
	}
	for _, path := range readable {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		access := landlock.AccessFSSet(read)
		if info.IsDir() {
			access |= landlocksys.AccessFSReadDir
		}
		rules = append(rules, landlock.PathAccess(access, path))
	}
	return landlock.V5.BestEffort().RestrictPaths(rules...)
}

// linkage returns a program's loader, if it has one, and where that finds shared libraries: beside itself,
// and in the folders that the program names.
func linkage(program string) (loaders, libraries []string, err error) {
	file, err := elf.Open(program)
	if err != nil {
		return nil, nil, fmt.Errorf("reading %s: %w", program, err)
	}
	defer file.Close()
	i := slices.IndexFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
	if i < 0 {
		return nil, nil, nil
	}
	name, err := io.ReadAll(file.Progs[i].Open())
	if err != nil {
		return nil, nil, err
	}
	loader, err := filepath.EvalSymlinks(strings.TrimRight(string(name), "\x00"))
	if err != nil {
		return nil, nil, err
	}
	libraries = []string{"/etc/ld.so.cache", filepath.Dir(loader)}
	for _, tag := range []elf.DynTag{elf.DT_RUNPATH, elf.DT_RPATH} {
		lists, err := file.DynString(tag)
		if err != nil {
			return nil, nil, err
		}
		for _, list := range lists {
			libraries = append(libraries, filepath.SplitList(strings.ReplaceAll(list, "$ORIGIN", filepath.Dir(program)))...)
		}
	}
	return []string{loader}, slices.DeleteFunc(libraries, func(path string) bool { return !filepath.IsAbs(path) }), nil
}

// limitProgramMemory lets a child's address space grow by the allowance. A lower limit of the operator's stays.
func limitProgramMemory(pid int, allowance int64) error {
	size, err := addressSpaceSize(strconv.Itoa(pid))
	if err != nil {
		return err
	}
	var limit unix.Rlimit
	if err := unix.Prlimit(pid, unix.RLIMIT_AS, nil, &limit); err != nil {
		return err
	}
	most := min(size+uint64(allowance), limit.Cur)
	return unix.Prlimit(pid, unix.RLIMIT_AS, &unix.Rlimit{Cur: most, Max: most}, nil)
}
