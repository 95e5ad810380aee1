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

	"github.com/custody/custody/commands/rule"
	"github.com/custody/custody/internal/cli/client"
	"github.com/custody/custody/internal/detection/rules"
)

type rulesCommand struct {
	Sync rulesSyncCommand `cmd:"" help:"Save the Sigma rules in a folder, and update those that have changed."`
}

type rulesSyncCommand struct {
	Dir     string      `arg:"" type:"existingdir" help:"The folder, whose .yml and .yaml files are read at any depth."`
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

// packRules zips the files that may hold a rule, and nothing else of the folder.
func packRules(folder fs.FS) ([]byte, error) {
	var packed bytes.Buffer
	archive, files, room := zip.NewWriter(&packed), 0, int64(rule.MaxImportBytes)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && rules.IsHidden(name):
			return fs.SkipDir
		case entry.IsDir() || !rules.IsRuleFile(name):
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
		if room -= info.Size(); room < 0 {
			return fmt.Errorf("its rules are larger than the limit of %s; sync its folders one by one", rule.MaxImportBytes)
		}
		files++
		return packFile(archive, folder, name)
	})
	if err == nil && files == 0 {
		err = errors.New("it holds no file whose name ends in .yml or .yaml")
	}
	err = errors.Join(err, archive.Close())
	return packed.Bytes(), err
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
