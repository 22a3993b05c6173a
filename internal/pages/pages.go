// Package pages writes a folder with a web page for each of some names, and an index.
//
// The folder may be written again every night. Each page ends in a checksum, so a page of an
// earlier night is known without a list that could be lost. Any other file, and a page that
// has been edited, renamed or copied, is somebody's work, and is never replaced or removed.
package pages

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/unicode/norm"

	"github.com/joblake/joblake/load"
)

const (
	indexFile = "index.html"
	// draftPrefix hides a page until all are written.
	draftPrefix = ".etl-page-"
)

var (
	accents    = regexp.MustCompile(`\pM`)
	notLetters = regexp.MustCompile(`[^a-z0-9]+`)
	pageFile   = regexp.MustCompile(`^[a-z0-9-]+-[0-9a-f]{12}\.html$`)
)

// FileName returns that of a name's page, such as cafe-co-7c87f88c5280.html for "Café & Co". It
// depends on nothing but the name. The letters are only a hint, and the hash tells names apart.
func FileName(name string) string {
	const maxHintBytes = 40
	hint := strings.ToLower(accents.ReplaceAllString(norm.NFKD.String(name), ""))
	hint = notLetters.ReplaceAllString(hint, "-")
	hint = strings.Trim(hint[:min(len(hint), maxHintBytes)], "-")
	hash := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x.html", cmp.Or(hint, "page"), hash[:6])
}

// Folder is the pages that a folder is to hold.
type Folder struct {
	Dir string
	// Command is the one that writes them, such as "invoice". It leaves another's pages alone.
	Command string
	Names   []string
	// Page is called for one name at a time, in order.
	Page func(name string) ([]byte, error)
	// Index links to the [FileName] of each name. Without one, the names are only some of
	// the folder's, and its other pages and its index stay.
	Index []byte
}

// Write makes the folder, closed to other users, unless it exists. It puts in the pages once
// all are made, and removes those of names that are gone. The warnings name any that must stay.
func (f Folder) Write() (warnings []string, _ error) {
	files := map[string]bool{indexFile: f.Index != nil}
	for _, name := range f.Names {
		file := FileName(name)
		if files[file] {
			return nil, fmt.Errorf("the page of %q would take the place of another; rename it", name)
		}
		files[file] = true
	}
	if err := load.MakePrivateDir(f.Dir); err != nil {
		return nil, err
	}
	stale, warnings, err := f.survey(files)
	if err != nil {
		return nil, err
	}
	if err := f.install(); err != nil {
		return nil, err
	}
	for _, path := range stale {
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	return warnings, load.SystemDisk{}.SyncDir(f.Dir)
}

// survey returns the paths of what earlier calls left and the new files do not replace. It
// fails if one of those would replace somebody's work.
func (f Folder) survey(isNew map[string]bool) (stale, warnings []string, _ error) {
	entries, err := os.ReadDir(f.Dir)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		file, path := entry.Name(), filepath.Join(f.Dir, entry.Name())
		if strings.HasPrefix(file, draftPrefix) {
			stale = append(stale, path) // Its writer was killed.
		}
		// Where the file system tells no letter case apart, Index.html is index.html.
		isReplaced := isNew[strings.ToLower(file)]
		if !isReplaced && (f.Index == nil || !pageFile.MatchString(file)) {
			continue
		}
		var content []byte
		if entry.Type().IsRegular() {
			if content, err = os.ReadFile(path); err != nil {
				return nil, nil, err
			}
		}
		const foreign = "%s was not written by etl %s, or has been changed since, so it is not %s"
		switch isOwn := f.isSigned(file, content); {
		case isReplaced && !isOwn:
			return nil, nil, fmt.Errorf(foreign+"; move it away or name another folder", path, f.Command, "overwritten")
		case !isReplaced && isOwn:
			stale = append(stale, path)
		case !isReplaced:
			warnings = append(warnings, fmt.Sprintf(foreign, path, f.Command, "removed"))
		}
	}
	return stale, warnings, nil
}

// signature is the last line of a file. Its length is the same for all.
func (f Folder) signature(file string, html []byte) string {
	return fmt.Sprintf("<!-- etl %s %016x -->\n", f.Command, xxh3.HashSeed(html, xxh3.HashString(file)))
}

func (f Folder) isSigned(file string, content []byte) bool {
	end := len(content) - len(f.signature(file, nil))
	return end >= 0 && string(content[end:]) == f.signature(file, content[:end])
}

// install puts the index in last, so that none of its links is ever dead.
func (f Folder) install() error {
	var paths []string
	drafts := map[string]*load.Draft{}
	defer func() {
		for _, draft := range drafts {
			draft.Discard()
		}
	}()
	add := func(file string, html []byte) error {
		path, content := filepath.Join(f.Dir, file), slices.Concat(html, []byte(f.signature(file, html)))
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content) {
			return nil
		}
		draft, err := load.NewDraft(load.SystemDisk{}, filepath.Join(f.Dir, draftPrefix+rand.Text()))
		if err != nil {
			return err
		}
		paths, drafts[path] = append(paths, path), draft
		_, err = draft.Write(content)
		return cmp.Or(err, draft.Finish())
	}
	for _, name := range f.Names {
		html, err := f.Page(name)
		if err == nil {
			err = add(FileName(name), html)
		}
		if err != nil {
			return err
		}
	}
	if f.Index != nil {
		if err := add(indexFile, f.Index); err != nil {
			return err
		}
	}
	for _, path := range paths {
		if err := drafts[path].Install(path); err != nil {
			return err
		}
	}
	return nil
}
