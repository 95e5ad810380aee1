package workbench

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/blocklist"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/queries"
)

func (i *Intel) mountBlocklist(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/blocklist", Need: api.AnyUser, Scope: auth.ScopeBlocklist, ForAppliances: true,
		Tag: "Workspace", Summary: "The live values of one kind, for a firewall, a resolver or a sensor",
		Produces: []string{"text/plain", "text/csv"}, Unhurried: true, Load: api.Export,
	}, i.blocklist)
}

type blocklistQuery struct {
	Kind        string `query:"kind" enum:"ip,domain,url,hash"`
	Format      string `query:"format" enum:"text,csv,rpz,zeek" default:"text"`
	SourceID    string `query:"source_id" format:"uuid" doc:"Only what is live through this source"`
	TLP         string `query:"tlp" doc:"The highest marking to include. A key never gets more than its max_tlp"`
	IfNoneMatch string `header:"If-None-Match"`
}

// blocklist writes the whole list to a file before it answers. So the headers can describe it, a failure
// is an error and never a short list, and a slow client holds no connection to the database.
func (i *Intel) blocklist(c *api.Call, in blocklistQuery) (none api.Written, err error) {
	format, filter, err := in.read()
	if err != nil {
		return none, err
	}
	file, err := os.CreateTemp("", "custody-blocklist-")
	if err != nil {
		return none, fault.Unavailable(err, "the list cannot be written to the folder of temporary files")
	}
	defer file.Close()
	_ = os.Remove(file.Name()) // it lasts until it is closed

	digest := sha256.New()
	out := bufio.NewWriterSize(io.MultiWriter(file, digest), 256<<10)
	size, _ := out.WriteString(format.Header) // Flush gives the first error
	withheld, err := i.Queries.Blocklist(c, c.By, filter, func(v value.Value) bool {
		n, _ := out.Write(format.Append(out.AvailableBuffer(), v))
		size += n
		return n > 0
	})
	if err != nil {
		return none, err
	}
	if err := out.Flush(); err != nil {
		return none, fault.Unavailable(err, "the list cannot be written to the folder of temporary files")
	}

	tag := fmt.Sprintf("%q", hex.EncodeToString(digest.Sum(nil)))
	c.SetETag(tag)
	c.Writer.Header().Set("X-Withheld-Count", strconv.Itoa(withheld))
	if strings.Contains(in.IfNoneMatch, tag) || in.IfNoneMatch == "*" {
		c.Writer.WriteHeader(http.StatusNotModified)
		return none, nil
	}
	c.Writer.Header().Set("Content-Length", strconv.Itoa(size))
	return c.Send(format.MediaType, func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(file, 0, int64(size)))
		return err
	})
}

func (in blocklistQuery) read() (format blocklist.Format, filter queries.BlocklistFilter, err error) {
	if in.Kind == "" {
		return format, filter, fault.Invalid("kind is required, and must be one of ip, domain, url, hash")
	}
	if format, err = blocklist.FormatOf(in.Format, value.Kind(in.Kind)); err != nil {
		return format, filter, err
	}
	filter = queries.BlocklistFilter{Kind: value.Kind(in.Kind), SourceID: in.SourceID, Ceiling: stix.Red, WithoutSchemes: format.WithoutSchemes}
	if in.TLP != "" {
		filter.Ceiling, err = stix.ParseTLP("tlp", in.TLP)
	}
	return format, filter, err
}
