package detonate

import (
	"path"
	"regexp"
	"strings"
)

var (
	// pointer comes before each path, and is all that parts it from the path before.
	pointer = regexp.MustCompile(`, 0x[0-9a-f]+ `)
	// notAFile matches what can be opened for writing without writing a file.
	notAFile   = regexp.MustCompile(`^/dev/(\w+|(fd|pts)/\d+)$|^/proc/[\w-]+/(\w+|fd/\d+)$`)
	writeFlags = regexp.MustCompile(`O_WRONLY|O_RDWR|O_CREAT|O_TRUNC`)
	// renameArgs has the old path and the new, when the new one is absolute or starts from the working directory.
	renameArgs = regexp.MustCompile(`(?s)^(.*), (?:AT_FDCWD .*|0xf+9c), (0x[0-9a-f]+ .*)$|^(0x[0-9a-f]+ .*), (0x[0-9a-f]+ .*)$`)
)

// resolvePath returns the absolute path that "POINTER PATH" names, or with relative, "DESCRIPTOR FOLDER, POINTER PATH".
// Symbolic links are not followed.
func (t *trace) resolvePath(p *task, args string, relative bool) string {
	first, name, _ := strings.Cut(args, " ")
	folder := p.folder
	if relative {
		parts := pointer.Split(name, 3)
		switch len(parts) {
		case 1:
			return ""
		case 3:
			return t.resolveAmbiguousPath(name)
		}
		folder, name = parts[0], parts[1]
		if first == "AT_FDCWD" {
			p.folder = storable(folder)
		}
	}
	if path.IsAbs(name) {
		folder = "/"
	}
	return storable(path.Join(folder, name))
}

// resolveAmbiguousPath handles a folder or a name that imitates the text between them. It is never cleaned or believed to
// be absolute, so it cannot pass for a path that the sample did not use.
func (t *trace) resolveAmbiguousPath(both string) string {
	t.found.warn("a path imitates the trace's punctuation, and may not be shown exactly")
	parts := pointer.Split(both, 2)
	if strings.HasPrefix(parts[1], scratchFolder+"/") {
		return storable(parts[1])
	}
	return storable(parts[0] + "/" + parts[1])
}

func (t *trace) opened(p *task, c call) {
	args, flags := cutLast(c.args, 2)
	if c.name == "creat" {
		args, _ = cutLast(c.args, 1)
		flags = "O_CREAT"
	}
	if !writeFlags.MatchString(flags) {
		return
	}
	if name := t.resolvePath(p, args, c.name == "openat"); !notAFile.MatchString(name) {
		t.found.file(File{Path: name})
	}
}

// renamed lists a written file under its new name as well.
func (t *trace) renamed(p *task, c call) {
	args := c.args
	if c.name == "renameat2" {
		args, _ = cutLast(args, 1)
	}
	parts := renameArgs.FindStringSubmatch(args)
	if parts == nil || len(pointer.FindAllString(args, 3)) > 2 {
		t.found.warn("a file was renamed, and the trace does not show its new name")
		return
	}
	if _, written := t.found.fileAt[t.resolvePath(p, parts[1]+parts[3], c.name != "rename")]; written {
		t.found.file(File{Path: t.resolvePath(p, parts[2]+parts[4], false)})
	}
}
