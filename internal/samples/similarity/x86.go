package similarity

import (
	"bytes"
	"encoding/binary"

	"golang.org/x/arch/x86/x86asm"
)

const x86MaxLength = 15

type x86 struct {
	mode  int
	cache decodeCache
}

func (d *x86) decode(code []byte) instruction {
	// At the end of a section an instruction of a known shape may be cut short.
	if len(code) < x86MaxLength {
		return disassembleX86(code, d.mode)
	}
	shape, ok := x86Shape((*[x86MaxLength]byte)(code), d.mode)
	if !ok {
		return disassembleX86(code, d.mode)
	}
	r, known := d.cache.lookup(shape)
	if !known {
		*r = cacheEntry{shape, disassembleX86(code, d.mode)}
	}
	return r.instruction
}

// disassembleX86 corrects x86asm where it loses step in ordinary compiler output: it does
// not know ENDBR, and takes the byte after VZEROUPPER for an operand.
func disassembleX86(code []byte, mode int) instruction {
	switch {
	case bytes.HasPrefix(code, []byte{0xf3, 0x0f, 0x1e, 0xfa}):
		return instruction{mnemonicOf("ENDBR64"), 4}
	case bytes.HasPrefix(code, []byte{0xf3, 0x0f, 0x1e, 0xfb}):
		return instruction{mnemonicOf("ENDBR32"), 4}
	case bytes.HasPrefix(code, []byte{0xc5, 0xf8, 0x77}):
		return instruction{mnemonicOf("VZEROUPPER"), 3}
	}
	inst, err := x86asm.Decode(code, mode)
	if err != nil || inst.Op == 0 {
		return instruction{undecodable, 1}
	}
	return instruction{mnemonicOf(inst.Op.String()), inst.Len}
}

// x86Roles says what each first byte is, 16 to a row:
//
//	p  a prefix
//	a  the address size prefix, which changes the meaning of ModRM
//	r  a REX prefix in 64-bit mode, else as .
//	v  a VEX or EVEX prefix, or in 32-bit mode perhaps an opcode
//	x  the escape to longer opcodes
//	.  an opcode without ModRM
//	m  an opcode whose ModRM holds only operands
//	g  an opcode that ModRM's reg field extends
//	e  an opcode that all of ModRM may extend
const x86Roles = "" +
	"mmmm....mmmm...x" +
	"mmmm....mmmm...." +
	"mmmm..p.mmmm..p." +
	"mmmm..p.mmmm..p." +
	"rrrrrrrrrrrrrrrr" +
	"................" +
	"..vmpppa.m.m...." +
	"................" +
	"ggggmmmmmmmmgmgg" +
	"................" +
	"................" +
	"................" +
	"gg..vvee........" +
	"gggg....eeeeeeee" +
	"................" +
	"p.pp..gg......gg"

// x86Shape returns the prefixes, the opcode and the addressing form of an instruction, without
// its registers, displacement and constant. It is not ok for the rare ones that have no such shape.
func x86Shape(code *[x86MaxLength]byte, mode int) (shape uint64, ok bool) {
	const mostPrefixes = 3 // with REX, three bytes of opcode and the form, they fill a shape
	at := 0
	for ; x86Roles[code[at]] == 'p'; at++ {
		if at == mostPrefixes {
			return 0, false
		}
		shape = shape<<8 | uint64(code[at])
	}
	if mode == 64 && x86Roles[code[at]] == 'r' {
		shape = shape<<8 | uint64(code[at]&^0b0110) // R and X only select registers
		at++
	}
	opcode := code[at]
	shape = shape<<8 | uint64(opcode)
	role := x86Roles[opcode]
	switch role {
	case 'p', 'a':
		return 0, false
	case 'v':
		return vexShape(code), at == 0
	case '.', 'r':
		return shape << 8, true
	case 'x':
		at++
		opcode = code[at]
		shape = shape<<8 | uint64(opcode)
		if opcode&0xf0 == 0x80 { // a conditional jump
			return shape << 8, true
		}
		if opcode == 0x38 || opcode == 0x3a {
			at++
			shape = shape<<8 | uint64(code[at])
		}
	}
	return shape<<8 | uint64(x86Form(role, code[at+1], code[at+2])), true
}

// vexShape keeps the prefix and the opcode whole. Where they are a 32-bit opcode instead, they include its ModRM and SIB.
func vexShape(code *[x86MaxLength]byte) uint64 {
	length := 3
	switch code[0] {
	case 0xc4:
		length = 4
	case 0x62:
		length = 5
	}
	head := binary.BigEndian.Uint64(code[:]) >> (64 - 8*length)
	return head<<8 | uint64(x86Form('g', code[length], code[length+1]))
}

// x86Form reduces a ModRM byte, and the SIB byte that may follow it, to what bears on mnemonic and length.
func x86Form(role, modRM, sib byte) byte {
	const direct, withSIB, absolute, absoluteWithSIB = 3, 4, 5, 6
	form, mod, rm := modRM&0xf8, modRM>>6, modRM&7
	if role == 'm' {
		form &= 0xc0
	}
	switch {
	case mod == direct && (role == 'e' || role == 'x'):
		return modRM
	case mod == 0 && rm == withSIB && sib&7 == absolute:
		return form | absoluteWithSIB
	case mod == 0 && rm == absolute, mod != direct && rm == withSIB:
		return form | rm
	}
	return form
}
