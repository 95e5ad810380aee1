package similarity

import (
	"encoding/binary"

	"golang.org/x/arch/arm64/arm64asm"
)

type arm64 struct{ cache decodeCache }

func (d *arm64) decode(code []byte) instruction {
	if len(code) < 4 {
		return instruction{undecodable, len(code)}
	}
	shape := uint64(arm64Shape(binary.LittleEndian.Uint32(code)))
	r, known := d.cache.lookup(shape)
	if !known {
		*r = cacheEntry{shape, disassembleARM64(code)}
	}
	return r.instruction
}

func disassembleARM64(code []byte) instruction {
	inst, err := arm64asm.Decode(code)
	if err != nil {
		return instruction{undecodable, 4}
	}
	return instruction{mnemonicOf(inst.Op.String()), 4}
}

// arm64Shape clears the operands of the common instructions whose names do not depend on them.
func arm64Shape(word uint32) uint32 {
	switch {
	case word&0x7c000000 == 0x14000000: // B, BL
		return word & 0xfc000000
	case word&0x1f000000 == 0x10000000: // ADR, ADRP
		return word & 0x9f000000
	case word&0x7c000000 == 0x34000000: // CBZ, CBNZ, TBZ, TBNZ
		return word & 0xff000000
	case word&0xff000000 == 0x54000000: // B with a condition
		return word & 0xff00001f
	case word&0x3b000000 == 0x39000000, word&0x3a000000 == 0x28000000: // loads and stores at an offset, and of pairs
		return word & 0xffc00000
	case word&0x1f000000 == 0x11000000 && word&0x003ffc00 != 0: // ADD, SUB and CMP of a constant; with 0 it may be MOV
		return word&0xffc0001f | 0x400
	}
	return word
}
