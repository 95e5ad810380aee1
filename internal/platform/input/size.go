package input

import (
	"math"
	"strconv"
	"strings"

	"github.com/custody/custody/internal/platform/fault"
)

// Size is a number of bytes, written in a setting as 4096, 256MiB or 1 GB.
type Size int64

// The binary units.
const (
	KiB Size = 1 << (10 * (iota + 1))
	MiB
	GiB
	TiB
)

// UnmarshalText reads a whole number with an optional unit: B, KiB to TiB (also K to T), or the decimal kB to TB.
func (s *Size) UnmarshalText(text []byte) error {
	setting := strings.ToLower(trim(string(text)))
	digits := strings.TrimRight(setting, "bikmgt")
	unit, known := map[string]Size{
		"": 1, "b": 1,
		"k": KiB, "m": MiB, "g": GiB, "t": TiB,
		"kib": KiB, "mib": MiB, "gib": GiB, "tib": TiB,
		"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
	}[setting[len(digits):]]
	n, err := strconv.ParseInt(trim(digits), 10, 64)
	if !known || err != nil || n < 0 || Size(n) > math.MaxInt64/unit {
		return fault.Invalid("a size must be a whole number with an optional unit, such as 4096 or 256MiB")
	}
	*s = Size(n) * unit
	return nil
}

// String writes s in the largest binary unit that divides it, so that it reads back exactly.
func (s Size) String() string {
	unit := "B"
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if s == 0 || s%KiB != 0 {
			break
		}
		s, unit = s/KiB, larger
	}
	return strconv.FormatInt(int64(s), 10) + " " + unit
}
