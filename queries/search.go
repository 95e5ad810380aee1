package queries

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/truncate"
)

const (
	// resultsOfAKind is how many of each a search gives.
	resultsOfAKind = 20
	snippetLength  = 160
	// shortestHashStart keeps "a" and "bad" from finding every sixteenth sample.
	shortestHashStart = 6
)

// SearchResult is one thing that a search found.
type SearchResult struct{ Kind, ID, Title, Snippet string }

// searcher finds one kind of thing for a caller.
type searcher struct {
	view
	q     *Queries
	by    auth.Principal
	typed string
	// forms are the text in lower case, as typed and refanged: what people wrote may hold a value either way.
	forms []string
}

// Search looks through all that the caller may read. What bears exactly that name comes first.
func (q *Queries) Search(ctx context.Context, by auth.Principal, typed string) ([]SearchResult, error) {
	typed = strings.TrimSpace(typed)
	return read(ctx, q, by.Tenant, func(v view) (results []SearchResult, err error) {
		s := searcher{v, q, by, typed, []string{strings.ToLower(typed), strings.ToLower(value.Refang(typed))}}
		for _, find := range []func(context.Context) ([]SearchResult, error){s.objects, s.investigations, s.samples, s.rules, s.alerts, s.value} {
			found, err := find(ctx)
			if err != nil {
				return nil, err
			}
			results = append(results, found...)
		}
		rank := func(r SearchResult) int {
			return slices.Index([]bool{r.Kind == "value", strings.EqualFold(r.Title, typed), true}, true)
		}
		slices.SortStableFunc(results, func(a, b SearchResult) int { return rank(a) - rank(b) })
		for i := range results {
			results[i].Snippet = s.around(results[i].Snippet)
		}
		return results, nil
	})
}

// around returns one line of a text, from shortly before the words that were asked for.
func (s searcher) around(text string) string {
	const lead = 40
	text = strings.Join(strings.Fields(text), " ")
	lower := strings.ToLower(text)
	at := max(strings.Index(lower, s.forms[0]), strings.Index(lower, s.forms[1]))
	if at > snippetLength-lead && len(lower) == len(text) {
		text = "…" + text[strings.LastIndexByte(text[:at-lead], ' ')+1:]
	}
	return truncate.RunesThenEllipsis(text, snippetLength)
}

// holds is a condition on a text in lower case, with the forms as its argument.
func holds(text, forms string) string {
	return "EXISTS (SELECT FROM unnest(" + forms + "::text[]) AS form WHERE strpos(" + text + ", form) > 0)"
}

func (s searcher) value(ctx context.Context) ([]SearchResult, error) {
	answers, err := s.q.lookup(ctx, s.view, s.by.Tenant, []value.Value{value.Parse(s.typed)})
	if err != nil || (answers[0].Objects == 0 && len(answers[0].Indicators) == 0 && !answers[0].Allowed) {
		return nil, err
	}
	found, state := answers[0], "not live"
	if found.Live {
		state = "live"
	} else if found.Allowed {
		state = "on the allowlist"
	}
	return []SearchResult{{"value", found.Text, found.Text, fmt.Sprintf("%s, %s; objects that hold it: %d", found.Kind, state, found.Objects)}}, nil
}

func (s searcher) objects(ctx context.Context) (results []SearchResult, err error) {
	byValue, err := s.q.selectObjects(ctx, s.view, s.by.Tenant, ObjectFilter{Value: s.typed})
	if err != nil {
		return nil, err
	}
	selections := []objectSelection{byValue}
	if len(stix.Words(s.typed)) > 0 {
		byWords, err := s.selectSearched(ctx, s.by.Tenant, value.Refang(s.typed))
		if err != nil {
			return nil, err
		}
		selections = append(selections, byWords)
	}
	for _, selection := range selections {
		sql, args := selection.page(`o.type, (SELECT ARRAY[id, label] FROM arrival WHERE sequence = o.version),
			(SELECT `+bodyColumn+` FROM arrival WHERE sequence = o.version)`, Paging{1, resultsOfAKind})
		rows, err := all[struct {
			Type       string
			IDAndLabel []string
			Body       []byte
		}](ctx, s.view, sql, args...)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			found := SearchResult{"object", row.IDAndLabel[0], row.IDAndLabel[1], s.describe(row.Type, row.Body)}
			if len(results) < resultsOfAKind && !slices.Contains(results, found) {
				results = append(results, found)
			}
		}
	}
	return results, nil
}

// describe says why an object was found, where that is an alias or an id. A large one is only a reference, and gets its type.
func (s searcher) describe(kind string, body []byte) string {
	object, err := stix.Parse(body)
	switch {
	case err != nil:
		return kind
	case stix.FoldName(object.Label()) != stix.FoldName(s.typed) && slices.Contains(object.Names(), stix.FoldName(s.typed)):
		return kind + ", also known as " + s.typed
	case object.Text("description") != "":
		return kind + ": " + stix.Printable(object.Text("description"))
	}
	return kind
}

func (s searcher) investigations(ctx context.Context) ([]SearchResult, error) {
	f := filter{args: []any{s.forms}}
	readableBy(&f, s.by)
	f.and(holds("i.lower_title", "$1") + " OR " + holds("i.lower_description", "$1") + " OR n.content IS NOT NULL")
	limit, args := f.window(0, resultsOfAKind)
	return all[SearchResult](ctx, s.view, `SELECT 'investigation', i.id::text, i.title, coalesce(n.content, i.description)
		FROM investigation i LEFT JOIN LATERAL (
			SELECT content FROM note WHERE investigation = i.id AND `+holds("lower_content", "$1")+` ORDER BY sequence DESC LIMIT 1
		) n ON true`+f.where()+`ORDER BY i.sequence DESC`+limit, args...)
}

func (s searcher) samples(ctx context.Context) ([]SearchResult, error) {
	return all[SearchResult](ctx, s.view, `SELECT 'sample', id::text, coalesce(nullif(name, ''), sha256), mime || ', SHA-256 ' || sha256
		FROM analysis WHERE tenant = $1 AND (`+holds("lower_name", "$2")+`
			OR (length($3) >= $4 AND (starts_with(sha256, $3) OR starts_with(sha1, $3) OR starts_with(md5, $3))))
		ORDER BY sequence DESC LIMIT $5`, s.by.Tenant, s.forms, s.forms[0], shortestHashStart, resultsOfAKind)
}

func (s searcher) rules(ctx context.Context) ([]SearchResult, error) {
	return all[SearchResult](ctx, s.view, `SELECT 'rule', r.id::text, name, description FROM `+newestVersions+`
		WHERE tenant = $1 AND `+holds("lower_text", "$2")+` ORDER BY sequence DESC LIMIT $3`, s.by.Tenant, s.forms, resultsOfAKind)
}
