package stix

import (
	"strings"

	"github.com/custody/custody/internal/platform/fault"
)

// TLP is a level of the Traffic Light Protocol. A greater one restricts more.
type TLP int8

// The levels. NoTLP is the level of an unmarked object, and passes every ceiling.
const (
	NoTLP TLP = iota
	Clear
	Green
	Amber
	AmberStrict
	Red
)

// String returns the level's name in lower case, or "" for NoTLP.
func (t TLP) String() string {
	switch t {
	case Clear:
		return "clear"
	case Green:
		return "green"
	case Amber:
		return "amber"
	case AmberStrict:
		return "amber+strict"
	case Red:
		return "red"
	default:
		return ""
	}
}

// ParseTLP reads a level's name in any case, with or without "TLP:" before it. White is clear.
func ParseTLP(field, s string) (TLP, error) {
	level := levelNamed(s)
	if level == NoTLP {
		return NoTLP, fault.Invalid("%s must be one of clear, green, amber, amber+strict, red", field)
	}
	return level, nil
}

// MarkingID returns the id of the level's well-known marking definition, or "" for NoTLP.
// It is that of TLP 1.0, which every STIX 2.1 reader knows, for the levels that have one.
func (t TLP) MarkingID() string {
	v1, v2 := t.markingIDs()
	if v1 != "" {
		return v1
	}
	return v2
}

func (t TLP) markingIDs() (v1, v2 string) {
	const m = "marking-definition--"
	switch t {
	case Clear:
		return m + "613f2e26-407d-48c7-9eca-b8e91df99dc9", m + "94868c89-83c2-464b-929b-a1a8aa3c8487"
	case Green:
		return m + "34098fce-860f-48ae-8e50-ebd3cc5e41da", m + "bab4a63c-aed9-4cf5-a766-dfca5abac2bb"
	case Amber:
		return m + "f88d31f6-486f-44da-b317-01333bde0b82", m + "55d920b0-5e8b-4f79-9ee9-91f868d9b421"
	case AmberStrict:
		return "", m + "939a9414-2ddd-4d32-a0cd-375ea402b003"
	case Red:
		return m + "5e57c739-391a-4eb3-b6be-7d15ca92d5ed", m + "e828b379-4e03-4974-9ac4-e53a884c97c1"
	default:
		return "", ""
	}
}

// label returns the level as a tag, such as tlp:red, or "" for NoTLP.
func (t TLP) label() string {
	if t == NoTLP {
		return ""
	}
	return "tlp:" + t.String()
}

func levelOfID(id string) TLP {
	for level := Clear; level <= Red && id != ""; level++ {
		if v1, v2 := level.markingIDs(); id == v1 || id == v2 {
			return level
		}
	}
	return NoTLP
}

func levelNamed(s string) TLP {
	s = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(s)), "tlp:")
	switch strings.TrimSpace(s) {
	case "clear", "white":
		return Clear
	case "green":
		return Green
	case "amber":
		return Amber
	case "amber+strict", "amber strict": // a query string turns an unescaped plus into a space
		return AmberStrict
	case "red":
		return Red
	}
	return NoTLP
}

// levelOfLabel insists on the prefix: a label "red" may mean anything.
func levelOfLabel(s string) TLP {
	if prefix, _, _ := strings.Cut(strings.TrimSpace(s), ":"); !strings.EqualFold(prefix, "tlp") {
		return NoTLP
	}
	return levelNamed(s)
}
