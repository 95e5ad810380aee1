package virustotal

import (
	"encoding/json"
	"io"
	"time"
)

// The verdicts.
const (
	Unknown    = "unknown"
	Clean      = "clean"
	Suspicious = "suspicious"
	Malicious  = "malicious"
)

// MaliciousFrom is how many engines must call a file malicious for that to be
// the verdict. One or two often flag a harmless file, which is only suspicious.
const MaliciousFrom = 3

const maxReport = 8 << 20

// Verdict is what the engines made of a file. An unknown file has nothing else.
type Verdict struct {
	Verdict string
	// Detections counts the engines that said malicious, and Engines those that gave any answer.
	Detections, Engines *int
	LastSeen            *time.Time
}

// report is the last analysis of a file. Its zero value is a file that no engine has seen.
type report struct {
	Stats struct {
		Malicious  uint16 `json:"malicious"`
		Suspicious uint16 `json:"suspicious"`
		Undetected uint16 `json:"undetected"`
		Harmless   uint16 `json:"harmless"`
	} `json:"last_analysis_stats"`
	Date uint32 `json:"last_analysis_date"`
}

func readReport(body io.Reader) (report, error) {
	var answer struct {
		Data struct {
			Attributes *report `json:"attributes"`
		} `json:"data"`
	}
	if err := json.NewDecoder(io.LimitReader(body, maxReport)).Decode(&answer); err != nil || answer.Data.Attributes == nil {
		return report{}, ErrAnswer
	}
	return *answer.Data.Attributes, nil
}

func (r report) engines() int {
	return int(r.Stats.Malicious) + int(r.Stats.Suspicious) + int(r.Stats.Undetected) + int(r.Stats.Harmless)
}

func (r report) verdict() Verdict {
	if r.engines() == 0 {
		return Verdict{Verdict: Unknown}
	}
	v := Verdict{Verdict: Clean, Detections: new(int(r.Stats.Malicious)), Engines: new(r.engines())}
	switch {
	case r.Stats.Malicious >= MaliciousFrom:
		v.Verdict = Malicious
	case r.Stats.Malicious > 0 || r.Stats.Suspicious > 0:
		v.Verdict = Suspicious
	}
	if r.Date != 0 {
		v.LastSeen = new(time.Unix(int64(r.Date), 0).UTC())
	}
	return v
}
