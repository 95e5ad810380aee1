package document

import (
	"bytes"
	"cmp"
	"path"
	"strings"

	"github.com/custody/custody/internal/samples/archive"
)

func isArchive(data []byte) bool {
	_, known := archive.Detect(bytes.NewReader(data), int64(len(data)))
	return known
}

func readArchive(f *file) error {
	source := bytes.NewReader(f.data)
	format, _ := archive.Detect(source, source.Size())
	f.fact("archive_format", format.Name)
	f.holdMembers(func(yield func(archive.Member, error) bool) {
		for member, err := range format.Members(source, source.Size(), f.passwords, f.budget) {
			if err == nil && member.Name == "" {
				member.Name = unpackedName(f.request.Name)
			}
			if !yield(member, err) {
				return
			}
		}
	})
	return nil
}

// unpackedName is what programs call a member without a name: the archive's own, less its extension.
func unpackedName(name string) string {
	return cmp.Or(strings.TrimSuffix(name, path.Ext(name)), "content")
}
