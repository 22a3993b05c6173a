package load

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Settings is what a lake has been told once, and remembers. Its JSON is a released format.
type Settings struct {
	// Zones gives each cluster's zone for as long as none of its logs has needed one.
	Zones    map[string]string `json:"timezones,omitempty"`
	Invoices ClosedInvoices    `json:"invoices,omitzero"`
}

// ClosedInvoices is where a lake's closed months are, and what they must hold.
type ClosedInvoices struct {
	// Site is the folder of the site files. It is relative if it lies in the lake.
	Site string `json:"site"`
	Zone string `json:"timezone"`
	// Checksums has that of the file of each month, such as "2025-03".
	Checksums map[string]string `json:"xxh3"`
}

// Settings reads the lake's settings, which are empty in a lake of an earlier release.
func (l *Lake) Settings() (settings Settings, _ error) {
	text, err := os.ReadFile(l.path(settingsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return settings, nil
	}
	if err != nil {
		return settings, err
	}
	if err := json.Unmarshal(text, &settings); err != nil {
		return settings, fmt.Errorf("%s cannot be read (%w); restore it from a backup, or delete it and give --timezone and --site once more",
			l.path(settingsFile), err)
	}
	return settings, nil
}

// ChangeSettings edits the lake's settings, durably. Those who do so take turns.
func (l *Lake) ChangeSettings(ctx context.Context, edit func(*Settings)) error {
	turn, err := l.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer turn.Close()
	settings, err := l.Settings()
	if err != nil {
		return err
	}
	if settings.Zones == nil {
		settings.Zones = map[string]string{}
	}
	edit(&settings)
	text, err := json.MarshalIndent(settings, "", "  ")
	if err != nil {
		return err
	}
	return WriteAtomically(l.disk, l.path(settingsFile), append(text, '\n'))
}
