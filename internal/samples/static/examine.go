package static

import (
	"bytes"
	"slices"
	"strings"

	"github.com/custody/custody/internal/samples/similarity"
	"github.com/custody/custody/internal/samples/static/capa"
	"github.com/custody/custody/internal/samples/static/tlsh"
)

// depth says how far an analysis goes.
type depth string

const (
	depthFull depth = "full"
	// depthBytes does only the work whose cost depends on nothing but the file's length.
	depthBytes depth = "bytes"
)

// examine is the whole analysis.
func examine(data []byte, d depth, rules *capa.Rules) Report {
	p := newFindings(data)
	text := findStrings(data)
	capabilities := []capa.Match{}
	if d == depthFull {
		p.parse()
		capabilities = append(capabilities, rules.Match(p.capaFeatures(text.kept))...)
		if text.dropped {
			p.warn("capability rules saw only the first %d strings", len(text.kept))
		}
	}
	return Report{
		FileFormat: p.format, Architecture: p.architecture, EntryPoint: p.entryPoint, IsPacked: isPacked(p.sections),
		OverallEntropy: entropy(data), Imphash: p.imphash, SSDeep: ssdeep(data), TLSH: tlsh.Sum(data),
		Imports: p.imports, Exports: p.exports, Sections: p.sections,
		Strings: text.summary(), Capabilities: capabilities, Warnings: p.warnings,
		Sketches: similarity.Sketches{Byte: similarity.OfBytes(data), Opcode: similarity.OfCode(p.architecture, p.code)},
	}
}

// parse keeps what was learnt before a panic: the standard library's readers make no promise about hostile files.
func (p *findings) parse() {
	defer func() {
		if cause := recover(); cause != nil {
			p.warn("the file is damaged: %v", cause)
		}
	}()
	switch {
	case bytes.HasPrefix(p.data, []byte("MZ")):
		readPE(p)
	case bytes.HasPrefix(p.data, []byte("\x7fELF")):
		readELF(p)
	case isMachO(p.data):
		readMachO(p)
	default:
		p.warn("the file is not a PE, ELF or Mach-O program")
	}
}

// capaFeatures describes the program in capa's words.
func (p *findings) capaFeatures(text []string) capa.Features {
	f := capa.Features{Imports: p.imports, Exports: p.exports, Strings: text}
	switch p.format {
	case FormatPE32, FormatPE64:
		f.Format, f.OS = "pe", "windows"
	case FormatELF32, FormatELF64:
		f.Format, f.OS = "elf", "linux"
	case FormatMachO:
		f.Format, f.OS = "macho", "macos"
	}
	f.Arch = map[string]string{"x86": "i386", "x86_64": "amd64", "arm64": "aarch64"}[p.architecture]
	for _, s := range p.sections {
		f.Sections = append(f.Sections, s.Name)
	}
	return f
}

// packedEntropy is above what compilers emit, and below what compressors do.
const packedEntropy = 7.0

// packerSections are the names that packers and protectors give their sections, in lower case.
var packerSections = strings.Fields(`
	upx0 upx1 upx2 upx! .upx0 .upx1 .upx2 __xhdr upx_data .aspack .adata .mpress1 .mpress2 .petite pec1 pec2 pec2mo pecompact2
	.nsp0 .nsp1 .nsp2 nsp0 nsp1 nsp2 .themida themida .winlice .vmp0 .vmp1 .vmp2 .enigma1 .enigma2 .packed .rlpack
	.upack .bydwing .wwpack .wwp32 .yp .y0da .neolite .neolit .perplex .spack .svkp .shrink1 .shrink2 .shrink3
	.maskpe pebundle pelocknt kkrunchy fsg! mew`)

func isPacked(sections []Section) bool {
	return slices.ContainsFunc(sections, func(s Section) bool {
		return s.Entropy >= packedEntropy && slices.Contains(s.Flags, flagExecute) ||
			slices.Contains(packerSections, strings.ToLower(s.Name))
	})
}
