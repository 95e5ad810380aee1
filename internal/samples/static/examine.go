package static

import (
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
	f := newFindings(data)
	text := findStrings(data)
	capabilities := []capa.Match{}
	if d == depthFull {
		f.read()
		capabilities = append(capabilities, rules.Match(f.capaFeatures(text.kept))...)
		if text.dropped {
			f.warn("capability rules saw only the first %d strings", len(text.kept))
		}
	}
	return Report{
		FileFormat: f.format, Architecture: f.architecture, EntryPoint: f.entryPoint, IsPacked: isPacked(f.sections),
		OverallEntropy: entropy(data), Imphash: f.imphash, SSDeep: ssdeep(data), TLSH: tlsh.Sum(data),
		CompileTime: f.compileTime, Subsystem: f.subsystem,
		Imports: f.imports, DelayImports: f.delayImports, Exports: f.exports, Sections: f.sections,
		Strings: text.summary(), Capabilities: capabilities, Warnings: f.warnings,
		Sketches: similarity.Sketches{Byte: similarity.OfBytes(data), Opcode: similarity.OfCode(f.architecture, f.code)},
	}
}

// capaFeatures describes the program in capa's words.
func (f *findings) capaFeatures(text []string) capa.Features {
	features := capa.Features{Imports: f.imports, Exports: f.exports, Strings: text}
	if f.format != FormatUnknown {
		features.Format, features.OS = f.reader.capaFormat, f.reader.capaOS
	}
	features.Arch = map[string]string{"x86": "i386", "x86_64": "amd64", "arm64": "aarch64"}[f.architecture]
	for _, s := range f.sections {
		features.Sections = append(features.Sections, s.Name)
	}
	return features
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
