package projections

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// part is a group of tables that is projected without reading any other, so that an upgrade can rebuild it alone.
type part struct {
	name string
	// logic counts the changes to what its Go code projects. A change to its SQL is noticed by itself.
	// TestTablesChangeOnlyWithTheirVersion fails until it has been raised.
	logic int
	// files are its .sql files.
	files []string
	// project is given every event, in order.
	project func(*batch, event)
}

// workspacePart alone is given the ingest decisions, which are most of a log.
const workspacePart = "workspace"

// parts are all the read models. The first says where the others are, and so is built with any of them.
var parts = []part{
	{"log", 1, []string{"checkpoint", "history", "ledger"}, func(*batch, event) {}},
	{workspacePart, 1, []string{
		"ingest", "object", "listing", "retraction", "taxii", "investigation", "evidence", "graph", "timeline", "tally", "blob",
	}, (*batch).workspace},
	{"allowlist", 1, []string{"allowlist"}, (*batch).allowlist},
	{"source", 1, []string{"source"}, (*batch).source},
	{"webhook", 1, []string{"webhook"}, (*batch).webhook},
	{"siem", 1, []string{"siem"}, (*batch).siem},
	{"tag", 1, []string{"tag"}, (*batch).tag},
	{"logs", 1, []string{"logs"}, (*batch).logs},
	{"lookback", 1, []string{"lookback"}, (*batch).lookback},
	{"tenant", 1, []string{"tenant"}, (*batch).tenant},
	{"user", 1, []string{"user"}, (*batch).user},
	{"token", 1, []string{"token"}, (*batch).token},
	{"key", 1, []string{"key"}, (*batch).key},
	{"job", 1, []string{"job"}, (*batch).job},
	{"hypothesis", 1, []string{"hypothesis"}, (*batch).hypothesis},
	{"note", 1, []string{"note"}, (*batch).note},
	{"task", 1, []string{"task"}, (*batch).task},
	{"report", 1, []string{"report"}, (*batch).report},
	{"analysis", 1, []string{"analysis", "similarity", "verdict"}, (*batch).analysis},
	{"rule", 1, []string{"rule"}, (*batch).rule},
	{"alert", 1, []string{"alert"}, (*batch).alert},
	{"scenario", 1, []string{"scenario"}, (*batch).scenario},
	{"run", 1, []string{"run"}, (*batch).run},
	{"engagement", 1, []string{"engagement"}, (*batch).engagement},
	{"preference", 1, []string{"preference"}, (*batch).preference},
	{"witness", 1, []string{"witness"}, (*batch).witness},
	{"activity", 2, []string{"activity"}, (*batch).activity},
}

//go:embed *.sql
var sqlFiles embed.FS

func readSQL(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		text, err := sqlFiles.ReadFile(name + ".sql")
		if err != nil {
			panic(err) // the names are constants, and the files are embedded
		}
		all.Write(text)
	}
	return all.String()
}

// version changes whenever the same events could give the part other tables, or another past.
func (p part) version() string { return versionOf(p.logic, readSQL(p.files...)+readSQL("past")) }

// releaseVersion stands for the versions of all the parts.
var releaseVersion = sync.OnceValue(func() string {
	var versions []string
	for _, p := range parts {
		versions = append(versions, p.name, p.version())
	}
	return versionOf(len(parts), strings.Join(versions, " "))
})

// sqlToken matches a string literal, a comment, or any other run of characters up to a space, a quote or a dash.
var sqlToken = regexp.MustCompile(`'[^']*'|--.*|[^\s'-]+|-`)

// withoutComments also leaves out the layout.
func withoutComments(sql string) string {
	isComment := func(token string) bool { return strings.HasPrefix(token, "--") }
	return strings.Join(slices.DeleteFunc(sqlToken.FindAllString(sql, -1), isComment), " ")
}

func versionOf(logic int, sql string) string {
	sum := sha256.Sum256([]byte(withoutComments(sql)))
	return fmt.Sprintf("%d-%x", logic, sum[:8])
}

var sqlCreation = regexp.MustCompile(`CREATE (?:TABLE|VIEW|FUNCTION) (\w+)`)

// objects returns the names of the part's tables, views and functions.
func (p part) objects() (names []string) {
	for _, match := range sqlCreation.FindAllStringSubmatch(withoutComments(readSQL(p.files...)), -1) {
		names = append(names, match[1])
	}
	return names
}
