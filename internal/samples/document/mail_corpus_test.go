package document_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/internal/samples/document"
	"github.com/custody/custody/internal/testkit/corpus"
)

// differsFromPython says why Custody reads a mail otherwise than Python does. docs/mail.md lists them too.
var differsFromPython = map[string]string{
	"error_emails_invalid_subject_characters.eml":   "Python replaces the subject's bytes that are not UTF-8",
	"mime_emails_raw_email_with_binary_encoded.eml": "Python cuts the unquoted boundary at its =, and finds no attachment",
}

func corpusMails(t *testing.T, folder, pattern string) (paths []string, opened map[string]document.Opened) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(corpus.Path(t, "documents", folder), pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no mails: %v", err)
	}
	opened = map[string]document.Opened{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		mail := document.Read(data)
		if slices.ContainsFunc(mail.Findings, document.Finding.Suspicious) {
			t.Errorf("%s is suspicious: %v", path, mail.Findings)
		}
		opened[filepath.Base(path)] = mail
	}
	return paths, opened
}

func TestTheCorpusMailsAgreeWithPython(t *testing.T) {
	paths, opened := corpusMails(t, "eml", "*/*.eml")
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("the reference program python3 is not installed")
	}
	output, err := exec.CommandContext(t.Context(), "python3", append([]string{"testdata/mails.py"}, paths...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	var reference map[string]struct {
		Subject     string   `json:"subject"`
		Attachments []string `json:"attachments"`
	}
	if err := json.Unmarshal(output, &reference); err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		name, want := filepath.Base(path), reference[path]
		subject, hashes := "", []string{}
		if mail := opened[name].Mail; mail != nil {
			subject = mail.Subject
		}
		for _, child := range opened[name].Children {
			if !strings.HasSuffix(child.Name, ".eml") {
				hashes = append(hashes, fmt.Sprintf("%x", sha256.Sum256(child.Data)))
			}
		}
		agrees := subject == want.Subject && slices.Equal(hashes, want.Attachments)
		if why, listed := differsFromPython[name]; agrees && listed {
			t.Errorf("%s agrees with Python, though it is listed: %s", name, why)
		} else if !agrees && !listed {
			t.Errorf("%s:\n got %q %.8s\nwant %q %.8s", name, subject, hashes, want.Subject, want.Attachments)
		}
	}
	t.Logf("%d mails, %d differences", len(paths), len(differsFromPython))
}

func TestTheCorpusOfOutlookOpensWhole(t *testing.T) {
	_, opened := corpusMails(t, "msg", "*.msg")
	for name, mail := range opened {
		if mail.Format != document.FormatMSG || len(mail.Causes) > 0 {
			t.Fatalf("%s: format %q, findings %v", name, mail.Format, mail.Findings)
		}
	}
	for name, want := range map[string]string{
		"ASCII_CP1251_LCID1049.msg":       "Body автоматически Body",
		"ASCII_UTF-8_CP1252_LCID1031.msg": "Body öäü Body",
		"HTMLBodyBinary_UTF-8.msg":        "HTML öäü",
		"chinese-traditional.msg":         "格式測試",
		"cyrillic_message.msg":            "Ваше сообщение",
	} {
		if got := opened[name].Mail.Text; !strings.Contains(got, want) {
			t.Errorf("%s: %q lacks %q", name, got, want)
		}
	}
	// The second file is the first's attachment, as Outlook itself saved it.
	detached := document.Read(opened["58214_with_attachment.msg"].Children[0].Data)
	if got, want := fmt.Sprint(detached.Mail), fmt.Sprint(opened["58214_extracted_attachment.msg"].Mail); got != want {
		t.Errorf("the attached mail is\n%s\nand not\n%s", got, want)
	}
}
