package merkle

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

// ErrOtherKey means that a checkpoint is well formed, but that the key did not sign it.
var ErrOtherKey = errors.New("it is not signed by this key")

// Head is a log's tree as it stands, and how much of it is sealed.
type Head struct {
	Tree tlog.Tree
	// Sealed is the size of the largest seal, and Written the sequence of the last event that is neither a seal nor a witness's answer.
	Sealed, Written int64
	// Revision is that of the stream which holds the seals.
	Revision int64
}

// Sign returns a checkpoint: a signed note of the log's name, the tree's size and its root. Equal trees give equal bytes.
func Sign(tree tlog.Tree, signer note.Signer) ([]byte, error) {
	return note.Sign(&note.Note{Text: fmt.Sprintf("%s\n%d\n%s\n", signer.Name(), tree.N, tree.Hash)}, signer)
}

// Open returns the tree of a checkpoint that the key has signed.
func Open(checkpoint []byte, key note.Verifier) (tree tlog.Tree, err error) {
	signed, err := openNote(checkpoint, key)
	if err != nil {
		return tree, err
	}
	lines := strings.Split(signed.Text, "\n")
	if len(lines) < 4 || lines[0] != key.Name() {
		return tree, fmt.Errorf("it is not a checkpoint of the log %s", key.Name())
	}
	if tree.N, err = strconv.ParseInt(lines[1], 10, 64); err != nil || tree.N < 1 {
		return tree, errors.New("its size is not a number above 0")
	}
	if tree.Hash, err = tlog.ParseHash(lines[2]); err != nil {
		return tree, errors.New("its root is not a base64 SHA-256")
	}
	return tree, nil
}

func openNote(checkpoint []byte, key note.Verifier) (*note.Note, error) {
	signed, err := note.Open(checkpoint, note.VerifierList(key))
	if _, unsigned := errors.AsType[*note.UnverifiedNoteError](err); unsigned {
		return nil, ErrOtherKey
	} else if _, forged := errors.AsType[*note.InvalidSignatureError](err); forged {
		return nil, errors.New("its signature is wrong")
	} else if err != nil {
		return nil, errors.New("it is not a signed note")
	}
	return signed, nil
}

// BrokenSealError is a seal that the events before it do not reproduce.
type BrokenSealError struct {
	// Sequence is the seal's. The fault is in the events From to To, or in the seal.
	Sequence, From, To int64
	Reason             error
}

func (e *BrokenSealError) Error() string {
	if e.Reason != nil {
		return fmt.Sprintf("the log has been altered: the seal at event %d is not valid: %v", e.Sequence, e.Reason)
	}
	return fmt.Sprintf("the log has been altered: the seal at event %d does not match, so one of the events %d to %d was changed, added, dropped or moved",
		e.Sequence, e.From, e.To)
}

// CheckSeal checks the checkpoint in the event with a sequence against the tree of the events before it,
// of which the first sealed have passed already. It returns how many have passed now.
func CheckSeal(
	sequence int64, checkpoint string, key note.Verifier, sealed int64, tree func(size int64) (tlog.Tree, error),
) (int64, error) {
	claimed, err := Open([]byte(checkpoint), key)
	broken := &BrokenSealError{Sequence: sequence, From: min(sealed+1, claimed.N), To: claimed.N, Reason: err}
	if err != nil || claimed.N >= sequence {
		return sealed, broken
	}
	if actual, err := tree(claimed.N); err != nil {
		return sealed, err
	} else if actual != claimed {
		return sealed, broken
	}
	return max(sealed, claimed.N), nil
}
