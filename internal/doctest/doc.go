// Package doctest checks the manual against the code: its snippets, its links and its generated table.
package doctest
