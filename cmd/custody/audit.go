package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/custody/custody/events/pack"
	"github.com/custody/custody/internal/platform/input"
)

type auditCommand struct {
	Export exportCommand `cmd:"" help:"Download an audit pack, or an extract, from the server."`
	Verify verifyCommand `cmd:"" help:"Check an audit pack, a backup or an extract, with no server and no database."`
	Replay replayCommand `cmd:"" help:"Verify an audit pack, and serve the whole system from it, read-only."`
}

// packFlags name a pack, and what an auditor has kept to check it against.
type packFlags struct {
	Pack       string `arg:"" help:"The audit pack."`
	Key        string `env:"-" placeholder:"FILE" help:"The verifier key that you kept."`
	Checkpoint string `env:"-" placeholder:"FILE" help:"An earlier checkpoint that you kept, which must be a prefix of the pack."`
}

// open returns the file, which the caller closes, and what to check it against.
func (f packFlags) open() (*pack.Pack, pack.Trust, error) {
	key, err := readTextFile("--key", f.Key, keyForm)
	if err != nil {
		return nil, pack.Trust{}, err
	}
	checkpoint, err := readTextFile("--checkpoint", f.Checkpoint, checkpointForm)
	if err != nil {
		return nil, pack.Trust{}, err
	}
	trust := pack.Trust{Key: key}
	if checkpoint != "" {
		trust.Checkpoint = []byte(checkpoint + "\n")
	}
	p, err := pack.Open(f.Pack)
	return p, trust, err
}

// verified opens a whole pack that has passed every check. The caller closes it.
func (f packFlags) verified() (*pack.Pack, pack.Report, error) {
	p, trust, err := f.open()
	if err != nil {
		return nil, pack.Report{}, err
	}
	report, err := f.verify(p, trust)
	if err != nil {
		p.Close()
		return nil, report, err
	}
	return p, report, nil
}

func (f packFlags) verify(p *pack.Pack, trust pack.Trust) (pack.Report, error) {
	if p.IsExtract() {
		return pack.Report{}, fmt.Errorf("%s is an extract, which holds only some events: only `custody audit verify` reads one", f.Pack)
	}
	bar := newProgress("verifying", "events")
	defer bar.finish()
	report, err := p.Verify(trust, bar.set)
	if err != nil {
		return report, f.doesNotVerify(err)
	}
	return report, nil
}

// doesNotVerify escapes a fault, which may quote a file that a stranger wrote.
func (f packFlags) doesNotVerify(fault error) error {
	return fmt.Errorf("%s does not verify: %s", f.Pack, escape(fault.Error()))
}

var (
	lineEnd = regexp.MustCompile(`[ \t]*(\r\n?|\n)[ \t]*`)
	// These only tell a wrong file, which is the auditor's slip and says nothing against the pack.
	keyForm        = regexp.MustCompile(`^\S+\+[0-9a-f]{8}\+\S+$`)
	checkpointForm = regexp.MustCompile(`^\S+\n\d+\n\S+\n\n— `)
)

// readTextFile undoes what editors, shells and mail do to a text file: its encoding, its line ends and the space around it.
func readTextFile(flag, path string, form *regexp.Regexp) (string, error) {
	if path == "" {
		return "", nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", flag, err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(input.Decode(file), 64<<10))
	kept := strings.TrimSpace(lineEnd.ReplaceAllString(string(text), "\n"))
	if err != nil || !form.MatchString(kept) {
		return "", fmt.Errorf("%s: %s is not what GET /api/audit/%s gives", flag, path, strings.TrimPrefix(flag, "--"))
	}
	return kept, nil
}

type verifyCommand struct {
	packFlags `embed:""`

	Witness []witnessKey `env:"-" placeholder:"KEY" help:"The verifier key of a witness, which must have cosigned a prefix of the pack. Repeat it."`
}

// Run prints what was proved, and what was not.
func (c *verifyCommand) Run() error {
	p, trust, err := c.open()
	if err != nil {
		return err
	}
	defer p.Close()
	for _, key := range c.Witness {
		trust.Witnesses = append(trust.Witnesses, string(key))
	}
	if p.IsExtract() {
		return c.tellExtract(p, trust)
	}
	r, err := c.verify(p, trust)
	if err != nil {
		return err
	}
	fmt.Printf("OK: %s is verified.\n", c.Pack)
	printFinding("Events", "%d, with the root %s; seals reproduced: %d", r.Tree.N, r.Tree.Hash, r.Seals)
	printFinding("Blobs", "%d, each with its hash; samples left out: %d", r.Blobs, r.SamplesLeftOut)
	printFinding("Engagement", "no step after a kill, and no gated step without a live token (steps: %d, gated: %d, kills: %d)",
		r.Engagement.Steps, r.Engagement.GatedSteps, r.Engagement.Kills)
	printFinding("Key", "%s", r.Key)
	if c.Key == "" && c.Checkpoint == "" {
		printFinding("", "This is the pack's own key. Compare it with the one that you kept, or pass --key.")
	}
	printWitnesses(r)
	switch {
	case c.Checkpoint != "":
		printFinding("Checkpoint", "the first %d events are those that you kept a checkpoint of", r.Kept)
	case len(r.Witnesses) > 0:
		printFinding("Not checked", "a cut or a rewrite after that time: ask the witness how many events it has seen")
	default:
		printFinding("Not checked", "a cut tail, or a rewrite by the key's holder: that takes an earlier checkpoint, as --checkpoint, or --witness")
	}
	return nil
}

func printFinding(label, format string, args ...any) {
	fmt.Printf("  %-11s %s\n", label, escape(fmt.Sprintf(format, args...)))
}
