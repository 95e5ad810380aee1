package isolate

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"time"
)

const (
	// childFlag is a flag so that a program which forgot to call Main refuses it, and does not do its usual work.
	childFlag = "--confined-task"
	// parentSocket is the first descriptor after the standard three.
	parentSocket = 3
)

// childConfig is the first request that a child gets.
type childConfig struct {
	Setup    []byte
	Readable []string
	Memory   int64
	CPU      time.Duration
	Program  []string
	// These are set for a [Command].
	KeepsStdio, OpensOutput bool
}

// Main returns at once, unless this process is a pool's child: then it serves its task and never returns.
// Call it first in main, and in the TestMain of any package whose tests use a pool.
func Main(handlers map[string]Handler) {
	if len(os.Args) != 3 || os.Args[1] != childFlag {
		return
	}
	fmt.Fprintln(os.Stderr, serveParent(handlers, os.Args[2]))
	os.Exit(1)
}

// serveParent returns only with an error.
func serveParent(handlers map[string]Handler, task string) error {
	conn, err := connect(os.NewFile(parentSocket, "parent"))
	if err != nil {
		return err
	}
	setup, err := receiveRequest(conn)
	if err != nil {
		return err
	}
	var t childConfig
	if err := gob.NewDecoder(bytes.NewReader(setup.Body)).Decode(&t); err != nil {
		return err
	}
	if len(t.Program) > 0 {
		return execProgram(conn, t)
	}
	requests := make(chan Request)
	go readRequests(conn, requests)

	serve, err := prepare(handlers[task], t)
	if err := reply(conn, nil, err); err != nil {
		return err
	}
	for {
		request := <-requests
		request.Out = outputWriter{conn}
		answer, err := serve(request)
		if request.File != nil {
			request.File.Close()
		}
		if err := reply(conn, answer, err); err != nil {
			return err
		}
	}
}

// readRequests reads even while work is under way, so that the child ends with its parent on any system.
func readRequests(conn *net.UnixConn, requests chan<- Request) {
	for {
		request, err := receiveRequest(conn)
		if err != nil {
			fmt.Fprintln(os.Stderr, "reading a request:", err)
			os.Exit(1)
		}
		requests <- request
	}
}

func prepare(handler Handler, t childConfig) (Serve, error) {
	if handler == nil {
		return nil, errors.New("the program has no such task")
	}
	// Garbage must be collected before it reaches the hard limit, and a stack doubles when it grows.
	debug.SetMemoryLimit(t.Memory / 4 * 3)
	debug.SetMaxStack(int(min(t.Memory/4, 1<<30)))
	if err := confine(t); err != nil {
		return nil, err
	}
	return handler(t.Setup)
}

func reply(conn *net.UnixConn, answer []byte, err error) error {
	if err != nil {
		message := []byte(err.Error())
		return send(conn, frame{kind: kindError, body: message[:min(len(message), maxErrorBytes)]})
	}
	return send(conn, frame{kind: kindAnswer, body: answer})
}
