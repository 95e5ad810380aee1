package document

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/custody/custody/internal/samples/archive"
)

// Child is a file that another holds.
type Child struct {
	// Name may hold any path, so it must never be used as one.
	Name string
	// Offset and Size place its bytes in what the reader wrote.
	Offset, Size int64
	// LeftOut is why it has no bytes, if it has none.
	LeftOut Cause
}

// empty is the one cause that leaves no content unread.
const empty Cause = "empty"

// hold takes a file that this one holds, and charges it to the budget. It reports whether there is room for more.
// If content fails, the child is left out with that cause.
func (f *file) hold(name string, content io.Reader) bool {
	switch {
	case f.tooDeep():
		return false
	case f.budget.Bytes <= 0:
		return !f.metLimit(archive.ErrBytes)
	case f.budget.Members <= 0:
		return !f.metLimit(archive.ErrMembers)
	}
	f.budget.Members--
	size, err := f.write(io.LimitReader(content, f.budget.Bytes+1))
	if size > f.budget.Bytes {
		err = archive.ErrBytes
	}
	f.budget.Bytes = max(f.budget.Bytes-size, 0)
	return f.addChild(name, size, err)
}

// holdMembers takes the members of an archive, which charge the budget themselves.
func (f *file) holdMembers(members iter.Seq2[archive.Member, error]) {
	if f.tooDeep() {
		return
	}
	for member, err := range members {
		var content io.Reader
		var size int64
		if err == nil {
			content, err = member.Open()
		}
		if err == nil {
			size, err = f.write(content)
		}
		if !f.addChild(member.Name, size, err) {
			return
		}
	}
}

func (f *file) write(content io.Reader) (size int64, err error) {
	limit := f.request.Limits.FileBytes
	size, err = io.Copy(f.out, io.LimitReader(content, int64(limit)+1))
	f.written += size
	if err == nil && size > int64(limit) {
		err = Cause(fmt.Sprintf("file is larger than the limit of %s (--max-sample-size)", limit))
	}
	return size, err
}

// addChild records the bytes that were written last, and reports whether there is room for more.
func (f *file) addChild(name string, size int64, err error) bool {
	child := Child{Name: line(name)}
	switch {
	case f.metLimit(err):
		return false
	case err != nil:
		child.LeftOut = causeOf(err)
		f.notOpened(cmp.Or(child.Name, "a part"), err)
	case size == 0:
		child.LeftOut = empty
	default:
		child.Offset, child.Size = f.written-size, size
	}
	f.children = append(f.children, child)
	return true
}

// metLimit reports whether err says that the budget is used up, and records it if so.
func (f *file) metLimit(err error) bool {
	switch limits := f.request.Limits; {
	case errors.Is(err, archive.ErrMembers):
		f.stopAt("the limit is %d members (--max-archive-members)", limits.Members)
	case errors.Is(err, archive.ErrBytes):
		f.stopAt("the limit is %s (--max-archive-size)", limits.Bytes)
	default:
		return false
	}
	return true
}

// tooDeep reports whether the file's children would be past the limit on depth, and records it if so.
func (f *file) tooDeep() bool {
	past := f.request.Depth > f.request.Limits.Depth
	if past {
		f.stopAt("the limit is %d deep (--max-archive-depth)", f.request.Limits.Depth)
	}
	return past
}

func (f *file) stopAt(format string, limit any) {
	f.limit = Cause(fmt.Sprintf(format, limit))
	f.notOpened("the files that it holds", f.limit)
}
