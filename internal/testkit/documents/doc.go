// Package documents makes harmless mail, documents and archives for tests.
package documents
