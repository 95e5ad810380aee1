// Package capability says what a program can do, by rules in capa's YAML format.
package capability

// Features is what static analysis saw in one file.
type Features struct {
	Format string // pe, elf, macho or ""
	OS     string // windows, linux, macos or ""
	Arch   string // i386, amd64, aarch64 or ""

	Imports                    map[string][]string // symbols by library
	Exports, Sections, Strings []string
}

// Match is a rule that holds for a file.
type Match struct {
	Rule        string   `json:"rule"`
	Namespace   string   `json:"namespace"`
	Attack      []string `json:"attack"`
	Approximate bool     `json:"approximate"`
}

// Rules is a loaded rule set.
type Rules struct{}

// Load returns the starter set and the rules under dir.
func Load(dir string) (*Rules, []error) { return &Rules{}, nil }

// Len is the number of rules.
func (r *Rules) Len() int { return 0 }

// Match returns the rules that hold.
func (r *Rules) Match(f Features) []Match { return nil }

// MarshalBinary encodes the rules for another process.
func (r *Rules) MarshalBinary() ([]byte, error) { return nil, nil }

// UnmarshalBinary reads what MarshalBinary wrote.
func (r *Rules) UnmarshalBinary(data []byte) error { return nil }
