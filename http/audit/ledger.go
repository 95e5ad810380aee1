package audit

import (
	"fmt"
	"io"
	"net/http"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/queries"
)

func (au *Audit) mountLedger(a *api.API) {
	route := func(path, summary string, produces ...string) api.Route {
		return api.Route{
			Method: http.MethodGet, Path: "/audit/" + path, Need: auth.AuditRead, Guard: defaultTenantOnly, PresentOnly: true,
			Tag: "Audit", Summary: summary, Produces: produces,
		}
	}
	api.Handle(a, route("checkpoint", "Seal the history, and get a signed checkpoint to keep", "text/plain"), au.checkpoint)
	api.Handle(a, route("key", "Get the key that verifies checkpoints", "text/plain"), au.key)
	api.Handle(a, route("proof", "Prove that an event, or an earlier tree, is part of a tree"), au.proof)

	export := route("export", "Download an audit pack, or an extract of one subject or value", "application/zip")
	export.Unhurried, export.Load, export.Guard = true, api.Export, guardExport
	api.Handle(a, export, au.export)
}

func defaultTenantOnly(c *api.Call) error {
	if c.By.Tenant != auth.DefaultTenant {
		return fault.Forbidden("checkpoints, proofs, witnesses and packs span tenants, so they are for the tenant %s only", auth.DefaultTenant)
	}
	return nil
}

func sendText(c *api.Call, text string, err error) (api.Written, error) {
	if err != nil {
		return api.Written{}, err
	}
	return c.Send("text/plain; charset=utf-8", func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func (au *Audit) checkpoint(c *api.Call, _ api.None) (api.Written, error) {
	checkpoint, err := au.Checkpoint(c)
	return sendText(c, string(checkpoint), err)
}

func (au *Audit) key(c *api.Call, _ api.None) (api.Written, error) {
	key, err := au.Queries.VerifierKey(c)
	return sendText(c, key+"\n", err)
}

type proofJSON struct {
	Size     int64    `json:"size"`
	Root     string   `json:"root"`
	Sequence int64    `json:"sequence,omitzero"`
	Leaf     string   `json:"leaf,omitempty" doc:"The event's line, whose UTF-8 bytes are hashed"`
	LeafHash string   `json:"leaf_hash,omitempty"`
	From     int64    `json:"from,omitzero"`
	FromRoot string   `json:"from_root,omitempty"`
	Hashes   []string `json:"hashes" doc:"The RFC 6962 proof, in base64"`
}

func (au *Audit) proof(c *api.Call, in struct {
	Sequence int64 `query:"sequence" minimum:"1" doc:"Prove that this event is included."`
	From     int64 `query:"from" minimum:"1" doc:"Prove that the tree of this size is a prefix."`
	Size     int64 `query:"size" minimum:"1" doc:"That of a checkpoint. Without it, the present size."`
},
) (out proofJSON, err error) {
	var proof queries.Proof
	switch {
	case (in.Sequence == 0) == (in.From == 0):
		return out, fault.Invalid("send either sequence, for a proof of inclusion, or from, for a proof of consistency")
	case in.From == 0:
		proof, err = au.Queries.Inclusion(c, in.Sequence, in.Size)
		out = proofJSON{Sequence: in.Sequence, Leaf: string(proof.Leaf), LeafHash: proof.Part.String()}
	default:
		proof, err = au.Queries.Consistency(c, in.From, in.Size)
		out = proofJSON{From: in.From, FromRoot: proof.Part.String()}
	}
	out.Size, out.Root, out.Hashes = proof.Tree.N, proof.Tree.Hash.String(), api.Map(proof.Hashes, tlog.Hash.String)
	return out, err
}

func (au *Audit) export(c *api.Call, in exportQuery) (sent api.Written, err error) {
	if asksForExtract(c) {
		return au.extract(c, in)
	} else if au.KeepingBlobs == nil {
		return au.pack(c, in)
	}
	// An erasure that follows the checkpoint must leave the blobs that the pack still owes.
	err = au.KeepingBlobs(c, func() (err error) {
		sent, err = au.pack(c, in)
		return err
	})
	return sent, err
}

// pack reads the log twice: once the zip has begun, a fault could only break the connection.
func (au *Audit) pack(c *api.Call, in exportQuery) (api.Written, error) {
	checkpoint, err := au.Checkpoint(c)
	if err != nil {
		return api.Written{}, err
	}
	options := queries.PackOptions{Samples: in.Samples}
	if err := au.Queries.CheckPack(c, checkpoint, options); err != nil {
		return api.Written{}, err
	}
	return sendZip(c, "audit", func(w io.Writer) error { return au.Queries.WritePack(c, w, checkpoint, options) })
}

func sendZip(c *api.Call, kind string, write func(io.Writer) error) (api.Written, error) {
	c.Writer.Header().Set("Content-Disposition",
		fmt.Sprintf(`attachment; filename="custody-%s-%s.zip"`, kind, time.Now().UTC().Format(time.DateOnly)))
	return c.Send("application/zip", write)
}
