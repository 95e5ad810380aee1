package pack

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/custody/custody/events"
)

// blobs checks that the pack holds what it should, unaltered, and nothing else.
func (v *verifier) blobs() error {
	if err := v.layout(); err != nil {
		return err
	}
	// A pack holds every sample or none.
	withSamples := v.IsBackup()
	for hash := range v.Blobs() {
		switch named := v.named.of(hash); {
		case named.sequence == 0:
			return fmt.Errorf("the blob %q was added: no event names it, or it is erased", hash)
		case named.class == events.Secret && !v.IsBackup():
			return fmt.Errorf("the blob %s is a secret, which a pack must not hold", hash)
		case named.class == events.Log && !v.IsBackup():
			return fmt.Errorf("the blob %s holds logs, which a pack must not hold", hash)
		case named.class == events.Sample:
			withSamples = true
		}
	}
	inOrder := func(a, b string) int {
		return cmp.Or(cmp.Compare(v.named.of(a).sequence, v.named.of(b).sequence), cmp.Compare(a, b))
	}
	for _, hash := range slices.SortedFunc(maps.Keys(v.named), inOrder) {
		switch class := v.named.of(hash).class; {
		case class == events.Sample && !withSamples:
			v.report.SamplesLeftOut++
		case class == events.Evidence || class == events.Sample || v.IsBackup():
			if err := v.blob(hash); err != nil {
				return fmt.Errorf("the blob %s, which event %d names, %w", hash, v.named.of(hash).sequence, err)
			}
			v.report.Blobs++
		}
	}
	return nil
}

func (v *verifier) blob(hash string) error {
	if v.files[blobsFolder+hash] == nil {
		return errors.New("is missing")
	}
	sum := sha256.New()
	if err := v.CopyBlob(sum, hash); err != nil || hex.EncodeToString(sum.Sum(nil)) != hash {
		return errors.New("has been altered")
	}
	return nil
}

var secretName = regexp.MustCompile(`^` + secretsFolder + `[^./][^/]*$`)

// layout refuses a file that nothing vouches for.
func (v *verifier) layout() error {
	if v.IsBackup() {
		if format, err := v.text(backupFile); err != nil || string(format) != backupFormat {
			return cmp.Or(
				err,
				fmt.Errorf("this release reads %q, and %s says %.40q: upgrade this binary", backupFormat, backupFile, format),
			)
		}
	}
	for name := range v.files {
		known := slices.Contains([]string{eventsFile, checkpointFile, keyFile, backupFile}, name) ||
			strings.HasPrefix(name, blobsFolder) || (v.IsBackup() && secretName.MatchString(name))
		if !known {
			return fmt.Errorf("the file %q was added: a pack has no such file", name)
		}
	}
	return nil
}
