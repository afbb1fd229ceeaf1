package draws

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha512"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/redspec-go/redspec/internal/filelock"
	"github.com/redspec-go/redspec/internal/settings"
)

const (
	// version is part of every key, so that an entry of another format is a miss.
	version  = "redspec draws 1"
	lifetime = 7 * 24 * time.Hour
	maxEntry = 80 << 20 // above the longest stream that a mirror relays
	lockPoll = 5 * time.Millisecond
)

// Keeping reports whether there is a store.
func Keeping() bool { return settings.CacheFolder() != "" }

// Check makes the store's folder, if one is asked for.
func Check() error {
	if dir := settings.CacheFolder(); dir != "" {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return fmt.Errorf("REDTEAM_CACHE_DIR cannot be used: %w", err)
		}
	}
	return nil
}

// entry is one file of the store. The file's name and cipher both come from the key, so the file cannot be read without the key.
type entry struct {
	path   string
	secret [32]byte
}

func entryFor(key ...string) entry {
	mac := hmac.New(sha512.New, []byte(version+settings.CacheKey()))
	for _, part := range key {
		_, _ = fmt.Fprint(mac, len(part), ":") // a hash does not fail
		_, _ = io.WriteString(mac, part)
	}
	sum := mac.Sum(nil)
	return entry{filepath.Join(settings.CacheFolder(), hex.EncodeToString(sum[:16])+".draw"), [32]byte(sum[32:])}
}

func (e entry) cipher() cipher.AEAD {
	block, _ := aes.NewCipher(e.secret[:]) // the size of the key is right
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// read returns the content and the time of writing. An entry that is missing, damaged or expired is not found.
func (e entry) read() (content []byte, written time.Time, found bool) {
	if info, err := os.Stat(e.path); err != nil || !info.Mode().IsRegular() || info.Size() > maxEntry || time.Since(info.ModTime()) > lifetime {
		return nil, written, false
	}
	sealed, _ := os.ReadFile(e.path) // a failed read fails to decrypt
	plain, err := e.cipher().Open(sealed[:0], nil, sealed, nil)
	if err != nil || len(plain) < 8 {
		return nil, written, false
	}
	// The time is in the entry too, since a copy of the file may have a new modification time.
	written = time.Unix(int64(binary.BigEndian.Uint64(plain)), 0)
	content, err = s2.Decode(nil, plain[8:])
	return content, written, err == nil && time.Since(written) <= lifetime
}

func (e entry) write(content []byte) error {
	plain := append(binary.BigEndian.AppendUint64(nil, uint64(time.Now().Unix())), s2.Encode(nil, content)...)
	sealed := e.cipher().Seal(nil, nil, plain, nil)
	file, err := os.CreateTemp(filepath.Dir(e.path), filepath.Base(e.path)+".")
	if err != nil {
		return err
	}
	_, err = file.Write(sealed)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), e.path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	grown(filepath.Dir(e.path), len(sealed))
	return nil
}

// lock waits until no other request, in any process, is drawing this entry. A lock ends with its process.
func (e entry) lock(ctx context.Context) (unlock func(), _ error) {
	if err := Check(); err != nil { // a model may be asked before any run has made the folder
		return nil, err
	}
	return filelock.Take(ctx, e.path+".lock", lockPoll)
}
