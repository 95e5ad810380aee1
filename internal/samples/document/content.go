// Package document says what a mail, a document or an archive holds. It only reads: nothing is rendered, run, resolved or fetched.
//
// A library parses each format, and its reader here says what matters to an analyst. Readers run only in a confined child.
package document

// The values of Content.Format.
const (
	FormatEML     = "eml"
	FormatMSG     = "msg"
	FormatOOXML   = "ooxml"
	FormatOLE     = "ole"
	FormatPDF     = "pdf"
	FormatHTML    = "html"
	FormatLNK     = "lnk"
	FormatImage   = "image"
	FormatArchive = "archive"
	// FormatText is for any other text that has a link.
	FormatText = "text"
	// FormatUnknown is for a file that holds content and has no reader.
	FormatUnknown = "unknown"
)

// Content is what a reader found in one file. Its lists and its map are never nil.
type Content struct {
	Format   string            `json:"format"`
	Facts    map[string]string `json:"facts"`
	Links    []string          `json:"links"`
	Findings []Finding         `json:"findings"`
	Macros   []Macro           `json:"macros"`
	Mail     *Mail             `json:"mail"`
	// Warnings say what was damaged, where all content could still be read.
	Warnings []string `json:"warnings"`
}

// Macro is the source of one VBA module.
type Macro struct {
	Module string `json:"module"`
	Source string `json:"source"`
}

// Mail is a message's headers and text. Addresses are bare.
type Mail struct {
	From    string   `json:"from"`
	ReplyTo string   `json:"reply_to"`
	To      []string `json:"to"`
	Subject string   `json:"subject"`
	// Date is in RFC 3339, or empty if the mail has none that can be read.
	Date string `json:"date"`
	// Authentication is what the receiving server recorded, under spf, dkim and dmarc. Nothing is verified again.
	Authentication map[string]string `json:"authentication"`
	// Hops are the Received headers, the newest first.
	Hops []string `json:"hops"`
	Text string   `json:"text"`
}
