package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress is a bar that is drawn on a terminal only, once there is something to show.
// A bar that cannot be drawn is no reason to stop, so its errors are dropped.
type progress struct {
	doing, unit string
	bar         *progressbar.ProgressBar
}

// bytesUnit has a bar count in kB and MB.
const bytesUnit = "bytes"

func newProgress(doing, unit string) *progress { return &progress{doing: doing, unit: unit} }

// set moves the bar. A total of 0 is unknown.
func (p *progress) set(done, total int64) {
	if p.bar == nil {
		if total == 0 {
			total = -1
		}
		options := []progressbar.Option{
			progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))), progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription(p.doing), progressbar.OptionShowCount(), progressbar.OptionShowBytes(p.unit == bytesUnit),
			progressbar.OptionThrottle(100 * time.Millisecond), progressbar.OptionClearOnFinish(),
		}
		if p.unit != bytesUnit {
			options = append(options, progressbar.OptionSetItsString(p.unit), progressbar.OptionShowIts())
		}
		p.bar = progressbar.NewOptions64(total, options...)
	}
	if known := p.bar.GetMax64(); total > 0 && done > known {
		p.bar.ChangeMax64(done)
	}
	_ = p.bar.Set64(done)
}

func (p *progress) finish() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
