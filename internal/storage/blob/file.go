package blob

import (
	"context"
	"fmt"
	"io"
	"os"
)

// WithFile calls use with the absolute path of a file that holds the blob, for the programs
// that read nothing else. The file must not be changed, and the path holds only during the call.
func (s *Store) WithFile(ctx context.Context, hash string, use func(path string) error) error {
	content, err := s.Open(ctx, hash)
	if err != nil {
		return err
	}
	defer content.Close()
	if f, ok := s.backend.(folder); ok {
		if _, err := os.Stat(f.path(hash)); err == nil {
			return use(f.path(hash))
		}
	}
	// A blob that is never committed is a private file, which is swept even if this process is killed.
	local, err := s.Create(ctx)
	if err != nil {
		return err
	}
	defer local.Discard()
	if _, err := io.Copy(local, content); err != nil {
		return fmt.Errorf("download a blob: %w", err)
	}
	if err := local.flush(); err != nil {
		return err
	}
	return use(local.file.Name())
}

// Section is [Writer.Open] for a reader that seeks. The blob must not be compressed.
func (w *Writer) Section() (*io.SectionReader, error) {
	if err := w.Finish(); err != nil {
		return nil, err
	}
	return io.NewSectionReader(w.file, 0, w.size), nil
}
