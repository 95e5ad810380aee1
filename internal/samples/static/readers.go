package static

// reader reads one file format. Each has a file of its own, and a row in [readers].
type reader struct {
	// detect reports whether a file is in this format. It is given any bytes, or none.
	detect func(data []byte) bool
	// read sets the format and adds what it finds. It has no error: a damaged file gives what it can, with warnings.
	read func(*findings)
	// capaFormat and capaOS are what capa rules call a program's format and system. Other files have neither.
	capaFormat, capaOS string
}

// readers lists every format. The first that detects a file reads it.
func readers() []reader {
	return []reader{
		{detect: isPE, read: readPE, capaFormat: "pe", capaOS: "windows"},
		{detect: isELF, read: readELF, capaFormat: "elf", capaOS: "linux"},
		{detect: isMachO, read: readMachO, capaFormat: "macho", capaOS: "macos"},
	}
}

// read keeps what was learnt before a panic: the standard library's parsers make no promise about hostile files.
func (f *findings) read() {
	defer func() {
		if cause := recover(); cause != nil {
			f.warn("the file is damaged: %v", cause)
		}
	}()
	for _, r := range readers() {
		if r.detect(f.data) {
			f.reader = r
			r.read(f)
			return
		}
	}
	f.warn("the file is not a PE, ELF or Mach-O program")
}
