package features

import (
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// upgradeOffers are the things that a binary says it has, one line each.
type upgradeOffers map[string]bool

func (o upgradeOffers) add(words ...string) { o[strings.Join(words, " ")] = true }

func (s *upgradeSteps) stillOffered(then, now upgradeOffers) {
	s.require(len(then) > 0, "the release offers nothing")
	s.t.Logf("the release offers %d things", len(then))
	gone := slices.DeleteFunc(slices.Sorted(maps.Keys(then)), func(line string) bool { return now[line] || strings.HasSuffix(line, upgradeDemand) })
	s.require(len(gone) == 0, "these are gone or have changed:\n%s", strings.Join(gone, "\n"))
}

// upgradeDemand ends the line of something that a request must have. A demand may be dropped, but not added.
const upgradeDemand = "is required"

// demandsNoMore lets a request of the release pass: only what is new may have new required parts.
func (s *upgradeSteps) demandsNoMore(release, today value) {
	then := upgradeRoutes(release)
	for line := range upgradeRoutes(today) {
		if part, demanded := strings.CutSuffix(line, " "+upgradeDemand); demanded && !then[line] {
			s.require(!then[part[:strings.LastIndex(part, " ")]], "%s, which it was not in the release", line)
		}
	}
}

// upgradeRoutes flattens an OpenAPI document. The names of its schemas are left out, since no caller sends them.
func upgradeRoutes(document value) upgradeOffers {
	offers := upgradeOffers{}
	var walk func(at string, schema value, sent bool, within []string)
	walk = func(at string, schema value, sent bool, within []string) {
		offers.add(at)
		if name, ok := strings.CutPrefix(schema.text("$ref"), "#/components/schemas/"); ok {
			if !slices.Contains(within, name) {
				walk(at, value{document.at("components.schemas").fields()[name]}, sent, append(within, name))
			}
			return
		}
		for _, keyword := range []string{"type", "format", "enum"} {
			if one, ok := schema.at(keyword).raw.(string); ok {
				offers.add(at, keyword+"="+one)
			}
			for _, one := range schema.at(keyword).list() {
				offers.add(at, keyword+"="+one.String())
			}
		}
		for _, name := range schema.at("required").list() {
			if sent {
				offers.add(at, "."+name.String(), upgradeDemand)
			}
		}
		for name, property := range schema.at("properties").fields() {
			walk(at+" ."+name, value{property}, sent, within)
		}
		if schema.has("items") {
			walk(at+" []", schema.at("items"), sent, within)
		}
	}
	content := func(at string, of value, sent bool) {
		offers.add(at)
		for kind, media := range of.at("content").fields() {
			walk(at+" "+kind, value{media}.at("schema"), sent, nil)
		}
	}
	for path, methods := range document.at("paths").fields() {
		for method, raw := range (value{methods}).fields() {
			route, operation := strings.ToUpper(method)+" "+path, value{raw}
			offers.add(route)
			for _, parameter := range operation.at("parameters").list() {
				at := route + " " + parameter.text("in") + ":" + parameter.text("name")
				walk(at, parameter.at("schema"), true, nil)
				if parameter.text("required") == "true" {
					offers.add(at, upgradeDemand)
				}
			}
			content(route+" request", operation.at("requestBody"), true)
			for status, response := range operation.at("responses").fields() {
				content(route+" "+status, value{response}, false)
			}
		}
	}
	return offers
}

var (
	upgradeCommand  = regexp.MustCompile(`(?m)^  ([a-z][a-z-]*(?: [a-z][a-z-]*)*)(.*) \[flags\]$`)
	upgradeArgument = regexp.MustCompile(`<[^>]+>(?: \.\.\.)?`)
	// A flag's line is indented less than the further lines of a description. The other match is a variable.
	upgradeFlag = regexp.MustCompile(`(?m)^ {2,6}(?:(-\w), )?--(\[no-\])?([\w-]+)(=?)|\$([A-Z][A-Z0-9_]+)`)
)

// commandLine reads a binary's help.
func (s *upgradeSteps) commandLine(binary string) upgradeOffers {
	help := func(command string) string {
		text, err := exec.CommandContext(s.ctx, binary, append(strings.Fields(command), "--help")...).Output()
		s.must(err)
		return string(text)
	}
	offers := upgradeOffers{}
	for _, listed := range upgradeCommand.FindAllStringSubmatch(help(""), -1) {
		command, flag := listed[1], ""
		offers.add(command)
		for i, argument := range upgradeArgument.FindAllString(listed[2], -1) {
			offers.add(command, strings.Repeat("_ ", i)+argument)
		}
		for _, found := range upgradeFlag.FindAllStringSubmatch(help(command), -1) {
			if variable := found[5]; variable != "" {
				offers.add(command, flag, "$"+variable)
				continue
			}
			flag = "--" + found[3] + found[4]
			offers.add(command, flag)
			for _, form := range found[1:3] {
				if form != "" {
					offers.add(command, flag, form)
				}
			}
		}
		s.require(flag != "", "the help of %q shows no flag", command)
	}
	return offers
}
