package main

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/custody/custody/commands/rule"
	"github.com/custody/custody/internal/cli/client"
	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/samples/yara"
)

type rulesCommand struct {
	Sync rulesSyncCommand `cmd:"" help:"Save the Sigma and YARA rules in a folder, and update those that have changed."`
}

type rulesSyncCommand struct {
	Dir     string      `arg:"" type:"existingdir" help:"The folder, whose .yml, .yaml, .yar, .yara, .rule and .rules files are read at any depth."`
	Promote bool        `env:"-" help:"Also put each new version to work, unless its rule is disabled."`
	Server  clientFlags `embed:""`
}

// Run sends the folder as one archive, and waits for the result.
func (c *rulesSyncCommand) Run(ctx context.Context) error {
	archive, err := packRules(os.DirFS(c.Dir))
	if err != nil {
		return fmt.Errorf("%s: %w", c.Dir, err)
	}
	var imported client.Imported
	err = c.Server.asUser(ctx, func(server *connection) (err error) {
		imported, err = server.ImportRules(ctx, archive, c.Promote)
		return err
	})
	if err != nil {
		return err
	}
	if err := c.print(imported); err != nil || imported.Failed == 0 {
		return err
	}
	return statusRejected
}

func (c *rulesSyncCommand) print(i client.Imported) error {
	if c.Server.JSON {
		return printJSON(i)
	}
	for _, p := range i.Problems {
		if p.Line > 0 {
			p.Path += fmt.Sprint(":", p.Line)
		}
		warn("%s: %s", p.Path, p.Message)
	}
	return printLine("%d created, %d updated, %d unchanged, %d failed; %d promoted",
		i.Created, i.Updated, i.Unchanged, i.Failed, i.Promoted)
}

// packRules zips the files that may hold a rule or that one includes, and nothing else of the folder.
func packRules(folder fs.FS) ([]byte, error) {
	names, err := findRuleFiles(folder)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	archive, room := zip.NewWriter(&packed), int64(rule.MaxImportBytes)
	for _, name := range names {
		info, err := fs.Stat(folder, name)
		if err != nil {
			return nil, err
		}
		if room -= info.Size(); room < 0 {
			return nil, fmt.Errorf("its rules are larger than the limit of %s; sync its folders one by one", rule.MaxImportBytes)
		}
		if err := packFile(archive, folder, name); err != nil {
			return nil, err
		}
	}
	err = archive.Close()
	return packed.Bytes(), err
}

func findRuleFiles(folder fs.FS) (names []string, _ error) {
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && rules.IsHidden(name):
			return fs.SkipDir
		case entry.IsDir() || !rule.IsRuleFile(name):
			return nil
		}
		info, err := fs.Stat(folder, name) // of what a link points to
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			warn("%s: skipped: it is not a regular file", name)
			return nil
		}
		names = append(names, name)
		if yara.IsRuleFile(name) {
			// The server reports an include that cannot be followed.
			source, _ := yara.Expand(name, func(name string) ([]byte, error) { return readIncluded(folder, name) }, int(rule.MaxImportBytes))
			names = append(names, source.Included...)
		}
		return nil
	})
	if err == nil && len(names) == 0 {
		err = errors.New("it holds no file whose name ends in .yml or .yaml, or in .yar, .yara, .rule or .rules")
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	}), err
}

// readIncluded reads only a regular file within the folder.
func readIncluded(folder fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(folder, name); err != nil || !info.Mode().IsRegular() || info.Size() > int64(rule.MaxImportBytes) {
		return nil, fs.ErrInvalid
	}
	return fs.ReadFile(folder, name)
}

func packFile(archive *zip.Writer, folder fs.FS, name string) error {
	file, err := folder.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	member, err := archive.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(member, file)
	return err
}
