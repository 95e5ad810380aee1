package features

import (
	"archive/zip"
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cucumber/godog"
)

// fileSteps make the samples. Every one is harmless: text, noise, or a program that Debian ships.
func (s *sampleSteps) fileSteps(sc scenarioContext) {
	sc.Step(`^a sample `+quoted+` that says `+quoted+`$`, func(name, text string) { s.files[name] = []byte(text) })
	sc.Step(`^a sample `+quoted+` that says:$`, func(name string, text *godog.DocString) { s.files[name] = []byte(text.Content + "\n") })
	sc.Step(`^the sample `+quoted+` also says `+quoted+` in UTF-16$`, func(name, text string) {
		s.files[name] = append(s.files[name], 0, 0)
		for _, ascii := range []byte(text + "\x00") {
			s.files[name] = append(s.files[name], ascii, 0)
		}
	})
	sc.Step(`^a sample `+quoted+` of (\d+) random bytes$`, func(name string, size int) { s.files[name] = sampleNoise(name, size) })
	sc.Step(`^a sample `+quoted+` that lists (\d+) URLs twice$`, func(name string, count int) {
		for i := range 2 * count {
			s.files[name] = fmt.Appendf(s.files[name], "https://files.example/%d\n", i%count)
		}
	})
	sc.Step(`^a sample `+quoted+` that shares (\d+)% of `+quoted+`$`, func(name string, share int, other string) {
		kept := len(s.file(other)) * share / 100
		s.files[name] = slices.Concat(s.file(other)[:kept], sampleNoise(name, len(s.file(other))-kept))
	})
	sc.Step(`^a copy `+quoted+` of the sample `+quoted+`(?: (.+))?$`, func(name, original, change string) {
		s.files[name] = s.changed(bytes.Clone(s.file(original)), change)
	})
	sc.Step(`^a zip `+quoted+` of `+quoted+`$`, s.plainZip)
	sc.Step(`^a zip `+quoted+` of `+quoted+`, locked by (ZipCrypto|AES) with `+quoted+`$`, s.lockedZip)
	s.archiveSteps(sc)
}

// file is what a step made under this name, or else a known program, or else a text of its own.
func (s *sampleSteps) file(name string) []byte {
	if content, made := s.files[name]; made {
		return content
	}
	switch name {
	case "t32.exe", "t64.exe", "t64-arm.exe":
		return s.installed("/usr/lib/python3/dist-packages/distlib/"+name, "python3-distlib")
	case "zlib1.dll":
		return s.installed("/usr/x86_64-w64-mingw32/lib/zlib1.dll", "libz-mingw-w64")
	case "ls", "gzip":
		return s.installed("/usr/bin/"+name, "a Linux system")
	case "bare.elf":
		return s.encoded(elf.Header32{Ident: [16]byte{0x7f, 'E', 'L', 'F', 1, 1, 1}, Type: uint16(elf.ET_EXEC), Machine: uint16(elf.EM_386), Version: 1, Entry: 0x8048000, Ehsize: 52})
	case "bare.macho":
		return append(s.encoded(macho.FileHeader{Magic: macho.Magic64, Cpu: macho.CpuAmd64, SubCpu: 3, Type: macho.TypeExec}), make([]byte, 4096)...)
	}
	return fmt.Appendf(nil, "A harmless note: %x\n", sampleNoise(path.Base(name), 200))
}

func (s *sampleSteps) encoded(header any) []byte {
	content, err := binary.Append(nil, binary.LittleEndian, header)
	s.must(err)
	return content
}

func (s *sampleSteps) installed(path, from string) []byte {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		s.t.Skipf("skipped: %s is missing; it comes with %s", path, from)
	}
	s.must(err)
	return content
}

func (s *sampleSteps) changed(content []byte, change string) []byte {
	switch change {
	case "":
	case "with a few bytes changed":
		for i := 1; i <= 8; i++ {
			content[len(content)*i/10] ^= 0x55
		}
	case "cut after 100 bytes":
		return content[:100]
	case "cut in half":
		return content[:len(content)/2]
	case "with its headers garbled":
		// Only the signatures are spared, so that the parser of the format is still chosen.
		start := elf.EI_NIDENT
		if bytes.HasPrefix(content, []byte("MZ")) {
			start = int(binary.LittleEndian.Uint32(content[0x3c:])) + len("PE\x00\x00")
		}
		copy(content[start:], sampleNoise(change, 600))
	case "with a section named as a packer's":
		return bytes.Replace(content, []byte(".rdata\x00\x00"), []byte("UPX1\x00\x00\x00\x00"), 1)
	case "with noise for its code":
		program, err := pe.NewFile(bytes.NewReader(content))
		s.must(err)
		code := program.Section(".text")
		copy(content[code.Offset:], sampleNoise(change, int(code.Size)))
	default:
		s.t.Fatalf("no step knows how to make a copy %s", change)
	}
	return content
}

func (s *sampleSteps) plainZip(name, members string) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for _, member := range split(members) {
		part, err := archive.Create(member)
		s.must(err)
		_, err = part.Write(s.file(member))
		s.must(err)
	}
	s.must(archive.Close())
	s.files[name] = content.Bytes()
}

func (s *sampleSteps) lockedZip(name, members, cipher, password string) {
	dir := s.tempDir()
	for _, member := range split(members) {
		s.must(os.WriteFile(filepath.Join(dir, member), s.file(member), 0o600))
	}
	command := []string{"zip", "-P", password, name}
	if cipher == "AES" {
		command = []string{"7zz", "a", "-tzip", "-mem=AES256", "-p" + password, name}
	}
	s.tool(dir, slices.Concat(command, split(members))...)
	var err error
	s.files[name], err = os.ReadFile(filepath.Join(dir, name))
	s.must(err)
}

func (s *sampleSteps) needs(program string) {
	if _, err := exec.LookPath(program); err != nil {
		s.t.Skipf("skipped: the program %s is not installed", program)
	}
}

// tool runs a program in a folder, and returns its standard output.
func (s *sampleSteps) tool(dir string, command ...string) []byte {
	s.needs(command[0])
	var complaint strings.Builder
	cmd := exec.CommandContext(s.ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &complaint, append(os.Environ(), "CGO_ENABLED=0")
	output, err := cmd.Output()
	s.require(err == nil, "%s: %v\n%s", command[0], err, &complaint)
	return output
}

// sampleNoise is the same for the same seed.
func sampleNoise(seed string, size int) []byte {
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8(sha256.Sum256([]byte(seed))).Read(noise) // it never fails
	return noise
}

func sampleHashes(content []byte) map[string]string {
	return map[string]string{
		"sha256": fmt.Sprintf("%x", sha256.Sum256(content)),
		"sha1":   fmt.Sprintf("%x", sha1.Sum(content)),
		"md5":    fmt.Sprintf("%x", md5.Sum(content)),
	}
}
