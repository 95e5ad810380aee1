package archive

import (
	"errors"
	"io"
)

// Budget is what may still be unpacked. Nested archives use up one budget; it is not safe for concurrent use.
type Budget struct {
	Members int
	Bytes   int64
}

func (b *Budget) takeMember() error {
	switch {
	case b.Bytes <= 0:
		return ErrBytes
	case b.Members <= 0:
		return ErrMembers
	}
	b.Members--
	return nil
}

// offer charges a member and yields it, or else yields why it is left out. It reports whether to go on.
func (b *Budget) offer(yield func(Member, error) bool, name string, open func() (io.Reader, error)) bool {
	name = decodeName(name)
	if err := b.takeMember(); err != nil {
		yield(Member{Name: name}, err)
		return false
	}
	return yield(Member{Name: name, Open: func() (io.Reader, error) {
		plain, err := open()
		if err != nil {
			return nil, classify(err)
		}
		return b.charge(plain), nil
	}}, nil)
}

// charge returns a reader that takes its bytes from the budget, and classifies the decoder's errors.
// Bytes that a reader below it has already charged, as in a compressed tar, are not charged twice.
func (b *Budget) charge(plain io.Reader) io.Reader { return &chargedReader{plain: plain, budget: b} }

type chargedReader struct {
	plain  io.Reader
	budget *Budget
	err    error
}

func (c *chargedReader) Read(p []byte) (int, error) {
	if c.err != nil {
		return 0, c.err
	}
	before := c.budget.Bytes
	n, err := c.plain.Read(p)
	if int64(n) > before {
		c.budget.Bytes, c.err = 0, ErrBytes
		return int(max(0, before)), c.err
	}
	c.budget.Bytes = min(c.budget.Bytes, before-int64(n))
	if c.err = err; err != nil && err != io.EOF {
		c.err = classify(err)
	}
	return n, c.err
}

// try reads what a password unpacks, to prove it. That is free for a right password, and for the packed bytes of
// noise that a wrong one gives. What expands and then fails is charged, or a bomb could go off here for nothing.
func (b *Budget) try(plain io.Reader, packed int64) error {
	trial := *b
	n, err := io.Copy(io.Discard, trial.charge(plain))
	if errors.Is(err, ErrBytes) {
		b.Bytes = 0
	} else if err != nil {
		b.Bytes -= max(0, n-packed)
	}
	return err
}
