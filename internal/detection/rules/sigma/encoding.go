package sigma

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxSpellings is what windash makes of four flags. Only an encoding needs them spelt out.
const maxSpellings = 625

// transform applies windash and the encodings. A value matches if any of the results does.
func transform(variants []pattern, steps []string) ([]pattern, error) {
	if len(steps) > 0 && steps[0] == "windash" {
		for i, p := range variants {
			variants[i] = p.windash()
		}
		steps = steps[1:]
	}
	if len(steps) == 0 {
		return variants, nil
	}
	values, err := expandDashes(variants)
	if err != nil {
		return nil, err
	}
	for _, step := range steps {
		var encoded []string
		for _, value := range values {
			encoded = append(encoded, encode(step, value)...)
		}
		if step == "base64offset" && slices.Contains(encoded, "") {
			return nil, errors.New("the value is too short for base64offset")
		}
		values = encoded
	}
	variants = nil
	for _, value := range values {
		if !utf8.ValidString(value) {
			return nil, fmt.Errorf("%s gives bytes that are not text: follow it with base64 or base64offset", steps[len(steps)-1])
		}
		variants = append(variants, pattern(value))
	}
	return variants, nil
}

// expandDashes lists every text that the patterns stand for.
func expandDashes(patterns []pattern) (all []string, _ error) {
	for _, p := range patterns {
		parts, wildcards := p.split()
		spellings := parts[:1]
		for i, wildcard := range wildcards {
			if wildcard != anyDash {
				return nil, errors.New(`a value with wildcards cannot be encoded: write \* or \? for the character`)
			}
			var longer []string
			for _, start := range spellings {
				for _, dash := range dashes {
					longer = append(longer, start+string(dash)+parts[i+1])
				}
			}
			if spellings = longer; len(spellings) > maxSpellings {
				return nil, fmt.Errorf("windash gives more than %d spellings to encode", maxSpellings)
			}
		}
		all = append(all, spellings...)
	}
	return all, nil
}

func encode(encoding, value string) []string {
	switch encoding {
	case "base64":
		return []string{base64.StdEncoding.EncodeToString([]byte(value))}
	case "base64offset":
		return []string{base64At(0, value), base64At(1, value), base64At(2, value)}
	case "utf16be":
		return []string{inUTF16(binary.BigEndian, value)}
	case "utf16":
		value = "\ufeff" + value
	}
	return []string{inUTF16(binary.LittleEndian, value)}
}

// base64At returns the characters that the value alone decides, when it stands that many bytes into a group of three.
func base64At(offset int, value string) string {
	encoded := base64.StdEncoding.EncodeToString([]byte(strings.Repeat(" ", offset) + value))
	start, end := (offset*8+5)/6, (offset+len(value))*8/6
	return encoded[start:max(start, end)]
}

func inUTF16(order binary.AppendByteOrder, value string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(value)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}
