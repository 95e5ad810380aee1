package api

import "github.com/custody/custody/queries"

// Paging is embedded in the input of a paged list.
type Paging struct {
	Page     int `query:"page" default:"1" minimum:"1" maximum:"1000000000"`
	PageSize int `query:"page_size" default:"25" minimum:"1" maximum:"200"`
}

// Query returns the page to ask the read side for.
func (p Paging) Query() queries.Paging { return queries.Paging{Page: p.Page, Size: p.PageSize} }

// Page is the answer of a paged list.
type Page[T any] struct {
	Items    []T `json:"items"`
	Total    int `json:"total"`
	Page     int `json:"page"`
	PageSize int `json:"page_size"`
}

// PageOf puts a page of views into their wire form.
func PageOf[V, T any](p Paging, page queries.Page[V], wire func(V) T) Page[T] {
	return Page[T]{Items: Map(page.Items, wire), Total: page.Total, Page: p.Page, PageSize: p.PageSize}
}

// Map puts views into their wire form.
func Map[V, T any](views []V, wire func(V) T) []T {
	items := make([]T, len(views))
	for i, view := range views {
		items[i] = wire(view)
	}
	return items
}

// OrNull is the wire form of a text that is null when it is empty.
func OrNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
