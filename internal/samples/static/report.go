// Package static describes a file without running it: format, sections, imports, strings, hashes, capabilities
// and similarity sketches.
//
// The file is read only in a confined child. Any file gives a Report: what is damaged, or beyond a limit, is
// left out with a warning. All text in a Report is valid UTF-8 without NUL, and every list is bounded.
package static

import (
	"github.com/custody/custody/internal/samples/similarity"
	"github.com/custody/custody/internal/samples/static/capa"
)

// The values of Report.FileFormat.
const (
	FormatPE32    = "pe32"
	FormatPE64    = "pe64"
	FormatELF32   = "elf32"
	FormatELF64   = "elf64"
	FormatMachO   = "macho"
	FormatUnknown = "unknown"
)

// Report is what can be told from a file's bytes. Its lists and Imports are never nil.
type Report struct {
	FileFormat string `json:"file_format"`
	// Architecture is x86, x86_64, arm, arm64, another lower-case name, or unknown.
	Architecture string `json:"architecture"`
	// EntryPoint is the address that the header states: relative to the image base for PE, else virtual.
	EntryPoint uint64 `json:"entry_point"`
	// CompileTime, in RFC 3339, and Subsystem are what a PE header claims.
	CompileTime string `json:"compile_time,omitzero" format:"date-time"`
	Subsystem   string `json:"subsystem,omitzero"`
	IsPacked    bool   `json:"is_packed_heuristic"`
	// OverallEntropy is in bits a byte.
	OverallEntropy float64 `json:"overall_entropy"`
	// Each hash is empty where it does not exist.
	Imphash string `json:"imphash"`
	SSDeep  string `json:"ssdeep"`
	TLSH    string `json:"tlsh"`
	// Imports lists functions by library, in the file's order. Those that name no library are under "*".
	Imports map[string][]string `json:"imports"`
	// DelayImports are those of Imports that are loaded at their first call. The imphash leaves them out.
	DelayImports map[string][]string `json:"delay_imports,omitzero"`
	Exports      []string            `json:"exports"`
	Sections     []Section           `json:"sections"`
	Strings      StringsSummary      `json:"strings_summary"`
	Capabilities []capa.Match        `json:"capa_capabilities"`
	Warnings     []string            `json:"warnings"`
	Sketches     similarity.Sketches `json:"-"`
}

// Section is one section of a program.
type Section struct {
	Name string `json:"name"`
	// VirtualSize is the size in memory, and RawSize the size in the file, both as the header states them.
	VirtualSize uint64  `json:"vsize"`
	RawSize     uint64  `json:"rsize"`
	Entropy     float64 `json:"entropy"`
	// Flags holds those of read, write and execute that apply.
	Flags []string `json:"flags"`
}

// StringsSummary counts the runs of six or more printable characters, and lists what they mention.
// Each list is sorted, unique and cut at 1,024.
type StringsSummary struct {
	ASCIICount   int      `json:"ascii_count"`
	UTF16Count   int      `json:"utf16_count"`
	URLs         []string `json:"urls"`
	IPs          []string `json:"ips"`
	RegistryKeys []string `json:"registry_keys"`
}
