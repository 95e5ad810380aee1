package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
)

// Blocklist downloads a list, and returns how many entries were withheld from it. One that is cut short is an error.
func (c Client) Blocklist(ctx context.Context, query url.Values, to io.Writer) (withheld int, _ error) {
	answer, err := c.Open(ctx, http.MethodGet, "/api/blocklist?"+query.Encode(), nil)
	if err != nil {
		return 0, err
	}
	defer answer.Body.Close()
	if withheld, err = strconv.Atoi(answer.Header.Get("X-Withheld-Count")); err != nil {
		return 0, errors.New("the answer is not a blocklist of Custody's")
	}
	size, err := io.Copy(to, answer.Body)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("the download was cut short after %d bytes", size)
	}
	return withheld, err
}
