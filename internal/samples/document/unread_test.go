package document

import (
	"bytes"
	"image"
	"image/png"
	"slices"
	"testing"

	"github.com/custody/custody/internal/testkit/documents"
)

func TestAZipAfterOtherContentIsNotOpened(t *testing.T) {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))); err != nil {
		t.Fatal(err)
	}
	for _, start := range [][]byte{picture.Bytes(), []byte("some words")} {
		got := Read(slices.Concat(start, documents.Docx{}.Bytes()))
		if !slices.Equal(got.Causes, []Cause{zipAtEnd}) {
			t.Errorf("after %.10q, the causes are %q", start, got.Causes)
		}
	}
}

func TestABareLZMAStreamIsNotOpened(t *testing.T) {
	if got := Read([]byte("\x5d\x00\x00\x80\x00\xff\xff")); !slices.Equal(got.Causes, []Cause{noReader("LZMA")}) {
		t.Errorf("the causes are %q", got.Causes)
	}
}
