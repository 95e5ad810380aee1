package logs

import (
	"github.com/custody/custody/internal/platform/jsonscan"
)

// shape is how a shipper writes a Windows event.
type shape int

const (
	notWindows shape = iota
	// nested follows the event's XML, as evtx_dump does.
	nested
	// beat is Winlogbeat's, with all under winlog.
	beat
	// flat has the header at the root, as NXLog's does, and the data there too or in a member.
	flat
)

// windowsEvent is an event's header, and where its data is.
type windowsEvent struct {
	shape                           shape
	id, channel, computer, provider []byte
	time                            []byte
	header, eventData, userData     node
}

func (r *Record) findEvent() {
	r.event = windowsEvent{}
	for i, n := range r.within(root) {
		switch string(n.Name) {
		case "Event":
			if system := r.member(i, "System"); system != 0 {
				r.readHeader(nested, system, i)
			}
		case "System":
			r.readHeader(nested, i, root)
		case "winlog":
			r.readHeader(beat, i, i)
		case "EventID", "EventId", "event_id":
			r.readHeader(flat, root, root)
			return
		}
		if r.event.shape != notWindows {
			return
		}
	}
}

// readHeader leaves the shape unset unless the header is that of an event.
func (r *Record) readHeader(s shape, header, body node) {
	e := windowsEvent{shape: s, header: header}
	// Other products write a channel and an event_id too.
	certain := s != flat
	for i, n := range r.within(header) {
		switch string(n.Name) {
		case "EventID", "EventId", "event_id":
			e.id = r.textOf(i)
		case "Channel":
			e.channel, certain = n.Text, true
		case "channel", "log_name":
			e.channel = n.Text
		case "Computer", "computer", "computer_name":
			e.computer = n.Text
		case "Provider", "Provider_attributes", "Provider_Name", "ProviderName", "SourceName", "provider_name", "source_name":
			if e.provider == nil {
				e.provider = r.attribute(i, "Name")
			}
		case "TimeCreated", "TimeCreated_attributes":
			if e.time == nil {
				e.time = r.attribute(i, "SystemTime")
			}
		}
	}
	if _, isNumber := number(e.id); !isNumber || s == flat && len(e.channel) == 0 || !certain && e.provider == nil {
		return
	}
	for i, n := range r.within(body) {
		switch string(n.Name) {
		case "EventData", "event_data":
			e.eventData = i
		case "UserData", "user_data":
			e.userData = i
		}
	}
	r.event = e
}

// textOf returns an element's text, which is under #text if it has attributes.
func (r *Record) textOf(element node) []byte {
	if n := &r.flat.Nodes[element]; n.Kind != Object {
		return scalar(n)
	}
	return r.find(element, "#text")
}

// attribute returns the element itself if a shipper has made text of it.
func (r *Record) attribute(element node, name string) []byte {
	if n := &r.flat.Nodes[element]; n.Kind != Object {
		return scalar(n)
	}
	if attributes := r.member(element, "#attributes"); attributes != 0 {
		element = attributes
	}
	return r.find(element, name)
}

func scalar(n *jsonscan.Node) []byte {
	if n.Kind == Null {
		return nil
	}
	return n.Text
}
