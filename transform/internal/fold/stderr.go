package fold

import "strings"

// stderrPath joins a relative path to the working directory. It is "" if the job
// discards its errors. A path keeps its "..", since a folder before it may be a link.
func stderrPath(path, workDir string) string {
	switch {
	case path == "" || path == "/dev/null" || strings.EqualFold(path, "NUL"):
		return ""
	case workDir == "" || isAbsolute(path):
		return path
	case workDir[0] != '/' && strings.Contains(workDir, `\`):
		return strings.TrimSuffix(workDir, `\`) + `\` + path
	}
	return strings.TrimSuffix(workDir, "/") + "/" + strings.TrimPrefix(path, "./")
}

// isAbsolute also knows URLs and the paths of Windows, whatever system this runs on.
func isAbsolute(path string) bool {
	return path[0] == '/' || path[0] == '\\' || strings.Contains(path, "://") ||
		strings.HasPrefix(path[1:], `:\`) || strings.HasPrefix(path[1:], ":/")
}
