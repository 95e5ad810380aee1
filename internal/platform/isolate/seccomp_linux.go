package isolate

import (
	"os"
	"runtime"
	"slices"
	"strings"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/sys/unix"
)

// runtimeCalls are what the Go runtime and the C library need to compute, and to use the descriptors that
// they have. All else is refused, so a call that a later kernel adds is too.
const runtimeCalls = `
	read readv pread64 write writev recvmsg sendmsg lseek fstat close
	mmap munmap mremap mprotect madvise brk
	futex sched_yield sched_getaffinity rseq set_robust_list getpid gettid exit exit_group
	nanosleep clock_nanosleep clock_gettime gettimeofday restart_syscall getrandom
	rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack
	epoll_ctl epoll_wait epoll_pwait`

// programCalls are what it takes besides to load a program and start the C library.
const programCalls = `
	execve arch_prctl set_tid_address access faccessat faccessat2 stat lstat statx readlink readlinkat
	getcwd getuid geteuid getgid getegid getrusage times time sysinfo uname fstatfs`

func hasSeccomp() bool {
	_, err := arch.GetInfo("")
	return err == nil && seccomp.Supported()
}

// limitSyscalls filters the system calls of every thread. Unless the child is to read files, it cannot open
// one even where there is no Landlock.
func limitSyscalls(t childConfig) error {
	if !hasSeccomp() {
		return nil
	}
	allowed := seccomp.SyscallGroup{
		Action: seccomp.ActionAllow,
		Names:  strings.Fields(runtimeCalls),
		NamesWithCondtions: []seccomp.NameWithConditions{
			allowWhen("clone", 0, seccomp.BitsSet, unix.CLONE_THREAD),
			allowWhen("tgkill", 0, seccomp.Equal, uint64(os.Getpid())),
			// Another command, F_SETOWN, would have the kernel signal any process.
			allowWhen("fcntl", 1, seccomp.Equal, unix.F_GETFL),
		},
	}
	if len(t.Program) > 0 {
		allowed.Names = append(allowed.Names, strings.Fields(programCalls)...)
		allowed.NamesWithCondtions = append(allowed.NamesWithCondtions,
			allowWhen("fcntl", 1, seccomp.Equal, unix.F_SETFD),
			// Without a new value, this only reads a limit.
			allowWhen("prlimit64", 2, seccomp.Equal, 0))
	}
	if len(t.Readable) > 0 || len(t.Program) > 0 {
		allowed.Names = append(allowed.Names, "getdents64", "newfstatat", "fstatat")
		allowed.NamesWithCondtions = append(allowed.NamesWithCondtions,
			allowWhen("openat", 2, seccomp.BitsNotSet, unix.O_ACCMODE|unix.O_CREAT|unix.O_TRUNC))
	}
	if t.OpensOutput {
		allowed.NamesWithCondtions = append(allowed.NamesWithCondtions, allowWhen("openat", 2, seccomp.BitsSet, unix.O_WRONLY))
	}
	processor, err := arch.GetInfo("")
	if err != nil {
		return err
	}
	allowed.Names = slices.DeleteFunc(allowed.Names, func(name string) bool {
		_, exists := processor.SyscallNames[name]
		return !exists
	})
	// A filter cannot see the flags of clone3. Told that it does not exist, the C library uses clone.
	absent := seccomp.SyscallGroup{Action: seccomp.ActionErrno | seccomp.Action(unix.ENOSYS), Names: []string{"clone3"}}

	// Privileges are given up by one thread, which must be the one that loads the filter.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return seccomp.LoadFilter(seccomp.Filter{
		NoNewPrivs: true,
		Flag:       seccomp.FilterFlagTSync,
		Policy:     seccomp.Policy{DefaultAction: seccomp.ActionErrno, Syscalls: []seccomp.SyscallGroup{absent, allowed}},
	})
}

func allowWhen(call string, argument uint32, is seccomp.Operation, value uint64) seccomp.NameWithConditions {
	return seccomp.NameWithConditions{
		Name: call, Conditions: []seccomp.Condition{{Argument: argument, Operation: is, Value: value}},
	}
}
