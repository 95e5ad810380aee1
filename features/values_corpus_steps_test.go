package features

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// The corpus is read here with plain expressions, so that the server's own idea of a value does not choose the questions.
var (
	publicComparison = regexp.MustCompile(`([\w-]+:[\w.'\[\]*-]+)\s*=\s*'((?:[^'\\]|\\.)*)'`)
	publicPlace      = regexp.MustCompile(`^(ipv[46]-addr|domain-name|url|email-addr):value$|_refs?(\[.+\])?\.value$` +
		`|[._](url|domain|host|hostname|ip|reply_to|certificate)$|hashes\.`)
	publicForms = map[string]*regexp.Regexp{
		"ip":     regexp.MustCompile(`^\d+(\.\d+){3}(/\d+)?$`),
		"domain": regexp.MustCompile(`^([\w-]+\.)+[a-zA-Z][a-zA-Z0-9-]+$`),
		"url":    regexp.MustCompile(`^https?://\S+$`),
		"email":  regexp.MustCompile(`^[^\s@/]+@[\w.-]+$`),
		"hash":   regexp.MustCompile(`^(?i:[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{56}|[0-9a-f]{64}|[0-9a-f]{96}|[0-9a-f]{128})$`),
	}
)

// publicValues are kinds by value.
type publicValues map[string]string

func (s *valueSteps) publicSteps(sc scenarioContext) {
	public := &corpusSteps{world: s.world}
	sc.Step(`^`+quoted+` receives every public bundle$`, func(by string) {
		public.findAll()
		public.sendEach(by, "as it is")
	})
	sc.Step(`^`+quoted+` finds each of their addresses, domains, URLs, mail addresses and hashes, plain and defanged$`, func(by string) {
		held := publicValues{}
		for _, file := range public.files {
			for _, o := range s.readParcel(file).objects {
				// The corpus has several versions of some objects, and look-ups answer of the current one.
				if found := (publicValues{}).gather("", o); len(found) > 0 {
					held.gather("", s.get(s.as(by), objectPath(idOf(o))).at("object").raw)
				}
			}
		}
		s.findsEach(s.as(by), held)
	})
}

func (p publicValues) gather(place string, content any) publicValues {
	switch content := content.(type) {
	case object:
		kind, typed := content["type"].(string)
		for name, inner := range content {
			if typed {
				p.gather(kind+":"+name, inner)
			} else {
				p.gather(place+"."+name, inner)
			}
		}
	case []any:
		for _, inner := range content {
			p.gather(place, inner)
		}
	case string:
		p.consider(place, content)
	}
	return p
}

func (p publicValues) consider(place, text string) {
	if place == "indicator:pattern" {
		for _, comparison := range publicComparison.FindAllStringSubmatch(text, -1) {
			p.consider(comparison[1], comparison[2])
		}
		return
	}
	// An external reference cites a source, and is not what its object is about.
	if !publicPlace.MatchString(place) || strings.Contains(place, "external_references") {
		return
	}
	for kind, form := range publicForms {
		if form.MatchString(text) {
			p[text] = kind
		}
	}
}

func (s *valueSteps) findsEach(by *caller, held publicValues) {
	counts := map[string]int{}
	for _, kind := range held {
		counts[kind]++
	}
	s.t.Logf("the corpus holds %v", counts)
	s.require(len(held) > 1500 && len(counts) == len(publicForms), "the corpus holds only %v", counts)

	plain := slices.Sorted(maps.Keys(held))
	defang := strings.NewReplacer("http://", "hxxp://", "https://", "hxxps://", ".", "[.]", "@", "[@]")
	var defanged, missed []string
	for _, text := range plain {
		defanged = append(defanged, defang.Replace(text))
	}
	for _, inputs := range [][]string{plain, defanged} {
		for i, item := range s.lookUpAll(by, inputs) {
			if item.text("kind") != held[plain[i]] || item.number("objects") == 0 {
				missed = append(missed, fmt.Sprintf("%.300s", item))
			}
		}
	}
	s.require(missed == nil, "%d are not found:\n%s", len(missed), strings.Join(missed[:min(len(missed), 20)], "\n"))
}
