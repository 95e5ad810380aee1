package rule

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/samples/archive"
	"github.com/custody/custody/internal/samples/yara"
)

// MaxImportBytes bounds an archive of rules, both as it is sent and unpacked.
const MaxImportBytes = 64 * input.MiB

const (
	maxImportRules = 20_000
	// maxImportFiles counts also those that hold no rule.
	maxImportFiles = 100_000
	tarBlock       = 512
)

// visitor is given one file of an archive. It need not read all of it.
type visitor func(name string, content io.Reader) error

// walkRules visits the files that may hold a rule, in the archive's order. What is wrong with the archive is a fault.
func walkRules(packed *io.SectionReader, visit visitor) error {
	ruleFiles := 0
	return walkFiles(packed, func(name string, content io.Reader) error {
		if !IsRuleFile(name) {
			return nil
		}
		if ruleFiles++; ruleFiles > maxImportRules {
			return fault.TooLarge("the archive holds more than the limit of %d rules", maxImportRules)
		}
		return visit(name, content)
	})
}

// IsRuleFile reports whether an import looks for a rule in a file. Its path is clean, and has forward slashes.
func IsRuleFile(name string) bool {
	return rules.IsRuleFile(name) || yara.IsRuleFile(name) && !rules.IsHidden(name)
}

func walkFiles(packed *io.SectionReader, visit visitor) error {
	left, files := int64(MaxImportBytes), 0
	each := func(name string, content io.Reader) error {
		if files++; files > maxImportFiles {
			return explainArchive(archive.ErrMembers)
		}
		metered := &io.LimitedReader{R: explainedReader{content}, N: left + 1}
		if err := visit(cleanPath(name), metered); err != nil {
			return err
		}
		_, err := io.Copy(io.Discard, metered)
		if left = metered.N - 1; left < 0 {
			return explainArchive(archive.ErrBytes)
		}
		return err
	}
	// The other formats of samples are read only in a confined child.
	if format, ok := archive.Detect(packed, packed.Size()); ok && format.Name == "zip" {
		return walkZip(format, packed, each)
	}
	return walkTarGz(packed, each)
}

func walkZip(format archive.Format, packed *io.SectionReader, visit visitor) error {
	budget := &archive.Budget{Members: maxImportFiles, Bytes: int64(MaxImportBytes) + 1}
	for member, err := range format.Members(packed, packed.Size(), nil, budget) {
		if err != nil {
			return explainArchive(err)
		}
		content, err := member.Open()
		if err != nil {
			return explainArchive(err)
		}
		if err := visit(member.Name, content); err != nil {
			return err
		}
	}
	return nil
}

func walkTarGz(packed io.Reader, visit visitor) error {
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		return fault.Invalid("the body must be a zip or a tar.gz of Sigma or YARA files")
	}
	// Folders, links and headers are bounded too, though they count towards no limit of their own.
	plain := &io.LimitedReader{R: unpacked, N: int64(MaxImportBytes) + 4*tarBlock*maxImportFiles}
	for members := tar.NewReader(plain); ; {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, plain) // gzip's checksum is at the end
			header = nil
		}
		switch {
		case plain.N == 0:
			return explainArchive(archive.ErrBytes)
		case err != nil || header == nil:
			return explainArchive(err)
		case header.Typeflag == tar.TypeReg:
			if err := visit(header.Name, members); err != nil {
				return err
			}
		}
	}
}

// cleanPath gives a file one name, whichever program packed it.
func cleanPath(name string) string {
	return strings.TrimPrefix(path.Clean(strings.ReplaceAll(stix.Printable(name), `\`, "/")), "/")
}

type explainedReader struct{ io.Reader }

func (r explainedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, explainArchive(err)
}

func explainArchive(err error) error {
	_, ofDisk := errors.AsType[*fs.PathError](err)
	switch {
	case err == nil || ofDisk:
		return err
	case errors.Is(err, archive.ErrBytes):
		return fault.TooLarge("the archive is larger than the limit of %s when it is unpacked", MaxImportBytes)
	case errors.Is(err, archive.ErrMembers):
		return fault.TooLarge("the archive holds more than the limit of %d files", maxImportFiles)
	case errors.Is(err, archive.ErrEncrypted):
		return fault.Invalid("the archive is protected by a password")
	case errors.Is(err, archive.ErrMethod):
		return fault.Invalid("the archive is %v", archive.ErrMethod)
	}
	return fault.Invalid("the archive is damaged or cut short, or is neither a zip nor a tar.gz")
}
