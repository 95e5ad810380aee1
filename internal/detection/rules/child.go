package rules

import (
	"bytes"
	"context"
	"encoding/gob"
	"io"
	"os"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/detection/rules/hy"
	"github.com/custody/custody/internal/detection/rules/pasted"
	"github.com/custody/custody/internal/detection/rules/sigma"
	"github.com/custody/custody/internal/detection/rules/tree"
	"github.com/custody/custody/internal/platform/isolate"
)

// Task is the name of [Handler] in the table given to [isolate.Main].
const Task = "rules"

// maxCachedRules is how many a child keeps, which is more than all of SigmaHQ.
const maxCachedRules = 8192

// request asks for one rule to be checked, or for some to be judged on the set in the request's file.
type request struct {
	Check *Rule

	Judge    []Rule
	Token    string
	Size     int64
	Detailed bool
	Time     time.Duration
}

func askChild(ctx context.Context, pool *isolate.Pool, r request, file *os.File, into any) error {
	body, err := encode(r)
	if err != nil {
		return err
	}
	answer, err := pool.Do(ctx, isolate.Request{Body: body, File: file})
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(answer)).Decode(into)
}

func encode(value any) ([]byte, error) {
	var out bytes.Buffer
	err := gob.NewEncoder(&out).Encode(value)
	return out.Bytes(), err
}

// Handler is the confined half of the YAML and Hy engines.
func Handler() isolate.Handler {
	return func(setup []byte) (isolate.Serve, error) {
		if string(setup) == logSetup {
			c, err := newLogChild()
			return c.serve, err
		}
		programs, err := lru.New[[2]string, program](maxCachedRules)
		return (&child{programs: programs}).serve, err
	}
}

type child struct {
	programs *lru.Cache[[2]string, program]

	token  string
	set    *facts.Set
	events func() *sigma.Events
}

// program is a compiled rule. With diagnostics it cannot judge.
type program struct {
	Checked
	judge func(*child, request) facts.Verdict
}

func (c *child) serve(message isolate.Request) (_ []byte, err error) {
	var r request
	if err := gob.NewDecoder(bytes.NewReader(message.Body)).Decode(&r); err != nil {
		return nil, err
	}
	if r.Check != nil {
		return encode(check(*r.Check))
	}
	if r.Token != c.token {
		c.token, c.set, c.events = "", nil, nil // two sets at once might not fit
		if c.set, err = facts.Read(io.NewSectionReader(message.File, 0, r.Size)); err != nil {
			return nil, err
		}
		c.token, c.events = r.Token, sync.OnceValue(func() *sigma.Events { return sigma.EventsOf(c.set) })
	}
	verdicts := make([]facts.Verdict, len(r.Judge))
	for i, rule := range r.Judge {
		key := [2]string{rule.Engine, rule.Body}
		p, ok := c.programs.Get(key)
		if !ok {
			p = compile(rule)
			c.programs.Add(key, p)
		}
		if len(p.Diagnostics) > 0 {
			verdicts[i].Error = Explain(p.Diagnostics)
			continue
		}
		verdicts[i] = p.judge(c, r)
		if !r.Detailed {
			verdicts[i].Details = nil
		}
	}
	return encode(verdicts)
}

// check is stricter than compile, so that a stored rule which works in part is not switched off.
func check(rule Rule) Checked {
	findPasted := pasted.YAML
	if rule.Engine == Hy {
		findPasted = pasted.Hy
	}
	checked := compile(rule).Checked
	checked.Diagnostics = withCauses(checked.Diagnostics, findPasted(rule.text()))
	checked.NotSigma = rule.Engine == YAML && !sigma.Resembles(rule.text())
	if rule.Engine == YAML && !checked.NotSigma {
		checked.Header = sigma.HeaderOf(rule.text())
	}
	return checked
}

func compile(rule Rule) program {
	switch body := rule.text(); {
	case rule.Engine == Hy:
		compiled, diagnostics := hy.Compile(body)
		return program{Checked{Diagnostics: diagnostics}, func(c *child, r request) facts.Verdict {
			verdict, err := compiled.Judge(c.set, r.Time)
			if err != nil {
				return facts.Verdict{Error: err.Error()}
			}
			return verdict
		}}
	case sigma.Is(body):
		compiled, diagnostics := sigma.Compile(body)
		if compiled == nil {
			return program{Checked: Checked{Diagnostics: diagnostics}}
		}
		return program{Checked{Tags: compiled.Tags(), Author: compiled.Author()}, func(c *child, r request) facts.Verdict {
			if !r.Detailed && !compiled.Matches(c.events()) {
				return facts.Verdict{}
			}
			return compiled.Judge(c.events())
		}}
	default:
		compiled, diagnostics := tree.Compile(body)
		return program{Checked{Diagnostics: diagnostics}, func(c *child, _ request) facts.Verdict {
			return compiled.Judge(c.set)
		}}
	}
}
