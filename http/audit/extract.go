package audit

import (
	"strconv"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/queries"
)

type exportQuery struct {
	Samples bool   `query:"samples" doc:"Add the bytes of every sample, which may be malware, unencrypted."`
	Subject string `query:"subject" doc:"Take an extract of this investigation, object, alert or run, instead of the whole pack."`
	Value   string `query:"value" doc:"Take an extract of this value, in any spelling."`
	TLP     string `query:"tlp" doc:"The highest level in an extract: amber unless given. The header X-Withheld-Count counts the events above it."`
}

// asksForExtract holds for an empty parameter too, so that a script's unset variable never gets the whole history.
func asksForExtract(c *api.Call) bool {
	query := c.Request.URL.Query()
	return query.Has("subject") || query.Has("value") || query.Has("tlp")
}

func guardExport(c *api.Call) error {
	if asksForExtract(c) {
		return nil
	}
	return defaultTenantOnly(c)
}

func (in exportQuery) extractRequest(c *api.Call) (r queries.ExtractRequest, err error) {
	r = queries.ExtractRequest{Subject: in.Subject, Value: in.Value, Ceiling: stix.Amber}
	query := c.Request.URL.Query()
	switch {
	case (in.Subject == "") == (in.Value == "") || len(query["subject"]) > 1 || len(query["value"]) > 1:
		err = fault.Invalid("an extract needs either one subject or one value; a whole pack takes neither, and no tlp")
	case in.Samples:
		err = fault.Invalid("an extract holds no blobs, so samples is only for a whole pack")
	case query.Has("tlp"):
		r.Ceiling, err = stix.ParseTLP("tlp", in.TLP)
	}
	return r, err
}

func (au *Audit) extract(c *api.Call, in exportQuery) (api.Written, error) {
	request, err := in.extractRequest(c)
	if err != nil {
		return api.Written{}, err
	}
	checkpoint, err := au.Checkpoint(c)
	if err != nil {
		return api.Written{}, err
	}
	extract, err := au.Queries.Extract(c, c.By.Tenant, checkpoint, request)
	if err != nil {
		return api.Written{}, err
	}
	defer extract.Release()
	header := c.Writer.Header()
	header.Set("X-Event-Count", strconv.Itoa(len(extract.Events)))
	header.Set("X-Withheld-Count", strconv.Itoa(extract.Scope.LeftOut.AboveTLP))
	header.Set("X-Other-Tenant-Count", strconv.Itoa(extract.Scope.LeftOut.OtherTenants))
	header.Set("X-Secret-Count", strconv.Itoa(extract.Scope.LeftOut.Secrets))
	return sendZip(c, "extract", extract.Write)
}
