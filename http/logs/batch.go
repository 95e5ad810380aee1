package logs

import (
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/queries"
)

type logBatchJSON struct {
	logCountsJSON
	Error       string               `json:"error,omitempty"`
	AlertIDs    []string             `json:"alert_ids" doc:"At most 100 of the alerts"`
	Problems    []logProblemJSON     `json:"problems" doc:"The first 100 records that were skipped"`
	FailedRules []logRuleFailureJSON `json:"failed_rules" doc:"At most 100 of the rules that gave no verdict on some part of it"`

	ReceivedAt time.Time     `json:"received_at"`
	Sender     logSenderJSON `json:"sender"`
	Format     string        `json:"format" enum:"json,csv,lines"`
	Product    *string       `json:"product" doc:"With service and category, the logsource that the sender stated"`
	Service    *string       `json:"service"`
	Category   *string       `json:"category"`
	Bytes      int64         `json:"bytes" doc:"The size of the records as lines of JSON, before compression"`
	FirstSeen  *time.Time    `json:"first_seen" doc:"The earliest time of a record"`
	LastSeen   *time.Time    `json:"last_seen"`
	Kept       bool          `json:"kept" doc:"Its records can still be searched"`
	Erased     bool          `json:"erased"`
}

type logCountsJSON struct {
	BatchID          string `json:"batch_id" format:"uuid"`
	JobID            string `json:"job_id" format:"uuid"`
	Status           string `json:"status" enum:"running,completed,failed,cancelled"`
	Repeat           bool   `json:"repeat"`
	Records          int64  `json:"records" doc:"The records that were read, without those that were skipped"`
	Skipped          int64  `json:"skipped"`
	WithoutLogsource int64  `json:"without_logsource" doc:"The records that met no rule, since their source is not known"`
	IndicatorMatches int64  `json:"indicator_matches" doc:"Pairs of a record and a live value"`
	RuleMatches      int64  `json:"rule_matches" doc:"Pairs of a record and a rule"`
	Alerts           int    `json:"alerts" doc:"How many alerts its matching opened or added to"`
}

type logProblemJSON struct {
	Line   int64  `json:"line"`
	Reason string `json:"reason"`
}

type logRuleFailureJSON struct {
	RuleID string `json:"rule_id" format:"uuid"`
	Error  string `json:"error"`
}

type logSenderJSON struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
	Name string `json:"name"`
}

func batchOf(b queries.LogBatch) logBatchJSON {
	return logBatchJSON{
		logCountsJSON: logCountsJSON{
			BatchID: b.ID, JobID: b.JobID, Status: b.Status, Records: b.Records, Skipped: b.Skipped, WithoutLogsource: b.WithoutLogsource,
			IndicatorMatches: b.IndicatorMatches, RuleMatches: b.RuleMatches, Alerts: b.Alerts,
		},
		Error: b.Error, AlertIDs: b.AlertIDs,
		Problems:    api.Map(b.Problems, func(p queries.LogProblem) logProblemJSON { return logProblemJSON(p) }),
		FailedRules: api.Map(b.FailedRules, func(f queries.LogRuleFailure) logRuleFailureJSON { return logRuleFailureJSON(f) }),
		ReceivedAt:  b.ReceivedAt, Sender: logSenderJSON{Kind: b.SenderKind, ID: b.SenderID, Name: b.SenderName},
		Format: b.Format, Product: api.OrNull(b.Product), Service: api.OrNull(b.Service), Category: api.OrNull(b.Category),
		Bytes: b.Bytes, FirstSeen: b.FirstAt, LastSeen: b.LastAt, Kept: b.Kept && !b.Erased, Erased: b.Erased,
	}
}
