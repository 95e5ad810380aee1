package detonate

import (
	"regexp"
	"strconv"
	"strings"
)

// These match the whole of what they read. Only a socket is shown without a leading slash, and an Internet address
// holds nothing that a sample can word.
var (
	addressed = regexp.MustCompile(`^0x([0-9a-f]+) socket:\[\d+\], (?:0x[0-9a-f]+, ){0,3}0x[0-9a-f]+ ` +
		`\{Family: AF_INET6?, Addr: ([0-9a-f.:]*), Port: (\d+)\}, 0x[0-9a-f]+$`)
	addressedMessage = regexp.MustCompile(`^0x([0-9a-f]+) socket:\[\d+\], 0x[0-9a-f]+ \{name=0x[1-9a-f]`)
)

// sockets remembers what kind each socket is, which the calls that use one do not show.
type sockets struct {
	protocols map[descriptor]string // "" for what is neither TCP nor UDP
	newest    string                // of the last that was either
}

type descriptor struct{ pid, fd int }

func (s *sockets) made(pid int, c call) {
	var protocol string
	switch {
	case !strings.HasPrefix(c.args, "AF_INET") || strings.Contains(c.args, "ICMP"):
	case strings.Contains(c.args, "SOCK_STREAM"):
		protocol, s.newest = "tcp", "tcp"
	case strings.Contains(c.args, "SOCK_DGRAM"):
		protocol, s.newest = "udp", "udp"
	}
	s.protocols[descriptor{pid, c.result}] = protocol
}

// protocol takes a descriptor that was copied or inherited for the newest socket.
func (s *sockets) protocol(pid int, hexFD string) string {
	fd, _ := strconv.ParseInt(hexFD, 16, 32)
	if protocol, known := s.protocols[descriptor{pid, int(fd)}]; known {
		return protocol
	}
	return s.newest
}

func (t *trace) recordConnection(p *task, c call) {
	if to := addressedMessage.FindStringSubmatch(c.args); to != nil && t.sockets.protocol(p.PID, to[1]) != "" {
		t.found.warn("a message was sent with sendmsg, whose address the trace does not show")
	}
	to := addressed.FindStringSubmatch(c.args)
	if to == nil {
		return
	}
	protocol, address := t.sockets.protocol(p.PID, to[1]), to[2]
	if protocol == "" {
		t.found.warn("an attempt that was neither TCP nor UDP is not listed")
		return
	}
	// runsc shows the unspecified address as nothing.
	if address == "" {
		address = "0.0.0.0"
		if strings.Contains(c.args, "AF_INET6") {
			address = "::"
		}
	}
	t.found.connection(protocol, address, number(to[3]))
}
