package features

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/custody/custody/internal/testkit/documents"
)

func (s *sampleSteps) archiveSteps(sc scenarioContext) {
	sc.Step(`^an archive `+quoted+` of `+quoted+`, made by `+quoted+`$`, func(name, members, command string) {
		dir := s.tempDir()
		for _, member := range split(members) {
			s.must(os.WriteFile(filepath.Join(dir, member), s.file(member), 0o600))
		}
		s.tool(dir, append(strings.Fields(command), split(members)...)...)
		var err error
		s.files[name], err = os.ReadFile(filepath.Join(dir, name))
		s.must(err)
	})
	sc.Step(`^a RAR `+quoted+` of `+quoted+`, locked with `+quoted+`$`, func(name, member, password string) {
		s.files[name] = documents.RAR(password, map[string]string{member: string(s.file(member))})
	})
	sc.Step(`^a zip `+quoted+` of a file named in Shift-JIS, which reads `+quoted+` in code page 437$`, func(name, shown string) {
		const member = "\x97\x5c\x92\xe8\x95\x5c.txt" // 予定表.txt
		s.files[member] = s.file(shown)
		s.plainZip(name, member)
	})
}
