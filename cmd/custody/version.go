package main

import "runtime"

type versionCommand struct {
	JSON bool `name:"json" env:"-" help:"Print JSON."`
}

// Run prints this program's version. It calls no server.
func (c *versionCommand) Run() error {
	if c.JSON {
		return printJSON(struct {
			Version  string `json:"version"`
			Go       string `json:"go"`
			Platform string `json:"platform"`
		}{version, runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH})
	}
	return printLine("%s", versionLine())
}

func versionLine() string { return "custody " + version }
