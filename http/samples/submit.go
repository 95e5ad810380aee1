package samples

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"

	"github.com/custody/custody/commands/sample"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/samples/yara"
)

const (
	fieldBytes = 16 << 10
	// formBytes is what a form may hold beside its file.
	formBytes = input.MiB
)

type submittedJSON struct {
	Decision        string          `json:"decision" enum:"queued,prioritized,duplicate,rejected" doc:"A duplicate answers 200, and a rejection 400"`
	AnalysisID      string          `json:"analysis_id" format:"uuid"`
	DuplicateOf     *string         `json:"duplicate_of"`
	RejectionReason *string         `json:"rejection_reason"`
	SHA256          string          `json:"sha256"`
	MD5             string          `json:"md5"`
	SHA1            string          `json:"sha1"`
	Size            int64           `json:"size_bytes"`
	MIME            string          `json:"mime_type"`
	Name            string          `json:"sample_name"`
	Priority        int             `json:"priority"`
	Reputation      reputationJSON  `json:"vt"`
	Signatures      []signatureJSON `json:"yara_matches"`
}

type reputationJSON struct {
	Verdict    string  `json:"verdict"`
	Detections *int    `json:"detection_count"`
	Engines    *int    `json:"total_engines"`
	LastSeen   *string `json:"last_seen" format:"date-time"`
}

type signatureJSON struct {
	Rule string         `json:"rule"`
	Tags []string       `json:"tags"`
	Meta map[string]any `json:"meta"`
}

func submittedOf(o sample.Outcome) submittedJSON {
	return submittedJSON{
		Decision: o.Decision, AnalysisID: o.AnalysisID, SHA256: o.SHA256, MD5: o.MD5, SHA1: o.SHA1, Size: o.Size,
		MIME: o.MIME, Name: o.Name, Priority: o.Priority,
		Reputation: reputationJSON{
			o.Reputation.Verdict, o.Reputation.Detections, o.Reputation.Engines, optionalTime(o.Reputation.LastSeen),
		},
		Signatures: api.Map(o.Matches, func(m yara.Match) signatureJSON { return signatureJSON{m.Rule, m.Tags, m.Meta} }),
	}
}

func (s *Samples) submit(c *api.Call, _ api.None) (submittedJSON, error) {
	kind, parameters, err := mime.ParseMediaType(c.Request.Header.Get("Content-Type"))
	if err != nil || kind != "multipart/form-data" || parameters["boundary"] == "" {
		return submittedJSON{}, fault.Invalid("the body must be a multipart form with the field file, as curl -F file=@sample sends")
	}
	form := s.readForm(c, multipart.NewReader(c.Body(s.SampleBytes+formBytes, "--max-sample-size"), parameters["boundary"]))
	defer form.Upload.Discard()
	form.Submitter = cmp.Or(form.Submitter, c.Request.Header.Get("X-Submitter"))

	o, err := s.Samples.Submit(c, c.By, form)
	out := submittedOf(o)
	switch o.Decision {
	case sample.Duplicate:
		c.Status, out.DuplicateOf = http.StatusOK, &o.AnalysisID
	case sample.Rejected:
		c.Status, out.RejectionReason = http.StatusBadRequest, &o.Reason
	}
	return out, err
}

// readForm streams the file as it passes, so fields may come before it or after it.
func (s *Samples) readForm(c *api.Call, parts *multipart.Reader) (form sample.Form) {
	fields := map[string]*string{
		"name": &form.Name, "priority": &form.Priority, "force": &form.Force, "submitter": &form.Submitter,
		"password": &form.Password, "tlp": &form.TLP,
		"investigation_id": &form.Tag.InvestigationID, "investigation_tenant_id": &form.Tag.TenantLabel,
		"investigation_link_type": &form.Tag.LinkType,
	}
	for form.Flaw == nil {
		part, err := parts.NextPart()
		switch {
		case err == io.EOF: // a wrapped EOF is a form that was cut short
			return form
		case err != nil:
			form.Flaw = s.formError(err)
		case part.FormName() == "file" && form.Upload != nil:
			form.Flaw = fault.Invalid("file is given twice; submit each sample by itself, or zip them")
		case part.FormName() == "file":
			form.Upload, form.Flaw = s.Samples.Spool(c, part.FileName(), partReader{part, s})
		case fields[part.FormName()] != nil:
			text, err := io.ReadAll(io.LimitReader(partReader{part, s}, fieldBytes+1))
			form.Flaw = err
			if len(text) > fieldBytes {
				form.Flaw = fault.Invalid("%s is longer than %d bytes", part.FormName(), fieldBytes)
			} else {
				*fields[part.FormName()] = string(text)
			}
		}
	}
	return form
}

// partReader tells the sender's faults from the blob store's.
type partReader struct {
	part    io.Reader
	samples *Samples
}

func (r partReader) Read(p []byte) (int, error) {
	n, err := r.part.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = r.samples.formError(err)
	}
	return n, err
}

func (s *Samples) formError(err error) error {
	switch fault.KindOf(err) {
	case fault.KindTooLarge:
		return s.Samples.TooLarge()
	case fault.KindInternal:
		return fault.Invalid("the multipart form is malformed or cut short")
	default:
		return err
	}
}
