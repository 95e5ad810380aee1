package iso9660

import (
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"slices"
	"testing"
)

const rootSector, dataSector = 18, 19

func record(name string, flags byte, first, size uint32) []byte {
	r := append(make([]byte, recordLen), name...)
	r[0], r[25], r[32] = byte(len(r)), flags, byte(len(name))
	binary.LittleEndian.PutUint32(r[2:], first)
	binary.LittleEndian.PutUint32(r[10:], size)
	return r
}

// imageOf has one folder with these records, and then a sector that starts with "harmless".
func imageOf(records ...[]byte) []byte {
	image := make([]byte, (dataSector+1)*sector)
	root := record("\x00", flagFolder, rootSector, sector)
	copy(image[firstDescriptor:], "\x01CD001\x01")
	copy(image[firstDescriptor+156:], root)
	copy(image[firstDescriptor+sector:], "\xffCD001\x01")
	copy(image[rootSector*sector:], append(root, slices.Concat(records...)...))
	copy(image[dataSector*sector:], "harmless")
	return image
}

func readAll(image []byte) (files map[string]string, failures int) {
	files = map[string]string{}
	for f, err := range Files(bytes.NewReader(image), int64(len(image))) {
		var r io.Reader
		if err == nil {
			r, err = f.Open()
		}
		if err != nil {
			failures++
			continue
		}
		content, _ := io.ReadAll(r)
		files[f.Path] = string(content)
	}
	return files, failures
}

func TestCraftedFolders(t *testing.T) {
	file := record("A.TXT;1", 0, dataSector, 8)
	for name, c := range map[string]struct {
		image    []byte
		failures int
	}{
		"a folder that holds itself": {imageOf(record("LOOP", flagFolder, rootSector, sector), file), 0},
		"a folder past the end":      {imageOf(record("FAR", flagFolder, 1<<30, sector), file), 1},
		"a file past the end":        {imageOf(record("FAR", 0, dataSector, 1<<31), file), 1},
		"a record cut short":         {imageOf(file, []byte{5}), 1},
	} {
		if got, failures := readAll(c.image); !maps.Equal(got, map[string]string{"A.TXT": "harmless"}) || failures != c.failures {
			t.Errorf("%s: got %q and %d failures", name, got, failures)
		}
	}
}

func TestAFileInSeveralExtents(t *testing.T) {
	got, failures := readAll(imageOf(record("A", flagContinued, dataSector, 4), record("A", 0, dataSector, 8)))
	if got["A"] != "harmharmless" || failures > 0 {
		t.Errorf("got %q and %d failures", got, failures)
	}
}

// FuzzFiles varies the root folder, since an image's first 32 KiB mean nothing.
func FuzzFiles(f *testing.F) {
	f.Add(record("A.TXT;1", 0, dataSector, 8), false)
	f.Add(record("\x00F", flagFolder, rootSector, 100), true)
	f.Fuzz(func(t *testing.T, records []byte, joliet bool) {
		image := imageOf(records)
		if joliet {
			image[firstDescriptor] = typeSupplementary
			copy(image[firstDescriptor+88:], "%/E")
		}
		files, _ := readAll(image)
		for path := range files {
			if len(path) > 2*maxPath {
				t.Errorf("a path of %d bytes", len(path))
			}
		}
	})
}
