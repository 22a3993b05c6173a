package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeBlock    = regexp.MustCompile("(?ms)^```.*?^```")
	relativeLink = regexp.MustCompile(`\]\(([^:#)]*)(?:#([^)]*))?\)`)
	headingLine  = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor  = regexp.MustCompile(`[^\w -]`)
)

func proseOf(t *testing.T, page string) string {
	t.Helper()
	return codeBlock.ReplaceAllString(readPage(t, page), "")
}

// anchorsOf names a page's headings as GitHub does: "2. Why jobs fail" is "2-why-jobs-fail".
func anchorsOf(t *testing.T, page string) (anchors []string) {
	t.Helper()
	for _, heading := range headingLine.FindAllStringSubmatch(proseOf(t, page), -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestEveryLinkInTheDocsLeadsSomewhere(t *testing.T) {
	paths, _ := filepath.Glob("../../docs/*.md")
	pages := []string{"README.md", "CONTRIBUTING.md", "CHANGELOG.md"}
	for _, path := range paths {
		pages = append(pages, "docs/"+filepath.Base(path))
	}
	for _, page := range pages {
		for _, link := range relativeLink.FindAllStringSubmatch(proseOf(t, page), -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(filepath.Join("../..", target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, target)
			} else if anchor != "" && !slices.Contains(anchorsOf(t, target), anchor) {
				t.Errorf("%s links to #%s, which %s lacks", page, anchor, target)
			}
		}
	}
}
