package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/stix"
)

// section is a heading and its Markdown.
type section struct{ Heading, Text string }

// sections returns the texts in the order that the type sets, less any that an analyst has emptied.
func (r Report) sections() []section {
	var (
		summary    = section{"Executive summary", r.Sections.ExecutiveSummary}
		findings   = section{"Key findings", r.Sections.KeyFindings}
		judgements = section{"Judgements", r.Sections.Judgements}
		advice     = section{"Recommendations", r.Sections.Recommendations}
		caveats    = section{"Gaps and caveats", r.Sections.GapsAndCaveats}
	)
	order := []section{summary, findings, advice, judgements, caveats}
	switch r.Type {
	case Operational:
		order = []section{summary, findings, judgements, advice, caveats}
	case Strategic:
		order = []section{summary, judgements, findings, advice, caveats}
	default:
	}
	return slices.DeleteFunc(order, func(s section) bool { return strings.TrimSpace(s.Text) == "" })
}

// fact is a line of the header or the footer, in plain text.
type fact struct{ Name, Value string }

func (r Report) title() string { return cmp.Or(line(r.Title), "Untitled report") }

func (r Report) kind() string { return capital(string(cmp.Or(r.Type, Tactical))) + " report" }

func (r Report) headerFacts() []fact {
	facts := []fact{{"Drafted", date(r.CreatedAt) + prefixed(" by ", line(r.Author))}}
	if r.published() {
		facts = append(facts, fact{"Published", date(r.PublishedAt) + prefixed(" by ", line(r.Publisher))})
	}
	evidence := r.Sections.Evidence
	facts = append(facts, fact{"Evidence", count(len(evidence.Items), "object") + " shown, " + number(evidence.Withheld) + " withheld"})
	if n := evidence.Unmarked; n != nil && *n > 0 {
		facts = append(facts, fact{"Unmarked", count(*n, "object") + " of those shown " + agree(*n, "has", "have") + " no TLP"})
	}
	if r.TLP != stix.NoTLP {
		facts = append(facts, fact{"Sharing", sharing(r.TLP)})
	}
	return facts
}

func (r Report) footerFacts() []fact {
	facts := []fact{{"Report", r.ID}, {"Investigation", r.InvestigationID}, {"SHA-256", r.SHA256}}
	if r.Sequence > 0 {
		facts = append(facts, fact{"Log sequence", fmt.Sprint(r.Sequence)})
	}
	return slices.DeleteFunc(facts, func(f fact) bool { return f.Value == "" })
}

func sharing(level stix.TLP) string {
	switch level {
	case stix.Clear:
		return "May be shared without limit."
	case stix.Green:
		return "May be shared within your community, but not through public channels."
	case stix.Amber:
		return "May be shared within your organisation and with its clients, on a need-to-know basis."
	case stix.AmberStrict:
		return "May be shared within your organisation only, on a need-to-know basis."
	default:
		return "For the individual recipients only. Do not share it further."
	}
}

// withholding is made from the count and not from the texts, so that no edit can remove it.
func (r Report) withholding() string {
	n := r.Sections.Evidence.Withheld
	if n == 0 {
		return "0 objects withheld: nothing filed is marked above this report's TLP."
	}
	cause := agree(n, "it is", "they are") + " marked above " + cmp.Or(r.marking(), "this report's TLP")
	// The first release withheld only for a marking, and its reports read as they did.
	if r.Sections.Evidence.Unmarked != nil {
		cause += agree(n, ", or holds", ", or hold") + " a value that is"
	}
	return count(n, "object") + " withheld: " + cause + "."
}

// table is the evidence of one type.
type table struct {
	Heading string
	Rows    []row
}

// row is an item in plain, defanged text.
type row struct {
	Label, Lapsed, ID, Origin, Link string
	// Values are those that the label does not show.
	Values []string
}

// tables puts the types that a reader looks for first, and relationships last.
func (r Report) tables() []table {
	var kinds []string
	rows := map[string][]row{}
	for _, item := range r.Sections.Evidence.Items {
		if rows[item.Type] == nil {
			kinds = append(kinds, item.Type)
		}
		rows[item.Type] = append(rows[item.Type], rowOf(item))
	}
	slices.SortFunc(kinds, byRank)
	tables := make([]table, len(kinds))
	for i, kind := range kinds {
		tables[i] = table{defang(line(fmt.Sprintf("%s (%s)", heading(kind), number(len(rows[kind]))))), rows[kind]}
	}
	return tables
}

func rowOf(item Item) row {
	r := row{
		Lapsed: item.Lapsed, ID: defang(line(item.ID)), Origin: cmp.Or(string(item.Origin), "not stated"), Link: string(item.LinkType),
	}
	label := item.Label
	for _, value := range item.Values {
		if value == item.Label {
			label = defangValue(value)
		} else {
			r.Values = append(r.Values, defangValue(line(value)))
		}
	}
	r.Label = defang(line(label))
	r.Values = slices.DeleteFunc(r.Values, func(value string) bool { return strings.HasSuffix(r.Label, " "+value) })
	return r
}
