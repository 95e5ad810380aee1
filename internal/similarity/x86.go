package similarity

import "golang.org/x/arch/x86/x86asm"

type x86 struct {
	mode int
	memo memo
}

func (d *x86) decode(code []byte) instruction {
	inst, err := x86asm.Decode(code, d.mode)
	if err != nil || inst.Op == 0 {
		return instruction{undecodable, 1}
	}
	return instruction{named(inst.Op.String()), inst.Len}
}
