package document

// Finding is one thing that an analyst should know of a file.
type Finding struct {
	Code     Code   `json:"code"`
	Severity string `json:"severity"`
	// Detail may quote the file.
	Detail string `json:"detail"`
}

// Code is the kind of a finding.
type Code string

// The kinds of finding.
const (
	AuthFailed      Code = "auth_failed"
	ReplyToDiffers  Code = "reply_to_differs"
	LinkTextDiffers Code = "link_text_differs"
	RiskyAttachment Code = "risky_attachment"
	Macros          Code = "macros"
	AutoExec        Code = "auto_exec"
	Excel4Macros    Code = "excel4_macros"
	RemoteTemplate  Code = "remote_template"
	ExternalLink    Code = "external_link"
	DDE             Code = "dde"
	JavaScript      Code = "javascript"
	OpenAction      Code = "open_action"
	LaunchAction    Code = "launch_action"
	EmbeddedFile    Code = "embedded_file"
	PasswordForm    Code = "password_form"
	Script          Code = "script"
	Redirect        Code = "redirect"
	RunsInterpreter Code = "runs_interpreter"
	QRLink          Code = "qr_link"
	NotOpened       Code = "not_opened"
)

// The severities of a finding. Medium and high are for what ordinary files seldom have.
const (
	Low    = "low"
	Medium = "medium"
	High   = "high"
)

// meanings gives each code its severity, and a sentence that quotes nothing of the file.
var meanings = map[Code]struct{ severity, sentence string }{
	AuthFailed:      {Medium, "The receiving server recorded that the sender failed authentication."},
	ReplyToDiffers:  {Low, "Replies go to another domain than the sender's."},
	LinkTextDiffers: {Low, "A link shows one site and leads to another."},
	RiskyAttachment: {Medium, "An attachment is of a kind that runs when it is opened."},
	Macros:          {Medium, "It holds VBA macros."},
	AutoExec:        {High, "A macro runs by itself."},
	Excel4Macros:    {High, "It holds Excel 4 macros."},
	RemoteTemplate:  {High, "It loads a template from another machine."},
	ExternalLink:    {Low, "It loads content from outside itself."},
	DDE:             {High, "It starts a program through DDE."},
	JavaScript:      {Medium, "It holds JavaScript."},
	OpenAction:      {Medium, "It acts when it is opened."},
	LaunchAction:    {High, "It starts a program or opens a file."},
	EmbeddedFile:    {Low, "It holds another file."},
	PasswordForm:    {Medium, "It asks for a password."},
	Script:          {Medium, "It holds a script."},
	Redirect:        {Medium, "It sends its reader to another page."},
	RunsInterpreter: {High, "It starts a command interpreter."},
	QRLink:          {Low, "It holds a link in a QR code."},
	NotOpened:       {Low, "Some of its content was not opened."},
}

// Sentence says what the code means.
func (c Code) Sentence() string { return meanings[c].sentence }

// Suspicious reports whether ordinary files seldom have findings of this kind.
func (c Code) Suspicious() bool {
	return meanings[c].severity == Medium || meanings[c].severity == High
}

// Suspicious reports whether ordinary files seldom have this finding.
func (f Finding) Suspicious() bool { return f.Code.Suspicious() }
