// Package site reads what logs do not know: a site's groups, prices, capacity, awards and credits.
// Each is an optional CSV file, as a spreadsheet saves it.
package site

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/internal/query"
)

// The files of a site's folder.
const (
	GroupsFile      = "groups.csv"
	RatesFile       = "rates.csv"
	CapacityFile    = "capacity.csv"
	AllocationsFile = "allocations.csv"
	CreditsFile     = "credits.csv"
)

// Site is the files of one folder. Each is nil if the folder lacks it.
type Site struct {
	Dir         string
	Groups      *Groups
	Rates       *Rates
	Capacity    *Capacity
	Allocations *Allocations
	Credits     *Credits
}

// Open reads the files in a folder, which need not exist.
func Open(dir string) (*Site, error) {
	s := &Site{Dir: dir}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the folder of site files: %w", err)
	}
	if s.Groups, err = readFile(s.find(entries, GroupsFile), groupsColumns, readGroups); err != nil {
		return nil, err
	}
	var ratesErr, capacityErr, allocationsErr, creditsErr error
	s.Rates, ratesErr = readWithLabels(s.find(entries, RatesFile), ratesColumns, s.Groups, readRates)
	s.Capacity, capacityErr = readFile(s.find(entries, CapacityFile), capacityColumns, readCapacity)
	s.Allocations, allocationsErr = readWithLabels(s.find(entries, AllocationsFile), allocationsColumns, s.Groups, readAllocations)
	s.Credits, creditsErr = readFile(s.find(entries, CreditsFile), creditsColumns, readCredits)
	if err := cmp.Or(ratesErr, capacityErr, allocationsErr, creditsErr); err != nil {
		return nil, err
	}
	return s, nil
}

// find returns the path of a file, or "". Windows tells no letter case apart, so
// Rates.csv will do.
func (s *Site) find(entries []fs.DirEntry, name string) string {
	// Entries are sorted, so the name in small letters comes last.
	for _, entry := range slices.Backward(entries) {
		if strings.EqualFold(entry.Name(), name) {
			return filepath.Join(s.Dir, entry.Name())
		}
	}
	return ""
}

func readFile[T any](path string, columns []string, read func(*sheet) (*T, error)) (*T, error) {
	if path == "" {
		return nil, nil
	}
	sheet, err := readSheet(path, columns)
	if err != nil {
		return nil, err
	}
	return read(sheet)
}

// readWithLabels reads a file whose rows may also match the labels of groups, which may be nil.
func readWithLabels[T any](path string, columns []string, groups *Groups, read func(*sheet, *Groups) (*T, error)) (*T, error) {
	return readFile(path, slices.Concat(columns, groups.Names()), func(s *sheet) (*T, error) { return read(s, groups) })
}

// Labels returns those of groups.csv, or nil if there is none.
func (s *Site) Labels() query.Labels {
	if s.Groups == nil {
		return nil
	}
	return s.Groups
}

// pricingRules returns those of the files that decide who pays what.
func (s *Site) pricingRules() (all []*rules) {
	if s.Groups != nil {
		all = append(all, s.Groups.rules)
	}
	if s.Rates != nil {
		all = append(all, s.Rates.rules)
	}
	return all
}

// PricingHash changes whenever groups.csv or rates.csv does.
func (s *Site) PricingHash() (hash string) {
	if s.Groups != nil {
		hash = fmt.Sprintf("%x", xxh3.Hash128(s.Groups.text).Bytes())
	}
	if s.Rates != nil {
		hash += fmt.Sprintf("/%x", xxh3.Hash128(s.Rates.text).Bytes())
	}
	return hash
}

// PricingFiles yields the name and the text of groups.csv and rates.csv, as they were read.
func (s *Site) PricingFiles() iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for _, rs := range s.pricingRules() {
			if !yield(filepath.Base(rs.path), rs.text) {
				return
			}
		}
	}
}
