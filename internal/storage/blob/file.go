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
	return s.WithFiles(ctx, []string{hash}, func(paths []string) error { return use(paths[0]) })
}

// WithFiles is [Store.WithFile] for many blobs at once. The paths are in the order of the hashes.
func (s *Store) WithFiles(ctx context.Context, hashes []string, use func(paths []string) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	paths := make([]string, len(hashes))
	for i, hash := range hashes {
		if f, ok := s.backend.(folder); ok && wellFormed(hash) {
			if _, err := os.Stat(f.path(hash)); err == nil {
				paths[i] = f.path(hash)
				continue
			}
		}
		// A blob that is never committed is a private file, which is swept even if this process is killed.
		local, err := s.Create(ctx)
		if err != nil {
			return err
		}
		defer local.Discard()
		if err := s.download(ctx, hash, local); err != nil {
			return err
		}
		paths[i] = local.file.Name()
	}
	return use(paths)
}

func (s *Store) download(ctx context.Context, hash string, to *Writer) error {
	content, err := s.Open(ctx, hash)
	if err != nil {
		return err
	}
	defer content.Close()
	if _, err := io.Copy(to, content); err != nil {
		return fmt.Errorf("download a blob: %w", err)
	}
	err = to.flush()
	to.buffer = nil // thousands of files may be held at once
	return err
}

// Section is [Writer.Open] for a reader that seeks. The blob must not be compressed.
func (w *Writer) Section() (*io.SectionReader, error) {
	if err := w.Finish(); err != nil {
		return nil, err
	}
	return io.NewSectionReader(w.file, 0, w.size), nil
}

// WithFile is [Store.WithFile] for a blob that is not yet committed. It must not be compressed.
func (w *Writer) WithFile(use func(path string) error) error {
	if err := w.Finish(); err != nil {
		return err
	}
	return use(w.file.Name())
}
