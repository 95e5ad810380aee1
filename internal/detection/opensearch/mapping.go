package opensearch

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/outbound"
)

// indexing is how a field can be asked for a value.
type indexing int

const (
	// whole has each string as one term.
	whole indexing = iota
	// words has the terms of the standard analyser.
	words
	addresses
	dates
)

// field is a name as some indexes map it. Others may map it otherwise.
type field struct {
	name string
	as   indexing
}

// mappings are those of all the indexes.
type mappings struct {
	indexes []string
	// fields has the indexes of each.
	fields map[field][]string
	// names counts the indexes that map a name in any way.
	names map[string]int
	// unsearchable names the fields that can hold a string which no query finds. The root is "*".
	unsearchable map[string]bool
}

// property is an entry of a mapping. Its switches come as booleans or as strings.
type property struct {
	Type        string              `json:"type"`
	Index       any                 `json:"index"`
	Enabled     any                 `json:"enabled"`
	Dynamic     any                 `json:"dynamic"`
	Analyzer    string              `json:"analyzer"`
	Normalizer  string              `json:"normalizer"`
	IgnoreAbove int                 `json:"ignore_above"`
	Properties  map[string]property `json:"properties"`
	Fields      map[string]property `json:"fields"`
}

func isOff(setting any) bool { return setting == false || setting == "false" }

func (c Cluster) mappings(ctx context.Context) (*mappings, error) {
	request := c.request("", c.Index, "_mapping")
	request.Limit = input.GiB
	answer, err := c.Client.Get(ctx, request)
	if outbound.Status(err) == http.StatusNotFound {
		return nil, outbound.Failf("the cluster has no index %s, or the URL is not a cluster's: %v", c.Index, err)
	} else if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	m := &mappings{fields: map[field][]string{}, names: map[string]int{}, unsearchable: map[string]bool{}}
	if err := m.read(jsontext.NewDecoder(answer.Body, lenient)); err != nil {
		return nil, unreadable(ctx, err)
	}
	if len(m.indexes) == 0 {
		return nil, outbound.Failf("no index fits %s", c.Index)
	}
	return m, nil
}

func (m *mappings) read(in *jsontext.Decoder) error {
	if _, err := in.ReadToken(); err != nil {
		return err
	}
	for in.PeekKind() != '}' {
		var name string
		var index struct {
			Mappings property `json:"mappings"`
		}
		if err := json.UnmarshalDecode(in, &name); err != nil {
			return err
		}
		if err := json.UnmarshalDecode(in, &index); err != nil {
			return err
		}
		m.indexes = append(m.indexes, name)
		m.addObject(name, "", index.Mappings)
	}
	return nil
}

func (m *mappings) addObject(index, prefix string, p property) {
	if isOff(p.Enabled) || isOff(p.Dynamic) || p.Dynamic == "runtime" {
		m.unsearchable[prefix+"*"] = true
	}
	for name, member := range p.Properties {
		if member.Type == "" || member.Type == "object" {
			m.addObject(index, prefix+name+".", member)
		} else {
			m.addLeaf(index, prefix+name, member)
		}
	}
}

// addLeaf takes the first form of a field that leaves nothing out, or else those that find a part.
func (m *mappings) addLeaf(index, name string, p property) {
	forms := map[string]property{name: p}
	for suffix, form := range p.Fields {
		forms[name+"."+suffix] = form
	}
	for formName := range forms {
		m.names[formName]++
	}
	var partly []field
	for _, formName := range slices.Sorted(maps.Keys(forms)) {
		as, searchable, all := forms[formName].indexing()
		switch f := (field{formName, as}); {
		case all && searchable:
			m.fields[f] = append(m.fields[f], index)
			return
		case all:
			return
		case searchable:
			partly = append(partly, f)
		}
	}
	m.unsearchable[name] = true
	for _, f := range partly {
		m.fields[f] = append(m.fields[f], index)
	}
}

// indexing says whether a field can be searched, and whether no value that it holds is then missed.
func (p property) indexing() (as indexing, searchable, all bool) {
	indexed := !isOff(p.Index)
	switch p.Type {
	case "keyword", "wildcard":
		return whole, indexed, indexed && p.IgnoreAbove == 0 && (p.Normalizer == "" || p.Normalizer == "lowercase")
	case "text", "match_only_text":
		return words, indexed, indexed && (p.Analyzer == "" || p.Analyzer == "standard" || p.Analyzer == "whitespace")
	case "ip":
		return addresses, indexed, indexed
	case "date", "date_nanos":
		return dates, indexed, true
	case "long", "integer", "short", "byte", "unsigned_long", "double", "float", "half_float", "scaled_float",
		"boolean", "geo_point", "geo_shape", "alias", "constant_keyword":
		return 0, false, true
	}
	return 0, false, false
}
