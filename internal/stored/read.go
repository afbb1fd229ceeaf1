package stored

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxText is the largest file that people write: YAML, a prompt, or a list.
const maxText = 16 << 20

// Read is ReadUpTo for a file that people write.
func Read(path string) ([]byte, error) {
	content, err := ReadUpTo(path, maxText)
	if err = cmp.Or(err, CheckText(path, content)); err != nil {
		return nil, err
	}
	return content, nil
}

// CheckText is an error unless a file's content is UTF-8. A decoder would silently replace the letters of another encoding.
func CheckText(path string, content []byte) error {
	number := 0
	for line := range bytes.Lines(content) {
		if number++; !utf8.Valid(line) {
			return fmt.Errorf("%s:%d: the file is neither UTF-8 nor marked as UTF-16: save it as UTF-8", path, number)
		}
	}
	return nil
}

// ReadUpTo returns a file as UTF-8, whatever the byte order mark, and unpacked if the name ends in .gz. A file of more than
// limit bytes is refused unread. A packed file is measured first, and a pipe is read only as far as the limit.
func ReadUpTo(path string, limit int) ([]byte, error) {
	content, whole, err := read(path, limit, false)
	if err == nil && !whole {
		return nil, tooLarge(path, limit)
	}
	return content, err
}

func tooLarge(path string, limit int) error {
	return fmt.Errorf("%s is larger than the limit of %d MiB", path, limit>>20)
}

// read reads a file up to limit. For a larger file, the start is returned only if partly is set.
func read(path string, limit int, partly bool) (content []byte, whole bool, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || info.Size() > int64(limit) && !partly {
		return nil, false, err
	}
	size := info.Size()
	source, packed, err := unpacked(path, file)
	if err == nil && packed && info.Mode().IsRegular() && !partly { // measure it first, so that nothing is kept of a file that is too large
		if size, err = io.Copy(io.Discard, io.LimitReader(source, int64(limit)+1)); err != nil || size > int64(limit) {
			return nil, false, err
		}
		source, _, err = unpacked(path, io.NewSectionReader(file, 0, info.Size()))
	}
	if err != nil {
		return nil, false, err
	}
	// With room for the whole file from the start, the buffer is never copied.
	out := bytes.NewBuffer(make([]byte, 0, min(size, int64(limit))+2*bytes.MinRead))
	_, err = out.ReadFrom(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	return out.Bytes(), out.Len() <= limit, err
}

func unpacked(path string, file io.Reader) (_ io.Reader, packed bool, _ error) {
	buffered := bufio.NewReader(file)
	if magic, _ := buffered.Peek(2); !strings.HasSuffix(path, ".gz") || string(magic) != "\x1f\x8b" {
		return buffered, false, nil
	}
	source, err := gzip.NewReader(buffered)
	return source, true, err
}

// Count is how many bytes of content are among the marks. The count bounds how many values a file can hold, without parsing.
func Count(content []byte, marks string) (n int) {
	for i := range len(marks) {
		n += bytes.Count(content, []byte(marks[i:i+1]))
	}
	return n
}
