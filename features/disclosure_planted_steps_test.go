package features

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/stix"
)

// plantedLevels ascend.
var plantedLevels = []string{"clear", "green", "amber", "red"}

// plantedValue is held by one object from outside, and mentioned in places that have no marking.
type plantedValue struct {
	kind, text string
	// trace is a part that every spelling keeps, and that nothing else has.
	trace string
	level int
	// shownIn are outputs that must have it wherever its level allows.
	shownIn []string
}

// planter makes the deeds of a scenario. All its dice are thrown in an order that the seed alone decides.
type planter struct {
	*world
	by   *caller
	dice *rand.Rand
}

func (s *disclosureSteps) plant(by string, count int) {
	var dice *rand.Rand
	s.seed, dice = s.seededDice()
	p := planter{s.world, s.as(by), dice}
	var seeds []string
	var deeds []func()
	for i := range count {
		v := p.invent(i)
		s.planted = append(s.planted, v)
		if i == 0 || dice.IntN(3) == 0 {
			seeds = append(seeds, p.spell(v))
		}
		// Some values are there before the investigation is built from them.
		if dice.IntN(3) == 0 {
			p.hold(v, "")
		} else {
			deeds = append(deeds, func() { p.hold(v, replayPick(dice, "", s.investigation.id)) })
		}
		deeds = append(deeds, func() { p.mention(v) }, func() { p.mention(v) })
	}
	correlation := &correlationSteps{world: s.world}
	correlation.build(by, "auto", seeds...)
	deeds = append(deeds, func() { correlation.run(by, "/materialize") })
	for _, i := range dice.Perm(len(deeds)) {
		deeds[i]()
	}
}

func (p planter) invent(i int) *plantedValue {
	label := fmt.Sprintf("p%dq%dz", i, p.dice.IntN(1e6))
	address := fmt.Sprint("198.51.100.", 100+i)
	groups := fmt.Sprintf("%x:%x", 0xa000+i, 0x1000+p.dice.IntN(0xe000))
	hash := sampleHashes([]byte(label))[replayPick(p.dice, "md5", "sha1", "sha256")]
	v := replayPick(p.dice,
		plantedValue{kind: "domain-name", text: label + ".example", trace: label},
		plantedValue{kind: "url", text: fmt.Sprintf("https://site-%d.example/%s", i, label), trace: label},
		plantedValue{kind: "email-addr", text: fmt.Sprintf("%s@mail-%d.example", label, i), trace: label},
		plantedValue{kind: "ipv4-addr", text: address, trace: address},
		plantedValue{kind: "ipv6-addr", text: "2001:db8::" + groups, trace: groups},
		plantedValue{kind: "file", text: hash, trace: hash},
	)
	v.level, v.shownIn = p.dice.IntN(len(plantedLevels)), []string{"TAXII"}
	return &v
}

// spell writes the same value in another way.
func (p planter) spell(v *plantedValue) string {
	upper := strings.ToUpper(v.text)
	text := replayPick(p.dice, append(map[string][]string{
		"domain-name": {upper, v.text + "."},
		"url":         {v.text + "#top", strings.Replace(v.text, ".example", ".EXAMPLE:443", 1)},
		"email-addr":  {strings.Replace(v.text, ".example", ".EXAMPLE", 1)},
		"ipv4-addr":   {"::ffff:" + v.text},
		"ipv6-addr":   {upper, strings.Replace(v.text, "db8::", "0db8:0:0:0:0:", 1)},
		"file":        {upper},
	}[v.kind], v.text)...)
	return p.defang(text)
}

func (p planter) defang(text string) string {
	return strings.NewReplacer(
		".", replayPick(p.dice, ".", "[.]", "(.)", "[dot]"),
		"@", replayPick(p.dice, "@", "[@]", "[at]"),
		"http", replayPick(p.dice, "http", "hxxp"),
	).Replace(text)
}

// embed writes a value as a part of a longer one, where its kind allows that.
func (p planter) embed(v *plantedValue) string {
	switch v.kind {
	case "domain-name":
		return p.defang(fmt.Sprintf(replayPick(p.dice, "cdn.%s", "eve@%s", "https://%s/a", "https://go.example/?to=%s"), v.text))
	case "ipv4-addr":
		return p.defang(fmt.Sprintf(replayPick(p.dice, "http://%s/a", "%s:8443"), v.text))
	case "ipv6-addr":
		return "http://[" + v.text + "]/a"
	case "url":
		return p.defang(v.text + "?id=7")
	case "file":
		return "https://files.example/" + v.text
	}
	return "mailto:" + v.text
}

// hold sends the object that gives a value its level, sometimes after or before an older version that is clear.
func (p planter) hold(v *plantedValue, investigationID string) {
	pattern := fmt.Sprintf("[%s:value = '%s']", v.kind, v.text)
	if v.kind == "file" {
		algorithm := map[int]string{32: "MD5", 40: "SHA-1", 64: "SHA-256"}[len(v.text)]
		pattern = fmt.Sprintf("[file:hashes.'%s' = '%s']", algorithm, v.text)
	}
	level, err := stix.ParseTLP("level", plantedLevels[v.level])
	p.must(err)
	current := indicator("pattern", pattern, "modified", "2024-02-01T00:00:00.000Z", "object_marking_refs", []string{level.MarkingID()})
	older := indicator("pattern", pattern, "id", idOf(current))
	for _, version := range replayPick(p.dice, []object{current}, []object{older, current}, []object{current, older}) {
		p.parcel = bundleOf(version)
		p.send(p.by, investigationID)
	}
}

func (p planter) mention(v *plantedValue) {
	written := replayPick(p.dice, p.spell, p.spell, p.embed)(v)
	text := fmt.Sprintf(replayPick(p.dice, "Seen at %s today", "It was (%s) again", `They wrote "%s", twice`, "Ask about %s"), written)
	path := p.investigation.path()
	file := func(o object) {
		p.parcel = bundleOf(o)
		p.send(p.by, p.investigation.id)
		v.shownIn = append(v.shownIn, "export", "stix")
	}
	replayPick(p.dice,
		func() {
			p.call(p.by, http.MethodPost, path+"/hypotheses", object{"title": text}, http.StatusCreated)
			v.shownIn = append(v.shownIn, "json", "markdown", "html")
		},
		func() { p.call(p.by, http.MethodPost, path+"/notes", object{"content": text}, http.StatusCreated) },
		func() {
			p.call(p.by, http.MethodPatch, path, object{replayPick(p.dice, "title", "description"): text}, http.StatusOK)
		},
		func() { file(dated("tool", "name", text)) },
		func() { file(dated("malware", "name", "Loader", "is_family", true, "description", text)) },
		func() { file(dated("campaign", "name", "Wave", "x_remarks", []object{{"text": text}})) },
	)()
}

func (s *disclosureSteps) checkPlanted() {
	var faults []string
	for ceiling, level := range plantedLevels {
		for _, kind := range []string{"tactical", "operational", "strategic"} {
			all := s.reportAt(level, kind)
			if kind == "tactical" {
				for name, output := range s.objectsAt(level) {
					all[name] = output
				}
			}
			for _, v := range s.planted {
				for _, fault := range v.faultsIn(all, ceiling, kind == "tactical") {
					faults = append(faults, fmt.Sprintf("%s at %s: %s", kind, level, fault))
				}
			}
		}
	}
	s.require(faults == nil, "seed %d, %d faults:\n%s", s.seed, len(faults), strings.Join(faults[:min(len(faults), 12)], "\n"))
}

// faultsIn asks only full outputs to keep a value, since the other types of report summarise.
func (v *plantedValue) faultsIn(all outputs, ceiling int, full bool) (faults []string) {
	if v.level > ceiling {
		return all.leaks(v.trace)
	}
	for name, output := range all {
		if full && slices.Contains(v.shownIn, name) && !strings.Contains(undisguised(output), v.trace) {
			faults = append(faults, fmt.Sprintf("the %s lacks the %s value %s", name, plantedLevels[v.level], v.text))
		}
	}
	return faults
}
