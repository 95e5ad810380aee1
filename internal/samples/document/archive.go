package document

import (
	"bytes"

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
	f.holdMembers(format.Members(source, source.Size(), f.passwords, f.budget))
	return nil
}
