package isolate

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// A frame is a kind, the body's length in four bytes, and the body. An open file travels with the first byte.
type frame struct {
	kind byte
	body []byte
	file *os.File
}

const (
	kindRequest byte = iota + 1
	kindAnswer
	kindError
	kindOutput

	headerSize     = 5
	maxOutputPiece = 64 << 10
)

var errTooLong = errors.New("the message is too long")

func send(conn *net.UnixConn, f frame) error {
	if uint64(len(f.body)) > math.MaxUint32 {
		return errTooLong
	}
	var rights []byte
	if f.file != nil {
		rights = unix.UnixRights(int(f.file.Fd()))
	}
	if _, _, err := conn.WriteMsgUnix([]byte{f.kind}, rights, nil); err != nil {
		return err
	}
	rest := net.Buffers{binary.BigEndian.AppendUint32(nil, uint32(len(f.body))), f.body}
	_, err := rest.WriteTo(conn)
	return err
}

// outputWriter is a child's end of Request.Out.
type outputWriter struct{ conn *net.UnixConn }

func (w outputWriter) Write(p []byte) (written int, err error) {
	for piece := range slices.Chunk(p, maxOutputPiece) {
		if err := send(w.conn, frame{kind: kindOutput, body: piece}); err != nil {
			return written, err
		}
		written += len(piece)
	}
	return written, nil
}

// receiveAnswer reads from a child, which is not trusted: it takes no file, and at most limit bytes.
func receiveAnswer(conn *net.UnixConn, limit int) (frame, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(conn, header[:]); err != nil {
		return frame{}, err
	}
	switch header[0] {
	case kindError:
		limit = maxErrorBytes
	case kindOutput:
		limit = maxOutputPiece
	}
	size := binary.BigEndian.Uint32(header[1:])
	if int64(size) > int64(limit) {
		return frame{}, errTooLong
	}
	f := frame{kind: header[0], body: make([]byte, size)}
	_, err := io.ReadFull(conn, f.body)
	return f, err
}

// receiveRequest reads from the parent. It returns io.EOF when the parent has hung up.
func receiveRequest(conn *net.UnixConn) (Request, error) {
	var header [headerSize]byte
	control := make([]byte, unix.CmsgSpace(4))
	_, controlSize, _, _, err := conn.ReadMsgUnix(header[:1], control)
	if err != nil {
		return Request{}, err
	}
	if _, err := io.ReadFull(conn, header[1:]); err != nil {
		return Request{}, err
	}
	request := Request{Body: make([]byte, binary.BigEndian.Uint32(header[1:]))}
	if _, err := io.ReadFull(conn, request.Body); err != nil {
		return Request{}, err
	}
	if controlSize > 0 {
		request.File, err = passedFile(control[:controlSize])
	}
	return request, err
}

func passedFile(control []byte) (*os.File, error) {
	header, data, _, err := unix.ParseOneSocketControlMessage(control)
	if err != nil {
		return nil, err
	}
	fds, err := unix.ParseUnixRights(&unix.SocketControlMessage{Header: header, Data: data})
	if err != nil {
		return nil, err
	}
	if len(fds) != 1 {
		return nil, fmt.Errorf("a request carries %d files", len(fds))
	}
	return os.NewFile(uintptr(fds[0]), "request"), nil
}

// connect turns one end of a socket pair into a connection, and closes the file.
func connect(socket *os.File) (*net.UnixConn, error) {
	defer socket.Close()
	conn, err := net.FileConn(socket)
	if err != nil {
		return nil, err
	}
	return conn.(*net.UnixConn), nil
}
