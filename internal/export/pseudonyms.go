package export

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Key is the secret from which pseudonyms are made.
type Key []byte

const (
	maxKeyBytes = 4096
	// safeKeyBytes is the length from which a key cannot be found by trying all keys.
	safeKeyBytes = 16
	// pseudonymBytes is enough that no two of a billion names are likely to share a pseudonym.
	pseudonymBytes = 10
)

// OpenKey reads a key from a file. If there is no such file, it makes one with a random key.
func OpenKey(path string) (key Key, isNew bool, _ error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		key, err = makeKey(path)
		return key, true, err
	}
	if err != nil {
		return nil, false, fmt.Errorf("cannot read the key: %w", err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxKeyBytes+1))
	if err != nil {
		return nil, false, fmt.Errorf("cannot read the key: %w", err)
	}
	// An editor that changes the line end must not change the pseudonyms.
	key = bytes.TrimSpace(content)
	if len(key) == 0 || len(content) > maxKeyBytes {
		return nil, false, fmt.Errorf("%s is no key, which has 1 to %d bytes; "+
			"name a file that does not exist, and a key is made", path, maxKeyBytes)
	}
	return key, false, nil
}

func makeKey(path string) (Key, error) {
	key := rand.Text()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot make a key: %w", err)
	}
	_, err = fmt.Fprintln(file, key)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		os.Remove(path)
		return nil, fmt.Errorf("cannot make a key: %w", err)
	}
	return Key(key), nil
}

// IsShort reports whether the key could be guessed.
func (k Key) IsShort() bool { return len(k) < safeKeyBytes }

// Unlike hexadecimal, this is seldom taken for a number by a spreadsheet.
var pseudonymEncoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567")

// pseudonymizer returns a function that gives a name's pseudonym. That is the same in
// every column, so that columns can still be compared.
func (k Key) pseudonymizer() func(name string) string {
	mac := hmac.New(sha256.New, k)
	return func(name string) string {
		mac.Reset()
		mac.Write([]byte(name))
		return pseudonymEncoding.EncodeToString(mac.Sum(nil)[:pseudonymBytes])
	}
}
