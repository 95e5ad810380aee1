package author

import "strings"

// File writes a Windows or Unix path as a file, followed by its directory if the path has one. The hash may be empty.
func File(path, sha256 string) []Object {
	separators := "/"
	if !strings.HasPrefix(path, "/") {
		separators = `/\`
	}
	contributing := Object{"name": path}
	if sha256 != "" {
		contributing["hashes"] = Object{"SHA-256": sha256}
	}
	cut := strings.LastIndexAny(path, separators)
	if cut < 0 || cut == len(path)-1 {
		return []Object{Observable("file", contributing)}
	}
	directory := Observable("directory", Object{"path": path[:max(cut, 1)]})
	contributing["name"], contributing["parent_directory_ref"] = path[cut+1:], directory.ID()
	return []Object{Observable("file", contributing), directory}
}
