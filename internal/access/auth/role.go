package auth

import "slices"

// Role is a user's set of permissions.
type Role string

// The roles.
const (
	Viewer        Role = "viewer"
	Auditor       Role = "auditor"
	Analyst       Role = "analyst"
	SeniorAnalyst Role = "senior_analyst"
	Admin         Role = "admin"
)

// Roles lists every role.
func Roles() []Role { return slices.Clone(everyone) }

// Permission is one thing that a user may do.
type Permission string

// The permissions. "Own" means as the owner or a member.
const (
	InvestigationReadOwn     Permission = "investigation.read.own"
	InvestigationReadAny     Permission = "investigation.read.any"
	InvestigationCreate      Permission = "investigation.create"
	InvestigationUpdateOwn   Permission = "investigation.update.own"
	InvestigationUpdateAny   Permission = "investigation.update.any"
	InvestigationDeleteOwn   Permission = "investigation.delete.own"
	InvestigationDeleteAny   Permission = "investigation.delete.any"
	InvestigationMaterialize Permission = "investigation.materialize"
	ReportCreate             Permission = "report.create"
	ReportPublish            Permission = "report.publish"
	RuleRead                 Permission = "rule.read"
	RuleCreate               Permission = "rule.create"
	RuleUpdateOwn            Permission = "rule.update.own"
	RuleUpdateAny            Permission = "rule.update.any"
	RuleTest                 Permission = "rule.test"
	RulePublish              Permission = "rule.publish"
	SampleRead               Permission = "sample.read"
	SampleSubmit             Permission = "sample.submit"
	ObjectIngest             Permission = "object.ingest"
	IntelManage              Permission = "intel.manage"
	RedTeamRead              Permission = "redteam.read"
	RedTeamRun               Permission = "redteam.run"
	EngagementControl        Permission = "engagement.control"
	AuditRead                Permission = "audit.read"
	AdminUsers               Permission = "admin.users"
)

var (
	everyone = []Role{Viewer, Auditor, Analyst, SeniorAnalyst, Admin}
	analysts = []Role{Analyst, SeniorAnalyst, Admin}
	seniors  = []Role{SeniorAnalyst, Admin}

	grants = map[Permission][]Role{
		InvestigationReadOwn: everyone, RuleRead: everyone, SampleRead: everyone, RedTeamRead: everyone,

		InvestigationReadAny: {Auditor, SeniorAnalyst, Admin},
		AuditRead:            {Auditor, Admin},

		InvestigationCreate: analysts, InvestigationUpdateOwn: analysts, InvestigationDeleteOwn: analysts,
		ReportCreate: analysts, RuleCreate: analysts, RuleUpdateOwn: analysts, RuleTest: analysts,
		SampleSubmit: analysts, ObjectIngest: analysts,

		InvestigationUpdateAny: seniors, InvestigationMaterialize: seniors, ReportPublish: seniors,
		RuleUpdateAny: seniors, RulePublish: seniors, RedTeamRun: seniors, EngagementControl: seniors, IntelManage: seniors,

		InvestigationDeleteAny: {Admin}, AdminUsers: {Admin},
	}
)

// Permissions lists what the role holds, sorted.
func (r Role) Permissions() []Permission {
	var held []Permission
	for permission, roles := range grants {
		if slices.Contains(roles, r) {
			held = append(held, permission)
		}
	}
	slices.Sort(held)
	return held
}
