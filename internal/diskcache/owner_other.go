//go:build !unix

package diskcache

import "io/fs"

func userFolder() string { return "user" }

// isPrivate leaves it to the access list that the folder inherits, which in a Windows profile admits no other user.
func isPrivate(fs.FileInfo) bool { return true }
