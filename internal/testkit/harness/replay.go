package harness

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"slices"
)

var replayGreeting = regexp.MustCompile(`(http://\S+)\nUser: +(\S+)\nPassword: +(\S+)\n`)

// Replay starts `custody audit replay` in place of serve, with Args as its further flags, and returns the login that it printed.
// A replay has a store of its own, so Data and PostgresURL play no part.
func (s *Server) Replay(ctx context.Context, pack string) (username, password string, err error) {
	earlier := len(s.Stdout.String())
	args := slices.Concat([]string{"audit", "replay", pack, "--listen", "127.0.0.1:0"}, s.Args)
	cmd := exec.CommandContext(context.WithoutCancel(ctx), s.Binary, args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), isSetting), s.Env...)
	err = s.launch(ctx, cmd, func(context.Context) bool {
		greeting := replayGreeting.FindStringSubmatch(s.Stdout.String()[earlier:])
		if greeting != nil {
			s.url.Store(greeting[1])
			username, password = greeting[2], greeting[3]
		}
		return greeting != nil
	})
	return username, password, err
}
